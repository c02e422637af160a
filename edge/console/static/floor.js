// The operator's two views: the wall with the queue beside it, and the queue alone.
import { fill, h } from "./dom.js";
import { incidentStage } from "./incident.js";
import { bindKeys } from "./keys.js";
import { snoozeList } from "./snooze.js";
import { on, store } from "./store.js";
import { wall } from "./wall.js";
import { clock, headline } from "./words.js";

/** The chosen incident outlasts a change of view. A new one never takes its place, so no key can hit the wrong one. */
let chosen = null;

const waiting = () => [...store.queue.values()].sort((one, other) => other.n - one.n);

function desk(signal) {
  const [list, count, stage] = [h("ol"), h("span.dim"), incidentStage(signal)];
  let [place, drawing, listed] = [0, false, null];

  function choose(number) {
    chosen = number;
    draw();
    list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  function line(incident) {
    const attributes = { "aria-current": incident.n === chosen && "true", onclick: () => choose(incident.n) };
    const cells = [h(`i.dot.${incident.kind}`), h("strong", incident.device), h("span", headline(incident))];
    return h("li", h("button", attributes, cells, h("time.dim", clock(incident.happened))));
  }

  function draw() {
    const queue = waiting();
    if (!store.queue.has(chosen) && !stage.isBeingDecided())
      chosen = queue[Math.min(place, queue.length - 1)]?.n ?? null;
    place = Math.max(
      queue.findIndex(({ n }) => n === chosen),
      0,
    );
    const content = `${chosen} of ${queue.map(({ n }) => n)}`;
    if (content !== listed) fill(list, queue.map(line));
    listed = content;
    fill(count, queue.length ? `${Math.max(queue.length, store.pulse.open)} waiting` : "empty");
    stage.show(chosen);
    drawing = false;
  }

  function drawSoon() {
    if (!drawing) requestAnimationFrame(() => signal.aborted || draw());
    drawing = true;
  }

  const step = (by) => () => choose(waiting()[place + by]?.n ?? chosen);
  draw();
  on("hello incident pulse", drawSoon, signal);
  stage.element.addEventListener("decided", drawSoon);
  bindKeys({ j: step(1), k: step(-1), ArrowDown: step(1), ArrowUp: step(-1) }, signal);
  const heading = h("header.row", h("h2", "Queue"), count, h("span.grow"), h("kbd", "j"), h("kbd", "k"));
  return h("section.desk", h(".queue", heading, list, snoozeList(signal)), stage.element);
}

export const wallView = async ({ signal }) => h(".floor", wall(signal), desk(signal));
export const alertsView = async ({ signal }) => h(".floor.alerts", desk(signal));
