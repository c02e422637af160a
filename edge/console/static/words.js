// How rules, states and times are put to people.

const NAMES = new Map([
  ["dealer_draw", "Wrong dealer draw"],
  ["offline", "Table offline"],
  ["blind", "Camera blind"],
  ["unseen", "Rounds unseen"],
  ["setup", "Check the set-up"],
  ["dropped", "Alerts dropped"],
]);
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const HOUR = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

export const spaced = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
export const ruleName = (rule) => NAMES.get(rule) ?? spaced(rule);
export const headline = ({ rule, seat }) => ruleName(rule) + (seat ? ` · seat ${seat}` : "");

/** Times come as seconds since 1970, or as ISO text. */
const toDate = (time) => new Date(typeof time === "number" ? time * 1000 : time);
export const clock = (time) => CLOCK.format(toDate(time));
export const date = (time) => DATE.format(toDate(time));
export const hour = (time) => HOUR.format(toDate(time));
export const zone = DATE.resolvedOptions().timeZone;

export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
export const mean = (values) => (values.length ? values.reduce((sum, value) => sum + value) / values.length : null);

export function stateName({ state, health }) {
  const blind = new Map([
    ["off", "Camera off"],
    ["ended", "Video ended"],
    ["no_frames", "No picture"],
  ]);
  if (state === "blind") return blind.get(health) ?? `Camera ${health}`;
  return { ok: "Watching", offline: "Offline", unseen: "Rounds unseen", unzoned: "No zones yet" }[state];
}
