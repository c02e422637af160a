// Pace, occupancy and errors: for the floor by the hour, and for each table by the hour.
import { api, query } from "./api.js";
import { h, panel, select } from "./dom.js";
import { hour, mean, ruleName } from "./words.js";

const total = (values) => values.reduce((sum, value) => sum + value, 0);
const MEASURES = new Map([
  ["pace", { title: "Pace", unit: "rounds an hour of play", sum: mean, write: (value) => value.toFixed(0) }],
  [
    "occupancy",
    { title: "Occupancy", unit: "of seats in play", sum: mean, write: (value) => `${(100 * value).toFixed(0)}%` },
  ],
  ["errors", { title: "Errors", unit: "alerts not dismissed", sum: total, write: (value) => value.toLocaleString() }],
]);
const SPANS = [
  ["12", "12 hours"],
  ["24", "24 hours"],
  ["72", "3 days"],
  ["168", "7 days"],
];
const NUMBERS_UP_TO_HOURS = 24;

const known = (values) => values.filter((value) => value !== null);
const written = (measure, value) => (value === null ? "–" : measure.write(value));
const overall = (measure, values) => written(measure, measure.sum(known(values)));
const axis = (hours) =>
  h(
    ".axis",
    [0, hours.length >> 1, hours.length - 1].map((index) => h("span", hour(hours[index]))),
  );

function bars(name, measure, values, hours) {
  const peak = Math.max(...values);
  const bar = (value, index) =>
    h("i", {
      style: `height: ${(100 * value) / (peak || 1)}%`,
      title: `${hour(hours[index])}: ${written(measure, value)}`,
    });
  const figure = h(
    ".row",
    h("span.figure.grow", h("b", overall(measure, values)), h("span", measure.unit)),
    h("span.dim", `peak ${measure.write(peak)}`),
  );
  return panel(measure.title, figure, h("div", h(`.bars.${name}`, values.map(bar)), axis(hours)));
}

function heat(name, measure, tables, hours) {
  const values = known(tables.flatMap((table) => table[name]));
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const cell = (value, index) => {
    const share = value ? 16 + (44 * (value - least)) / (most - least || 1) : value === 0 ? 4 : 0;
    const label = value && hours.length <= NUMBERS_UP_TO_HOURS ? measure.write(value) : null;
    return h("i", { style: `--share: ${share}%`, title: `${hour(hours[index])}: ${written(measure, value)}` }, label);
  };
  const row = (table) => [
    h("a", { href: `#/table/${table.id}` }, table.id),
    h(".cells", table[name].map(cell)),
    h("span", overall(measure, table[name])),
  ];
  return h(`.heat.${name}`, h("span"), axis(hours), h("span.dim", "All"), tables.map(row));
}

function byRule(rules) {
  const row = ([rule, count]) => [
    h("span", ruleName(rule)),
    h(".meter", { style: `width: ${(100 * count) / rules[0][1]}%` }),
    h("span", count),
  ];
  return panel("Errors by rule", rules.length ? h(".heat.errors", rules.map(row)) : h("p.empty", "None."));
}

export async function chartsView({ fields }) {
  const { hours: span = "24", tables: filter, skip, measure: shown = "pace" } = fields;
  const { hours, floor, tables, rules, next } = await api(`charts?${query({ hours: span, tables: filter, skip })}`);
  const address = (changes) => `#/charts?${query({ ...fields, ...changes })}`;
  const onchange = ({ target }) => (location.hash = address({ [target.name]: target.value, skip: 0 }));
  const tab = ([name, { title }]) =>
    h("a.button", { href: address({ measure: name }), "aria-current": name === shown && "true" }, title);
  const search = h("input", {
    type: "search",
    name: "tables",
    value: filter,
    placeholder: "Find tables",
    "aria-label": "Find tables",
    onchange,
  });
  return h(
    ".page.stack",
    h(
      ".row",
      h("h1.grow", "The whole floor"),
      select({ name: "hours", "aria-label": "Period", onchange }, SPANS, span),
    ),
    h(
      ".columns",
      [...MEASURES].map(([name, measure]) => bars(name, measure, floor[name], hours)),
      byRule(rules),
    ),
    panel(
      "By table and hour",
      h(".row.tabs", [...MEASURES].map(tab), h("span.grow"), search),
      tables.length ? heat(shown, MEASURES.get(shown), tables, hours) : h("p.empty", "No tables."),
      next && h(".row", h("a.button", { href: address({ skip: next }) }, "More tables")),
    ),
  );
}
