// What a desk adds: beliefs about its objects, what people are doing, and progress through its plan.
import { facts, grid, h, panel } from "./dom.js";
import { spaced } from "./words.js";

const BELIEFS_SHOWN = 3;

export const progress = ({ plan, steps }) =>
  `${plan}: ${steps.filter(({ state }) => state === "done").length}/${steps.length} steps`;

export function planPanel(plan) {
  const steps = plan.steps.map(({ text, state }) => h(`li.${state}`, h("span.tag", state), h("p", text)));
  return panel("Plan", h(".row", h("strong", progress(plan)), h("span.tag", plan.state)), h("ol.steps", steps));
}

export function doingsList({ doings, outlook, objects }) {
  const kinds = new Map(objects.map(({ object, kind }) => [object, kind]));
  const foreseen = ({ type, name, object, kind, chance }) => [
    type === "activity" ? "Activity" : "Next",
    [spaced(name), object && `: ${kind ?? object}`, h("span.dim", ` ${Math.round(100 * chance)}%`)],
  ];
  const row = ({ person, name, object, kind, affordance, activity }) => [
    person ?? "–",
    spaced(name),
    kind ?? kinds.get(object) ?? object ?? "–",
    spaced(affordance ?? "–"),
    spaced(activity ?? "–"),
  ];
  const headings = ["Person", "Doing", "Object", "Used as", "Part of"];
  return [facts(outlook.map(foreseen)), grid(headings, doings.map(row).reverse(), "Nothing known yet.")];
}

export function beliefsGrid({ objects, uses }) {
  const belief = ([name, chance]) => [name, h("span.dim", ` ${Math.round(100 * chance)}%\u2003`)];
  const rows = objects.map(({ object, kind, beliefs, evidence }) => [
    object,
    kind ?? "–",
    h("span.prose", Object.entries(beliefs).slice(0, BELIEFS_SHOWN).map(belief)),
    evidence,
    spaced(Object.hasOwn(uses, object) ? uses[object] : "–"),
  ]);
  return grid(["Object", "Taken for", "Beliefs", "Last evidence", "Last used as"], rows, "None yet.");
}
