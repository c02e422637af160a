// Snoozing a table or a rule, and the list of what is snoozed.
import { api } from "./api.js";
import { ask, fill, h, select } from "./dom.js";
import { may, on, store } from "./store.js";
import { clock, ruleName } from "./words.js";

const LENGTHS = [
  [15, "15 minutes"],
  [60, "1 hour"],
  [240, "4 hours"],
  [480, "8 hours"],
  [1440, "24 hours"],
];

const subject = ({ device, rule }) => `${rule ? ruleName(rule) : "Everything"} at ${device ?? "every table"}`;

export function askSnooze(device, rule) {
  const scopes = rule ? [{ device, rule }, { device }, { rule }] : [{ device }];
  ask(
    "Snooze",
    "Snooze",
    ({ scope, minutes, note }) => api("snoozes", "POST", { ...scopes[scope], minutes: Number(minutes), note }),
    h("p.dim", "What happens meanwhile is still recorded, with its evidence, but is not queued and makes no sound."),
    h(
      "label",
      "What",
      select(
        { name: "scope" },
        scopes.map((scope, index) => [index, subject(scope)]),
      ),
    ),
    h("label", "For", select({ name: "minutes" }, LENGTHS)),
    h("label", "Why", h("input", { name: "note", maxlength: 2000, autocomplete: "off", autofocus: true })),
  );
}

export function snoozeList(signal) {
  const element = h(".row.snoozed");
  const button = (snooze) => {
    const title = `Snoozed by ${snooze.author}. ${snooze.note}`;
    const attributes = { title, disabled: !may("operator"), onclick: () => api(`snoozes/${snooze.n}`, "DELETE") };
    return h(
      "button",
      attributes,
      `Snoozed until ${clock(snooze.until)}: ${subject(snooze)}`,
      h("span", { "aria-label": "End it" }, "×"),
    );
  };
  const draw = () => fill(element, store.snoozes.map(button));
  on("hello snoozes", draw, signal);
  return draw();
}
