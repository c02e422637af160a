// Single-key shortcuts.
import { closeButton, dialog, facts, h } from "./dom.js";

const HELP = [
  ["j k", "Next and previous in the queue"],
  ["c", "Confirm: type a note, then Enter"],
  ["d", "Dismiss: type a note, then Enter"],
  ["s", "Snooze the table or the rule"],
  ["p", "Play or pause the clip"],
  [", .", "Step the clip back or on"],
  ["/", "Search"],
  ["1 2 3 4", "Wall, alerts, record, charts"],
  ["Esc", "Leave a field or a dialog"],
];

/** `actions` are by KeyboardEvent.key. They rest while someone is typing. */
export function bindKeys(actions, signal) {
  function onKey(event) {
    const typing = event.target.matches("input, select");
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    if (typing && event.key === "Escape") event.target.blur();
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (typing || !action || (event.key === "Enter" && event.target.matches("button, a"))) return;
    event.preventDefault();
    action(event);
  }
  addEventListener("keydown", onKey, { signal });
}

export function showKeys() {
  const rows = HELP.map(([keys, meaning]) => [keys.split(" ").map((key) => [h("kbd", key), " "]), meaning]);
  dialog("Keys", [facts(rows), closeButton("Close")]);
}
