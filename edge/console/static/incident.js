// One incident: what happened, the evidence, and the operator's decision.
import { api } from "./api.js";
import { fill, form, h, toast } from "./dom.js";
import { bindKeys } from "./keys.js";
import { askSnooze } from "./snooze.js";
import { may, on } from "./store.js";
import { timeline } from "./timeline.js";
import { clock, date, headline, spaced } from "./words.js";

const FRAME_S = 0.2;

function heading(incident) {
  const { n, device, state, doubtful, happened, why, entries } = incident;
  const estimated = entries[0].details.synced === false && {
    title: "The device's clock was not set, so the console worked this out.",
  };
  return [
    h(
      ".row",
      h("h1", h("a", { href: `#/table/${device}` }, device), ` · ${headline(incident)}`),
      doubtful &&
        h(
          "span.tag.doubtful",
          { title: "This rule fires so often here that the set-up is the likelier cause." },
          "doubtful",
        ),
      state !== "open" && h(`span.tag.${state}`, state),
      h("span.grow"),
      h("a.dim", { href: `#/report/${n}`, title: "Open the printable report" }, `No. ${n}`),
    ),
    h("div", h("p.why", why), h("time.dim", estimated || {}, date(happened))),
  ];
}

function evidence({ n, recording, altered }, ontimeupdate) {
  if (!recording?.details.files)
    return h("p.empty.waiting", recording?.summary ?? "Fetching the pictures and the clip from the device…");
  const source = (name) => `/api/incidents/${n}/${name}`;
  const picture = (name) => {
    const image = h("img", { src: source(`${name}.jpg`), alt: `The table ${name} the act` });
    return h("figure", h("a", { href: source(`${name}.jpg`), target: "_blank" }, image), h("figcaption", spaced(name)));
  };
  const clip = h("video", { src: source("clip.mp4"), autoplay: true, loop: true, playsinline: true, ontimeupdate });
  clip.muted = true;
  clip.onpointerenter = clip.onpause = () => (clip.controls = true);
  return [
    h(".evidence", h("figure", clip, h("figcaption", "Clip")), picture("before"), picture("after")),
    altered.length > 0 && h("p.problem", `Changed or lost since it was copied: ${altered.join(", ")}.`),
  ];
}

function entry({ time, author, kind, summary }) {
  const said = {
    alert: ["Reported by ", h("b", author)],
    trouble: "Noticed by the console",
    recording: summary,
    cleared: summary,
  };
  const decided = [h("b", `${spaced(kind)} by ${author}`), summary && `: ${summary}`];
  return h("li", h("time", { title: date(time) }, clock(time)), h("p", said[kind] ?? decided));
}

function decision({ n, kind, device, rule }) {
  const note = h("input", {
    name: "note",
    placeholder: "Note",
    "aria-label": "Note",
    maxlength: 2000,
    autocomplete: "off",
  });
  const [confirm, dismiss] = [
    ["confirmed", kind === "alert" ? "Confirm" : "Acknowledge", "c"],
    ["dismissed", "Dismiss", "d"],
  ].map(([value, label, key]) => h("button", { value }, label, h("kbd", key)));
  const snooze = h("button", { type: "button", onclick: () => askSnooze(device, rule) }, "Snooze", h("kbd", "s"));
  let armed = null;

  function arm(button) {
    armed = button;
    [confirm, dismiss].forEach((one) => one.classList.toggle("primary", one === armed));
    note.placeholder = armed ? `Note, then Enter to ${armed.firstChild.data.toLowerCase()}` : "Note";
    if (armed) note.focus();
  }

  async function submit(fields, button) {
    await api(`incidents/${n}/verdict`, "POST", { decision: button.value, note: fields.note });
    note.value = "";
    note.blur();
    arm(null);
    toast(`No. ${n} ${button.value}.`);
    element.dispatchEvent(new Event("decided", { bubbles: true }));
  }

  // Enter must not fall to the form's first button, which would confirm by accident.
  note.onkeydown = (event) => {
    if (event.key === "Escape") arm(null);
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    (armed ?? confirm)[armed ? "click" : "focus"]();
  };
  const element = form("form.row.decide", submit, note, confirm, dismiss, snooze);
  return { element, keys: { c: () => arm(confirm), d: () => arm(dismiss), s: () => snooze.click() } };
}

/** `update` redraws it without disturbing the clip or a note that is half typed. */
export function incidentCard(incident) {
  const [top, pictures, lanes, log] = [h(".stack", { style: "gap: 4px" }), h(".stack"), h("div"), h("ol.entries")];
  const deciding = may("operator") ? decision(incident) : null;
  let follow, recorded;

  function update(now) {
    fill(top, heading(now));
    fill(log, now.entries.map(entry));
    if (now.kind !== "alert") return;
    const drawn = timeline(now);
    fill(lanes, drawn.element).hidden = !now.round && !now.entries[0].details.timeline.length;
    follow = drawn.follow;
    if (recorded !== Boolean(now.recording))
      fill(
        pictures,
        evidence(now, ({ target }) => follow(target.currentTime)),
      );
    recorded = Boolean(now.recording);
  }

  update(incident);
  const element = h(".incident.stack", top, incident.kind === "alert" && [pictures, lanes], log, deciding?.element);
  return { element, update, keys: deciding?.keys ?? {}, device: incident.device };
}

/** A place that shows one incident at a time, keeps it up to date, and takes the keys for it. */
export function incidentStage(signal) {
  const element = h(".stage");
  let [number, shown, lastRound] = [undefined, null, null];

  async function load() {
    const asked = number;
    const incident = asked && (await api(`incidents/${asked}`));
    if (asked !== number) return;
    if (!incident) fill(element, h("p.empty", "Nothing needs attention."));
    else if (shown) shown.update(incident);
    else fill(element, (shown = incidentCard(incident)).element);
  }

  function show(wanted) {
    if (wanted === number) return;
    [number, shown] = [wanted, null];
    fill(element);
    return load();
  }

  function onTables(tables) {
    const round = tables.find(({ id }) => id === shown?.device)?.last_round_at ?? lastRound;
    if (round !== lastRound) load();
    lastRound = round;
  }

  const onClip = (act) => () => element.querySelectorAll("video").forEach(act);
  const step = (by) =>
    onClip((clip) => {
      clip.pause();
      clip.currentTime += by;
    });
  const decisions = Object.fromEntries(
    ["c", "d", "s"].map((key) => [key, () => element.offsetParent && shown?.keys[key]?.()]),
  );
  bindKeys(
    {
      ...decisions,
      p: onClip((clip) => (clip.paused ? clip.play() : clip.pause())),
      ",": step(-FRAME_S),
      ".": step(FRAME_S),
    },
    signal,
  );
  on("incident", ({ n }) => n === number && load(), signal);
  on("hello", load, signal);
  on("tables", onTables, signal);
  return { element, show, isBeingDecided: () => Boolean(element.querySelector("input:focus")) };
}
