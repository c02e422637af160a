// The usual blackjack layout, stretched over a frame of four corners.

/** The dealer's side is the first two corners. */
export const FIRST_FRAME = [
  [0.06, 0.02],
  [0.94, 0.02],
  [0.94, 0.92],
  [0.06, 0.92],
];
/** The felt is about this many times as wide as it is deep. */
const WIDE = 1.8;
/** The felt reaches past the frame, whose corners then stay within the picture. */
const OVERHANG = 1.14;

const box = (left, top, right, bottom) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

/** Angles are in radians from straight ahead of the dealer, and to the dealer's left. */
const polar = (radius, angle) => [0.5 + radius * Math.sin(angle), 0.09 + WIDE * radius * Math.cos(angle)];

const arc = (radius, from, to, points) =>
  Array.from({ length: points }, (_, index) => polar(radius, from + ((to - from) * index) / (points - 1)));

function seatZones(seats) {
  const pitch = Math.min(2.15 / seats, 0.55);
  return Array.from({ length: seats }, (_, index) => {
    const angle = ((seats - 1) / 2 - index) * pitch;
    const sector = (near, far, half) => [
      ...arc(near, angle - half, angle + half, 2),
      ...arc(far, angle + half, angle - half, 2),
    ];
    return [
      { role: "bet", seat: index + 1, polygon: sector(0.37, 0.44, 0.09) },
      { role: "cards", seat: index + 1, polygon: sector(0.24, 0.365, 0.47 * pitch) },
    ];
  }).flat();
}

export function blackjackLayout(seats, [a, b, c, d]) {
  const between = (one, other, share) => one.map((value, axis) => value + (other[axis] - value) * share);
  const stretch = ([x, y]) =>
    between(
      ...[
        [a, b],
        [d, c],
      ].map((side) => between(...side, 0.5 + (x - 0.5) * OVERHANG)),
      y,
    );
  const zones = [
    { role: "table", polygon: arc(0.5, -Math.PI / 2, Math.PI / 2, 9) },
    { role: "dealer", polygon: box(0.25, -0.05, 0.75, 0.085) },
    { role: "tray", polygon: box(0.38, 0.09, 0.62, 0.22) },
    { role: "shoe", polygon: box(0.7, 0.1, 0.87, 0.23) },
    { role: "discard", polygon: box(0.2, 0.1, 0.28, 0.25) },
    { role: "dealer_cards", polygon: box(0.37, 0.23, 0.63, 0.35) },
    { role: "insurance", polygon: [...arc(0.205, -1.05, 1.05, 7), ...arc(0.235, 1.05, -1.05, 7)] },
    ...seatZones(seats),
  ];
  return zones.map((zone) => ({ ...zone, polygon: zone.polygon.map(stretch) }));
}
