// The camera's picture, live, with what the device sees in it.
import { api } from "./api.js";
import { fill, h, repeat, svg } from "./dom.js";
import { centre } from "./geometry.js";

const WIDTH = 1000;
const STALE_S = 3;
const SUITS = new Map([
  ["S", "♠"],
  ["H", "♥"],
  ["D", "♦"],
  ["C", "♣"],
]);

export class Camera {
  image = svg("image", { width: WIDTH });
  /** For others to draw on, beneath the device's sightings. */
  overlay = svg("g");
  #seen = svg("g.seen");
  element = svg("svg.camera", { viewBox: `0 0 ${WIDTH} 563` }, this.image, this.overlay, this.#seen);
  /** Says why there is no picture, or how old it is. */
  note = h("span.warn");
  held = false;
  onreshape = null;
  #height = 563;

  /** Pictures come as fast as leaves the device and the network idle most of the time. */
  constructor(id, signal) {
    repeat(
      signal,
      (took) => Math.min(Math.max(3 * took, 100), 3000),
      async () => {
        const picture =
          !this.held && (await api(`tables/${id}/snapshot`).catch((error) => void fill(this.note, error.message)));
        if (picture && !this.held) this.#show(picture);
      },
    );
  }

  /** Attributes for a point that is given in fractions of the picture. */
  place([x, y], prefix = "") {
    return { [`${prefix}x`]: x * WIDTH, [`${prefix}y`]: y * this.#height };
  }

  shape(selector, polygon, attributes = {}) {
    return svg(selector, { points: polygon.map(([x, y]) => [x * WIDTH, y * this.#height]).join(" "), ...attributes });
  }

  pointer({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.element.getScreenCTM().inverse());
    return [x / WIDTH, y / this.#height];
  }

  #show({ data, width, height, seen, age_s: age }) {
    this.image.setAttribute("href", `data:image/jpeg;base64,${data}`);
    if (this.#height !== (WIDTH * height) / width) {
      this.#height = (WIDTH * height) / width;
      this.element.setAttribute("viewBox", `0 0 ${WIDTH} ${this.#height}`);
      this.onreshape?.();
    }
    fill(this.#seen, seen && this.#sightings(seen));
    fill(this.note, age > STALE_S && `This picture is ${Math.round(age)} s old.`);
  }

  #sightings({ hands, cards, chips }) {
    const disc = ({ centre: at, radius }) => svg("circle", { ...this.place(at, "c"), r: radius * WIDTH });
    const name = ({ outline, rank, suit }) =>
      rank !== "?" && svg("text", this.place(centre(outline)), rank, SUITS.get(suit));
    return [
      hands.map((hand) => [disc(hand), svg("text", this.place(hand.centre), `hand ${hand.id}`)]),
      cards.map((card) => [this.shape("polygon", card.outline), name(card)]),
      chips.map(disc),
    ];
  }
}

export function liveView(id, signal) {
  const camera = new Camera(id, signal);
  return h(".stack.live", camera.element, camera.note);
}
