// The bar, the banner, and which view the address names.
import { accountsView } from "./accounts.js";
import { chartsView } from "./charts.js";
import { fill, h, toast } from "./dom.js";
import { alertsView, wallView } from "./floor.js";
import { bindKeys, showKeys } from "./keys.js";
import { auditView, gapsView, incidentView, recordView } from "./record.js";
import { reportView } from "./report.js";
import { setupView } from "./setup.js";
import { startSound } from "./sound.js";
import { connect, on, store } from "./store.js";
import { tableView } from "./table.js";
import { clock } from "./words.js";

/** By the first part of the address: the view, and the tab that it belongs to. */
const VIEWS = new Map([
  ["", [wallView, 0]],
  ["table", [tableView, 0]],
  ["setup", [setupView, 0]],
  ["alerts", [alertsView, 1]],
  ["record", [recordView, 2]],
  ["incident", [incidentView, 2]],
  ["audit", [auditView, 2]],
  ["gaps", [gapsView, 2]],
  ["report", [reportView, 2]],
  ["charts", [chartsView, 3]],
  ["accounts", [accountsView]],
]);
const part = (id) => document.getElementById(id);
const tabs = [...document.querySelectorAll("nav a")];
let showing;

/** A view gets `id` and `fields` from an address such as #/table/ID?fields, and a `signal` for when it is left. */
async function route() {
  showing?.abort();
  const { signal } = (showing = new AbortController());
  const [, name, id, search] = location.hash.match(/^#?\/?([^/?]*)\/?([\w.-]*)[^?]*\??(.*)/);
  const [view, tab] = VIEWS.get(name) ?? VIEWS.get("");
  tabs.forEach((link, index) => (link.ariaCurrent = index === tab));
  fill(part("view"), h("p.empty", "Loading…"));
  const fields = Object.fromEntries(new URLSearchParams(search));
  const content = await view({ id, fields, signal }).catch((error) => h("p.empty", error.message));
  if (!signal.aborted) fill(part("view"), content);
}

function showCount(count) {
  fill(part("count"), count).hidden = !count;
  document.title = `${count ? `(${count}) ` : ""}Catwalk`;
}

on("hello", () => {
  fill(part("user"), store.user.name);
  if (showing) return;
  addEventListener("hashchange", route);
  route();
});
on("pulse", ({ fault, connected, open, time }) => {
  fill(part("banner"), fault).hidden = !fault;
  fill(part("clock"), time && clock(time));
  document.body.classList.toggle("stale", !connected);
  showCount(open);
});
addEventListener("unhandledrejection", ({ reason }) => toast(reason.message));
part("help").onclick = showKeys;
bindKeys({
  "?": showKeys,
  "/": () => document.querySelector("[type=search]")?.focus(),
  ...Object.fromEntries(tabs.map((link, index) => [index + 1, () => link.click()])),
});
startSound(part("silent"));
connect();
