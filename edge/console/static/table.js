// One table: its round, its device, and what has happened there.
import { api, query } from "./api.js";
import { liveView } from "./camera.js";
import { beliefsGrid, doingsList, planPanel } from "./desk.js";
import { ask, facts, fill, grid, h, panel, repeat } from "./dom.js";
import { Felt, followFelts } from "./felt.js";
import { gapsGrid } from "./record.js";
import { askSnooze } from "./snooze.js";
import { may, on, store } from "./store.js";
import { clock, date, plural, spaced, stateName } from "./words.js";

const REFRESH_MS = 5000;

function heading(table) {
  const { id, state } = table;
  const retire = () =>
    ask(
      `Retire ${id}?`,
      "Retire",
      () => api(`tables/${id}`, "DELETE").then(() => (location.hash = "#/")),
      h("p", "It leaves the wall until it next comes online. Its incidents stay in the record."),
    );
  return [
    h("h1", id),
    h(`span.tag.${state}`, stateName(table)),
    h("span.grow"),
    h("a.button", { href: `#/record?${query({ device: id })}` }, "Incidents"),
    may("operator") && h("button", { onclick: () => askSnooze(id) }, "Snooze"),
    may("admin") &&
      (state === "offline"
        ? h("button", { onclick: retire }, "Retire")
        : h("a.button", { href: `#/setup/${id}` }, "Set up")),
  ];
}

function device({ pace, warnings }, vitals) {
  if (!vitals) return h("p.empty", "The device has not reported yet.");
  const { health, fps, cpu, rss_mb: memory, celsius, free_mb: free, outbox, dropped } = vitals;
  const rows = [
    ["Pace", pace && `${Math.round(pace)} rounds an hour`],
    ["Camera", `${health === "ok" ? "OK" : spaced(health)}, ${plural(Math.round(fps), "frame")} a second`],
    ["Processor", `${Math.round(100 * cpu)}% of a core`],
    ["Memory", `${memory} MB`],
    ["Temperature", celsius && `${celsius.toFixed(0)} °C`],
    ["Disk", free !== null && `${(free / 1000).toFixed(1)} GB free`],
    ["Outbox", `${outbox} waiting, ${dropped} ever dropped`],
  ];
  return [facts(rows.filter(([, value]) => value)), warnings.map((warning) => h("p.warn", spaced(warning)))];
}

function roundRow({ when, verdict, dealer, hands }) {
  const hand = ({ seat, cards, outcome }) => [
    h("span.dim", `Seat ${seat} `),
    `${cards.join(" ")} ${outcome ?? "?"}\u2003`,
  ];
  return [clock(when), h(`span.tag.${verdict}`, verdict), dealer.join(" "), h("span.prose", hands.map(hand))];
}

function logRow({ when, type, why, about, outcome, changes, events, alerts, activity, objects }) {
  const texts = {
    config: () => `${spaced(String(outcome))}: ${Object.keys(changes ?? {}).join(", ")}`,
    summary: () => `${spaced(activity ?? "work")} with ${objects.join(", ")}`,
    dropped: () => `${events} events and ${alerts} alerts`,
  };
  return [date(when), spaced(type), h("span.prose", texts[type]?.() ?? why ?? `${about}: in order again`)];
}

export async function tableView({ id, signal }) {
  const [top, vitals, lists, beliefs, doings] = [h(".row"), h(".stack"), h(".stack"), h("div"), h(".stack")];
  const felt = new Felt((things) => {
    fill(beliefs, beliefsGrid(things));
    fill(doings, doingsList(things));
  });
  let shown;

  async function load() {
    const [details, gaps] = await Promise.all([api(`tables/${id}`), api(`gaps?${query({ device: id })}`)]);
    const table = store.tables.get(id);
    fill(vitals, device(table, details.vitals));
    const content = JSON.stringify([table.state, table.domain, table.plan, details.rounds, details.log, gaps]);
    if (content === shown) return;
    shown = content;
    fill(top, heading(table));
    fill(
      lists,
      table.domain === "blackjack" &&
        panel("Rounds", grid(["Ended", "Verdict", "Dealer", "Hands"], details.rounds.map(roundRow), "None yet.")),
      table.domain === "desk" && panel("Activities", doings),
      table.domain === "desk" && h(".columns", panel("Objects", beliefs), table.plan && planPanel(table.plan)),
      panel("Log", grid(["Time", "About", "What"], details.log.map(logRow), "Nothing to report.")),
      panel("Gaps", gapsGrid(gaps)),
    );
  }

  await load();
  on("tables", (tables) => tables.some((table) => table.id === id) && load(), signal);
  repeat(signal, () => REFRESH_MS, load);
  followFelts(() => new Map([[id, felt]]), signal);
  const look = h("button", { onclick: () => look.replaceWith(liveView(id, signal)) }, "Look through the camera");
  return h(
    ".page.stack",
    top,
    h(".columns", panel("Now", felt.element), panel("Device", vitals, may("operator") && look)),
    lists,
  );
}
