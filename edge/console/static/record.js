// Searching the record: incidents, the audit trail, and gaps in what devices sent.
import { api, query } from "./api.js";
import { fill, grid, h, select } from "./dom.js";
import { incidentStage } from "./incident.js";
import { date, headline, plural, spaced } from "./words.js";

export const PAGE = 100;
const STATES = ["open", "confirmed", "dismissed", "snoozed", "cleared"];
const TABS = [
  ["record", "Incidents"],
  ["audit", "Audit trail"],
  ["gaps", "Gaps"],
];

const prose = (...text) => h("span.prose", text);
const tableLink = (device) => device && h("a", { href: `#/table/${device}` }, device);

/** The search in an address has local days, and the console takes seconds. */
export function toSearch({ from, to, ...rest }) {
  const seconds = (day, time) => day && new Date(`${day}T${time}`).getTime() / 1000;
  return { ...rest, since: seconds(from, "00:00"), until: seconds(to, "24:00") };
}

export function chainVerdict({ entries, head, broken }) {
  if (broken) return h("p.problem", `The record has been altered: entry ${broken} does not fit the chain.`);
  return h("p.dim", `The chain is intact up to entry ${entries}, whose hash is `, h("code", head), ".");
}

function page(current, ...children) {
  const verdict = h("div");
  const check = async () => fill(fill(verdict, h("p.dim", "Checking…")), chainVerdict(await api("chain")));
  const tabs = TABS.map(([name, label]) =>
    h("a.button", { href: `#/${name}`, "aria-current": name === current && "true" }, label),
  );
  return h(
    ".page.stack",
    h(".row.tabs", tabs, h("span.grow"), h("button", { onclick: check }, "Check the chain")),
    verdict,
    children,
  );
}

function older(name, fields, found) {
  return (
    found.length === PAGE &&
    h(".row", h("a.button", { href: `#/${name}?${query({ ...fields, before: found.at(-1).n })}` }, "Older"))
  );
}

function searchForm(fields) {
  const input = (name, type, more) => h("input", { name, type, value: fields[name], ...more });
  const { before, ...whole } = fields;
  function onsubmit(event) {
    event.preventDefault();
    location.hash = `#/record?${query(Object.fromEntries(new FormData(event.target)))}`;
  }
  return h(
    "form.row.fields",
    { onsubmit },
    h(
      "label.grow",
      "Words",
      input("words", "search", { placeholder: "A table, a rule, a note, an operator", maxlength: 200 }),
    ),
    h(
      "label",
      "State",
      select({ name: "state" }, [["", "Any"], ...STATES.map((state) => [state, spaced(state)])], fields.state),
    ),
    h("label", "From", input("from", "date")),
    h("label", "To", input("to", "date")),
    fields.device && h("label", "Table", input("device", "text")),
    h("button.primary", "Search"),
    h("a.button", { href: `/api/incidents.csv?${query(toSearch(whole))}`, download: "" }, "Export CSV"),
    h("a.button", { href: `#/report?${query(whole)}` }, "Report"),
  );
}

export async function recordView({ fields }) {
  const found = await api(`incidents?${query(toSearch(fields))}`);
  const rows = found.map((incident) => [
    h("a", { href: `#/incident/${incident.n}` }, incident.n),
    date(incident.happened),
    incident.device,
    headline(incident),
    prose(incident.why),
    h(`span.tag.${incident.state}`, incident.state),
    incident.decision && prose(h("span.dim", incident.decision.author), ` ${incident.decision.summary}`),
  ]);
  const headings = ["No.", "Happened", "Table", "Rule", "Summary", "State", "Decision"];
  return page(
    "record",
    searchForm(fields),
    grid(headings, rows, "No incident matches."),
    older("record", fields, found),
  );
}

export async function auditView({ fields }) {
  const found = await api(`audit?${query(fields)}`);
  const rows = found.map(({ n, time, author, place, summary }) => [
    n,
    date(time),
    author,
    tableLink(place),
    prose(summary),
  ]);
  return page(
    "audit",
    grid(["No.", "Time", "By", "Table", "What"], rows, "Nothing yet."),
    older("audit", fields, found),
  );
}

export function gapsGrid(gaps) {
  const rows = gaps.map(({ time, device, boot, first, last, recovered }) => [
    date(time),
    tableLink(device),
    h("code", boot),
    `${first} to ${last}`,
    plural(last - first + 1, "event"),
    recovered,
  ]);
  return grid(["Noticed", "Table", "Boot", "Seq", "Missed", "Alerts fetched again"], rows, "No event has been missed.");
}

export async function gapsView() {
  const about =
    "The latest runs of events that did not reach the console. Alerts among them are fetched again; rounds are not.";
  return page("gaps", h("p.dim", about), gapsGrid(await api("gaps")));
}

export async function incidentView({ id, signal }) {
  const stage = incidentStage(signal);
  await stage.show(Number(id));
  return h(".page", h(".panel", stage.element));
}
