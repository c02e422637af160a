// A chime for each new incident, repeated while any waits. Snoozing is the only way to silence it.
import { isSnoozed, on, store } from "./store.js";

const REPEAT_MS = 15_000;
const SOONEST_MS = 2000;
const audio = new AudioContext();
let chimedAt = -Infinity;

function chime(unlessWithin) {
  if (audio.state !== "running" || performance.now() - chimedAt < unlessWithin) return;
  chimedAt = performance.now();
  [660, 880].forEach((frequency, index) => {
    const start = audio.currentTime + index * 0.16;
    const tone = new OscillatorNode(audio, { frequency });
    const level = new GainNode(audio);
    level.gain.setValueAtTime(0.2, start).exponentialRampToValueAtTime(0.001, start + 0.6);
    tone.connect(level).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.6);
  });
}

const sounds = ({ state, device, rule }) => state === "open" && !isSnoozed(device, rule);

/** Browsers allow no sound before a key or a click. Until then, `prompt` shows. */
export function startSound(prompt) {
  audio.onstatechange = () => (prompt.hidden = audio.state === "running");
  audio.onstatechange();
  for (const gesture of ["keydown", "click"]) addEventListener(gesture, () => audio.resume());
  on("incident", (incident) => sounds(incident) && !incident.recording && chime(SOONEST_MS));
  on("pulse", ({ fault }) => (fault || [...store.queue.values()].some(sounds)) && chime(REPEAT_MS));
}
