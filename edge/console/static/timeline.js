// A round as lanes, one for the dealer and one for each seat, with the point at which it left the rules.
import { h, svg } from "./dom.js";
import { card } from "./felt.js";

const WIDTH = matchMedia("(max-width: 700px)").matches ? 390 : 560;
const [LEFT, TOP, LANE] = [44, 18, 27];
const LEAST_GAP = 12.5;
const WORDS = new Map([
  ["pay", "paid"],
  ["take", "taken"],
  ["sweep", "swept"],
  ["add", "added"],
  ["clear_hands", "clear"],
]);

/** What the alert carried, and the moves that the finished round adds. */
function momentsOf(alert, round) {
  const told = alert.timeline ?? [];
  const moves = (round?.moves ?? []).map(({ name, seat, at }) => ({ kind: name, seat, at }));
  const fresh = ({ seat, at }) =>
    at >= round.start && !told.some((other) => other.seat === seat && Math.abs(other.at - at) < 0.3);
  return [...told, ...moves.filter(fresh)].sort((one, other) => one.at - other.at);
}

function lane(moments, toX, y) {
  let [last, worded] = [-Infinity, -Infinity];
  return moments.map(({ at, kind, rank }) => {
    if (kind === "card" || kind === "down")
      return card([(last = Math.max(toX(at), last + LEAST_GAP)), y], rank, null, kind === "card");
    const [x, word] = [toX(at), WORDS.get(kind) ?? kind];
    const roomy = x - worded > 26;
    if (roomy) worded = x;
    return [
      svg("circle.mark", { cx: x, cy: y, r: 2.2 }, svg("title", word)),
      roomy && svg("text.word", { x, y: y + 15 }, word),
    ];
  });
}

function result(round, seat) {
  if (seat === null) return round.dealer.join(" ");
  return round.hands
    .filter((hand) => hand.seat === seat)
    .map((hand) => hand.outcome ?? "?")
    .join(", ");
}

/** Returns the element, and a function that moves the playhead to a time in the clip. */
export function timeline({ entries: [{ details: alert }], round, recording }) {
  const moments = momentsOf(alert, round);
  const seats = [...new Set([...moments, ...(round?.hands ?? []), alert].map(({ seat }) => seat).filter(Boolean))];
  const lanes = [null, ...seats.sort((one, other) => one - other)];
  const clipStart = recording?.details.start ?? alert.at;
  const start = Math.min(moments[0]?.at ?? Infinity, round?.start ?? Infinity, clipStart) - 0.5;
  const end = Math.max(moments.at(-1)?.at ?? 0, alert.t + 1.5);
  const [right, bottom] = [WIDTH - (round ? 68 : 14), TOP + lanes.length * LANE];
  const toX = (at) => LEFT + ((at - start) / (end - start)) * (right - LEFT);
  const toY = (seat) => TOP + (lanes.indexOf(seat) + 0.5) * LANE;
  const [act, accused] = [toX(alert.at), alert.seat || null];
  const playhead = svg("line.playhead", { y1: TOP, y2: bottom, x1: -9, x2: -9 });
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${bottom + 18}`, role: "img", "aria-label": "The round's timeline" },
    recording?.details.files &&
      svg("rect.clip", {
        x: toX(clipStart),
        y: TOP,
        width: toX(alert.t + 1.5) - toX(clipStart),
        height: bottom - TOP,
        rx: 3,
      }),
    lanes.map((seat) => [
      svg(`text.${seat === accused ? "accused" : ""}`, { y: toY(seat) + 4 }, seat ? `Seat ${seat}` : "Dealer"),
      svg("line.lane", { x1: LEFT, x2: right, y1: toY(seat), y2: toY(seat) }),
      lane(
        moments.filter((moment) => (moment.seat || null) === seat),
        toX,
        toY(seat),
      ),
      round && svg("text", { x: right + 12, y: toY(seat) + 4 }, result(round, seat)),
    ]),
    svg("line.act", { x1: act, x2: act, y1: 4, y2: toY(accused) - 6 }),
    svg("circle.act", { cx: act, cy: toY(accused), r: 6 }),
    svg(
      "text.accused",
      { x: act + (act > WIDTH / 2 ? -6 : 6), y: 12, "text-anchor": act > WIDTH / 2 ? "end" : "start" },
      "Left the rules here",
    ),
    svg("text", { x: LEFT, y: bottom + 15 }, `${Math.round(alert.at - start)} s before`),
    svg("text", { x: right, y: bottom + 15, "text-anchor": "end" }, `${Math.round(end - alert.at)} s after`),
    playhead,
  );
  const follow = (seconds) => ["x1", "x2"].forEach((name) => playhead.setAttribute(name, toX(clipStart + seconds)));
  return { element: h(".timeline", picture), follow };
}
