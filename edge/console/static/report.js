// A report for paper: one incident with its pictures, or every incident that a search finds.
import { api, query } from "./api.js";
import { facts, fill, h } from "./dom.js";
import { incidentCard } from "./incident.js";
import { chainVerdict, PAGE, toSearch } from "./record.js";
import { store } from "./store.js";
import { date, headline, plural, spaced, zone } from "./words.js";

const MOST = 1000;

function particulars({ recorded, recording, decision, state, hash }) {
  const files = recording?.details.files?.map(({ name, sha256 }) => [name, h("code", sha256)]) ?? [];
  const decided =
    decision && `${spaced(decision.kind)} by ${decision.author}, ${date(decision.time)}. ${decision.summary}`;
  return [
    ["Recorded", date(recorded)],
    ["Decision", h("p", decided ?? `None (${state})`)],
    ["Recording", recording?.summary ?? "None"],
    ...files,
    ["Entry's hash", h("code", hash)],
  ];
}

async function single(number) {
  const incident = await api(`incidents/${number}`);
  return [incidentCard(incident).element, h("article", facts(particulars(incident)))];
}

async function many(fields) {
  const found = [];
  for (let page; found.length < MOST && (!page || page.length === PAGE); found.push(...page)) {
    page = await api(`incidents?${query({ ...toSearch(fields), before: found.at(-1)?.n })}`);
  }
  const search =
    Object.entries(fields)
      .map(([name, value]) => `${name}: ${value}`)
      .join(", ") || "the whole record";
  const article = (one) =>
    h(
      "article.stack",
      h("strong", `No. ${one.n} · ${one.device} · ${headline(one)}`),
      facts([["Summary", h("p", one.why)], ["Happened", date(one.happened)], ...particulars(one)]),
    );
  return [
    h("p", `${plural(found.length, "incident")} (${search}).`),
    found.length >= MOST &&
      h("p.problem", `A report holds the newest ${MOST} at most. Narrow the search, or export it as CSV.`),
    found.reverse().map(article),
  ];
}

export async function reportView({ id, fields }) {
  const verdict = h("div", h("p.dim", "Checking the chain…"));
  api("chain").then((chain) => fill(verdict, chainVerdict(chain)));
  return h(
    ".page.stack.report",
    h(".row", h("h1.grow", "Incident report"), h("button.primary", { onclick: () => print() }, "Print")),
    h("p.dim", `Made by ${store.user.name} on ${date(Date.now() / 1000)}. Times are in ${zone}.`),
    verdict,
    await (id ? single(id) : many(fields)),
  );
}
