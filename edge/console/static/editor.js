// Zones that can be drawn and dragged over the camera's picture.
import { fill, svg } from "./dom.js";
import { centre, contains, distance, shifted } from "./geometry.js";
import { blackjackLayout } from "./layout.js";

const CLOSING = 0.015;
const UNDO_STEPS = 100;

export const zoneLabel = ({ name, role, seat }) => name ?? (seat ? `${role}-${seat}` : role);
const inPicture = (polygon) =>
  polygon.map((point) => point.map((value) => Number(Math.min(Math.max(value, 0), 1).toFixed(4))));

export class Editor {
  chosen = null;
  /** The indexes of zones that have a problem. */
  wrong = [];
  /** A zone that is being drawn. */
  sketch = null;
  /** A layout that is being fitted: its `seats` and its `frame`. */
  layout = null;
  #past = [];

  /** `onchange` is called after each edit, and when the choice or the tool changes. */
  constructor(camera, zones, onchange) {
    Object.assign(this, { camera, zones, onchange });
    camera.element.classList.add("editor");
    camera.element.onpointerdown = (event) => this.#addCorner(event);
    camera.onreshape = () => this.draw();
    this.draw();
  }

  /** Sets the tool or the choice, and drops the others. */
  use({ chosen = null, sketch = null, layout = null } = {}) {
    Object.assign(this, { chosen, sketch, layout });
    this.draw();
    this.onchange();
  }

  fit(seats, frame) {
    if (!this.layout) this.#remember();
    this.#stretch(seats, frame);
    this.use({ layout: { seats, frame } });
  }

  finish() {
    if (!this.sketch) return this.use();
    if (this.sketch.polygon.length < 3) return;
    this.#remember();
    this.zones.push(this.sketch);
    this.use({ chosen: this.zones.length - 1 });
  }

  remove(index) {
    this.#remember();
    this.zones.splice(index, 1);
    this.use();
  }

  nudge(by) {
    if (this.chosen === null) return;
    this.#remember();
    this.zones[this.chosen].polygon = inPicture(shifted(this.zones[this.chosen].polygon, by));
    this.use({ chosen: this.chosen });
  }

  undo() {
    this.zones = this.#past.pop() ?? this.zones;
    this.use();
  }

  draw() {
    this.camera.element.classList.toggle("drawing", Boolean(this.sketch));
    fill(
      this.camera.overlay,
      this.zones.map((zone, index) => this.#zone(zone, index)),
      this.#tool(),
    );
  }

  #zone(zone, index) {
    const looks = [
      zone.role === "table" && "table",
      index === this.chosen && "chosen",
      this.wrong.includes(index) && "wrong",
    ];
    const onpointerdown = (event) => {
      if (this.sketch) return;
      this.use({ chosen: index });
      this.#drag(event, zone.polygon, null, (polygon) => (zone.polygon = inPicture(polygon)));
    };
    const shape = this.camera.shape(`polygon.zone.${looks.filter(Boolean).join(".")}`, zone.polygon, { onpointerdown });
    const spot = contains(zone.polygon, centre(zone.polygon))
      ? centre(zone.polygon)
      : zone.polygon[zone.polygon.length >> 2];
    return [shape, zone.role !== "table" && svg("text", { ...this.camera.place(spot), dy: 4 }, zoneLabel(zone))];
  }

  #tool() {
    const { sketch, layout } = this;
    const zone = this.zones[this.chosen];
    if (sketch) return [this.camera.shape("polyline.sketch", sketch.polygon), this.#handles(sketch.polygon)];
    if (zone) return this.#handles(zone.polygon, (polygon) => (zone.polygon = inPicture(polygon)));
    if (!layout) return null;
    const move = (frame) => this.#stretch(layout.seats, (layout.frame = frame));
    const onpointerdown = (event) => this.#drag(event, layout.frame, null, move);
    return [this.camera.shape("polygon.frame", layout.frame, { onpointerdown }), this.#handles(layout.frame, move)];
  }

  #handles(polygon, move) {
    return polygon.map((point, corner) =>
      svg("circle.handle", {
        ...this.camera.place(point, "c"),
        r: 5,
        onpointerdown: (event) => move && this.#drag(event, polygon, corner, move),
      }),
    );
  }

  /** Moves one corner of the polygon with the pointer, or all of them. */
  #drag(event, polygon, corner, move) {
    const [[x, y], dragging] = [this.camera.pointer(event), new AbortController()];
    const { signal } = dragging;
    addEventListener("pointermove", () => this.layout || this.#remember(), { signal, once: true });
    addEventListener(
      "pointermove",
      (moved) => {
        const [u, v] = this.camera.pointer(moved);
        move(corner === null ? shifted(polygon, [u - x, v - y]) : polygon.with(corner, [u, v]));
        this.draw();
      },
      { signal },
    );
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(
        end,
        () => {
          dragging.abort();
          this.onchange();
        },
        { signal },
      );
  }

  #addCorner(event) {
    document.activeElement.blur();
    if (!this.sketch) return event.target === this.camera.image && this.use();
    const [[point], corners] = [inPicture([this.camera.pointer(event)]), this.sketch.polygon];
    if ([corners[0], corners.at(-1)].some((corner) => corner && distance(corner, point) < CLOSING))
      return this.finish();
    corners.push(point);
    this.draw();
  }

  #stretch(seats, frame) {
    this.zones = blackjackLayout(seats, frame).map((zone) => ({ ...zone, polygon: inPicture(zone.polygon) }));
  }

  #remember() {
    this.#past = [...this.#past.slice(-UNDO_STEPS), structuredClone(this.zones)];
  }
}
