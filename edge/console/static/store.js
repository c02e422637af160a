// What the feed has told this page, and whether the feed is alive.
import { api } from "./api.js";

const SILENCE_MS = 5000;
const ROLES = ["viewer", "operator", "admin"];
const LOST = "The connection to the console is lost. Nothing here is live.";

export const store = { user: null, tables: new Map(), queue: new Map(), snoozes: [], pulse: { open: 0 } };
const news = new EventTarget();
let source, watchdog;

/** Calls `listener` after the store has taken in a message of one of these kinds. */
export function on(kinds, listener, signal) {
  for (const kind of kinds.split(" ")) news.addEventListener(kind, (event) => listener(event.detail), { signal });
}

export const may = (role) => ROLES.indexOf(store.user.role) >= ROLES.indexOf(role);

/** Without a rule, whether the whole table is snoozed. */
export const isSnoozed = (device, rule = null) =>
  store.snoozes.some((snooze) => [null, device].includes(snooze.device) && [null, rule].includes(snooze.rule));

const TAKERS = {
  hello({ user, local, tables, queue, snoozes }) {
    Object.assign(store, { user, local, snoozes, tables: new Map(), queue: new Map(queue.map((one) => [one.n, one])) });
    TAKERS.tables(tables);
  },
  tables: (tables) => tables.forEach((table) => store.tables.set(table.id, table)),
  retired: (id) => store.tables.delete(id),
  incident: (one) => (one.state === "open" ? store.queue.set(one.n, one) : store.queue.delete(one.n)),
  snoozes: (snoozes) => (store.snoozes = snoozes),
  pulse(pulse) {
    store.pulse = pulse;
    // A long queue comes in parts.
    if (pulse.open && !store.queue.size) connect();
  },
};

function take(kind, detail) {
  TAKERS[kind](detail);
  news.dispatchEvent(new CustomEvent(kind, { detail }));
}

function expectNews(within) {
  clearTimeout(watchdog);
  watchdog = setTimeout(reconnect, within);
}

function reconnect() {
  take("pulse", { open: store.queue.size, connected: false, fault: LOST });
  // An EventSource cannot tell that it was refused for want of a login. Any request can.
  api("felts", "POST", { backdrops: {} }).catch(console.debug);
  connect();
}

export function connect() {
  source?.close();
  source = new EventSource("/api/feed");
  source.onerror = () => expectNews(1500);
  expectNews(SILENCE_MS);
  for (const kind of Object.keys(TAKERS)) {
    source.addEventListener(kind, (event) => {
      expectNews(SILENCE_MS);
      take(kind, JSON.parse(event.data));
    });
  }
}
