// A table's current round. Blackjack is drawn the same way up at every table, however its camera hangs.
import { api } from "./api.js";
import { fill, repeat, svg } from "./dom.js";
import { centre, contains, distance } from "./geometry.js";

const [WIDTH, HEIGHT] = [200, 100];
const REFRESH_MS = 500;
const CLOTH = "M4 0H196Q200 0 200 4V30C200 78 150 100 100 100S0 78 0 30V4Q0 0 4 0Z";
const STORES = ["shoe", "discard", "tray"];
const CHIPS = {
  white: "#c8ccd0",
  red: "#c4524b",
  green: "#3f9c6b",
  blue: "#4d7fd0",
  black: "#32373d",
  purple: "#8c62c4",
  yellow: "#cbb544",
  orange: "#d38741",
  pink: "#d387ac",
  brown: "#86603f",
  gray: "#80878e",
};

export function card([x, y], rank, suit, faceUp = true) {
  const look = faceUp ? (["H", "D"].includes(suit) ? "red" : "") : "down";
  const face = faceUp && svg("text", { x: -0.4, y: 3.3 }, rank);
  return svg(
    `g.card.${look}`,
    { transform: `translate(${x} ${y})` },
    svg("rect", { x: -6, y: -8, width: 12, height: 16, rx: 1.6 }),
    face,
  );
}

const chip = ([cx, cy], colour) => svg("circle.chip", { cx, cy, r: 3.8, fill: CHIPS[colour] ?? "none" });

/** The zone with one of the roles that the thing lies in or beside. */
function home({ zones, size }, roles, point, reach) {
  const inPixels = ([x, y]) => [x * (size?.[0] ?? 1), y * (size?.[1] ?? 1)];
  if (zones.some((zone) => STORES.includes(zone.role) && contains(zone.polygon, point))) return null;
  const remoteness = ({ polygon }) => {
    const middle = inPixels(centre(polygon));
    const radius = Math.max(...polygon.map((corner) => distance(inPixels(corner), middle)));
    return distance(inPixels(point), middle) / radius - (contains(polygon, point) ? 1 : 0);
  };
  const near = zones.filter((zone) => roles.includes(zone.role) && remoteness(zone) < reach);
  return near.sort((one, other) => remoteness(one) - remoteness(other))[0];
}

/** Rows of at most `across` cards, the later rows towards the dealer. */
function hand(cards, [x, y], across) {
  return cards
    .map(([, , ...face], index) => {
      const [row, width] = [Math.floor(index / across), Math.min(cards.length, across)];
      return card([x + ((index % across) - (width - 1) / 2) * 11.5, y - row * 12], ...face);
    })
    .reverse();
}

function blackjack(backdrop, { cards, chips }, accused) {
  const { zones } = backdrop;
  const hands = Map.groupBy(cards, (thing) => home(backdrop, ["cards", "dealer_cards"], thing, 1.5));
  const wagers = Map.groupBy(chips, (thing) => home(backdrop, ["bet"], thing, 0.9));
  const zoneOf = (role, seat) => zones.find((zone) => zone.role === role && zone.seat === seat);
  const bets = zones.filter((zone) => zone.role === "bet").sort((one, other) => one.seat - other.seat);
  const seats = bets.map((bet, index) => {
    const side = (((bets.length - 1) / 2 - index) * 2) / Math.max(bets.length, 3.4);
    const [x, y] = [WIDTH / 2 + side * 93, 86 - 46 * side ** 2];
    return [
      svg(`circle.spot.${accused.includes(bet.seat) ? "accused" : ""}`, { cx: x, cy: y, r: 6.5 }),
      wagers
        .get(bet)
        ?.slice(0, 3)
        .map(([, , colour], place) => chip([x + [0, -7, 7][place], y], colour)),
      hand(hands.get(zoneOf("cards", bet.seat)) ?? [], [x, y - 18], bets.length > 5 ? 2 : bets.length > 3 ? 3 : 4),
    ];
  });
  return [
    svg("path.cloth", { d: CLOTH }),
    seats,
    hand(hands.get(zoneOf("dealer_cards", null)) ?? [], [WIDTH / 2, 16], 10),
  ];
}

function desk({ zones, size }, { cards, chips, objects }) {
  const width = size ? Math.min((HEIGHT * size[0]) / size[1], WIDTH) : WIDTH;
  const place = ([x, y]) => [WIDTH / 2 + (x - 0.5) * width, y * HEIGHT];
  const object = ({ object: name, kind, box }) => {
    const [[x, y], [right, bottom]] = [place(box), place(box.slice(2))];
    const label = svg("text", { x: (x + right) / 2, y: (y + bottom) / 2 + 2 }, kind ?? name);
    return svg("g.object", svg("rect", { x, y, width: right - x, height: bottom - y, rx: 1.5 }), label);
  };
  return [
    svg("rect.cloth", { x: place([0, 0])[0], width, height: HEIGHT, rx: 4 }),
    zones.map(({ polygon }) => svg("polygon.spot", { points: polygon.map(place).join(" ") })),
    objects.map(object),
    chips.map((thing) => chip(place(thing), thing[2])),
    cards.map((thing) => card(place(thing), ...thing.slice(2))),
  ];
}

export class Felt {
  element = svg("svg.felt", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The current round" });
  backdrop = { version: -1 };
  /** The seats that have an open alert. */
  accused = [];
  #drawn;

  /** `onchange` gets the things whenever they have been drawn anew. */
  constructor(onchange) {
    this.onchange = onchange;
  }

  show({ backdrop = this.backdrop, ...things }) {
    const content = JSON.stringify([backdrop.version, things, this.accused]);
    if (content === this.#drawn) return;
    [this.backdrop, this.#drawn] = [backdrop, content];
    fill(this.element, (backdrop.domain === "blackjack" ? blackjack : desk)(backdrop, things, this.accused));
    this.onchange?.(things);
  }
}

/** Keeps the felts up to date that `visible` returns, as a Map by table. */
export function followFelts(visible, signal) {
  repeat(
    signal,
    () => REFRESH_MS,
    async () => {
      const felts = visible();
      const backdrops = Object.fromEntries([...felts].slice(0, 500).map(([id, felt]) => [id, felt.backdrop.version]));
      for (const [id, things] of Object.entries(await api("felts", "POST", { backdrops }))) felts.get(id)?.show(things);
    },
  );
}
