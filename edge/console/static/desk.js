// What a desk adds: beliefs about its objects, and progress through its plan.
import { grid, h, panel } from "./dom.js";

const BELIEFS_SHOWN = 3;

export const progress = ({ plan, steps }) =>
  `${plan}: ${steps.filter(({ state }) => state === "done").length}/${steps.length} steps`;

export function planPanel(plan) {
  const steps = plan.steps.map(({ text, state }) => h(`li.${state}`, h("span.tag", state), h("p", text)));
  return panel("Plan", h(".row", h("strong", progress(plan)), h("span.tag", plan.state)), h("ol.steps", steps));
}

export function beliefsGrid(objects) {
  const belief = ([name, chance]) => [name, h("span.dim", ` ${Math.round(100 * chance)}%\u2003`)];
  const rows = objects.map(({ object, kind, beliefs, evidence }) => [
    object,
    kind ?? "–",
    h("span.prose", Object.entries(beliefs).slice(0, BELIEFS_SHOWN).map(belief)),
    evidence,
  ]);
  return grid(["Object", "Taken for", "Beliefs", "Last evidence"], rows, "None yet.");
}
