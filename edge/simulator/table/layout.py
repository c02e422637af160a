"""Where things are on a table. The middle of the dealer's edge is at 0, and the players are towards +y."""

import cmath
import math
from dataclasses import dataclass
from random import Random
from typing import Self

from edge.scene.zones import Zone
from edge.simulator.render.canvas import View

CARD_WIDTH = 63
RAIL_WIDTH = 85
BEHIND_BET = 135
"""The felt between a betting spot and the rail."""
SHOE = 125 + 52j
RACK = 44 + 56j
"""Half sizes."""
CLICK_ERROR = 8
# By the number of seats: how far behind the dealer's edge the arcs are centred, the bets' radius, and the
# angle between seats.
ARCS = {3: (70, 565, 0.56), 4: (110, 690, 0.46), 5: (130, 730, 0.4), 6: (130, 750, 0.345), 7: (130, 765, 0.3)}


@dataclass(frozen=True)
class Layout:
    seats: int
    centre: complex
    """Of the arcs."""
    bet_radius: float
    pitch: float
    tray: complex
    """Half its size."""
    first_card: complex
    """From the bet, as the player sees it: x to the right, y towards the player."""
    card_step: complex
    dealer_step: float
    """From one of the dealer's cards to the next, along x."""
    tucked: float
    """How far the hole card shows from under the up card; 0 if it is laid beside it."""

    @classmethod
    def random(cls, chance: Random, seats: int, index: complex) -> Self:
        """`index` is the part of a card's corner that has to stay in view."""
        behind, radius, pitch = ARCS[seats]
        across, along = max(chance.uniform(16, 24), index.real + 3), chance.uniform(19, 28)
        if across > 34:  # an index that fills the card's width is left in view by a longer step
            across, along = chance.uniform(8, 16), index.imag + 3
        step = complex(across * chance.choice((-1, 1)), -along)
        first = complex(-step.real, -118)
        if seats > 3 and along < 23 and chance.random() < 0.4:
            first, step = complex(-across, -205), complex(across, along * 0.85)
        overlapped = max(chance.uniform(32, 48), index.real + 6)
        return cls(
            seats=seats,
            centre=-behind * 1j,
            bet_radius=radius * chance.uniform(0.985, 1.01),
            pitch=pitch * chance.uniform(0.96, 1.03),
            tray=complex(chance.uniform(130, 150) + 8 * seats, chance.uniform(46, 50) + seats),
            first_card=first,
            card_step=step,
            dealer_step=chance.choice((-1, 1)) * chance.choice((overlapped, chance.uniform(66, 72))),
            tucked=chance.choice((0, chance.uniform(12, 30))),
        )

    @property
    def felt_radius(self) -> float:
        return self.bet_radius + BEHIND_BET

    @property
    def insurance_radius(self) -> float:
        return self.bet_radius - (240 if self.seats == 3 else 280)

    @property
    def tray_centre(self) -> complex:
        return (self.tray.imag + 5) * 1j

    @property
    def shoe_mouth(self) -> complex:
        return complex(self.tray.real + 30 * self.seats + 40, SHOE.imag + 12)

    @property
    def shoe_centre(self) -> complex:
        return self.shoe_mouth + SHOE.real - 40

    @property
    def rack(self) -> complex:
        return complex(-self.shoe_mouth.real - 20, RACK.imag + 12)

    @property
    def drop_slot(self) -> complex:
        return self.rack - 130

    @property
    def dealer_row(self) -> complex:
        return (2 * self.tray.imag + 65) * 1j

    def dealer_card(self, index: int) -> complex:
        squeezed = math.copysign(30, self.dealer_step) * max(index - 4, 0)
        return self.dealer_row + self.dealer_step * (min(index, 4) - 2) + squeezed

    def outward(self, seat: float) -> complex:
        return cmath.rect(1, math.pi / 2 - ((self.seats + 1) / 2 - seat) * self.pitch)

    def right(self, seat: float) -> complex:
        """The player's right."""
        return self.outward(seat) * -1j

    def near(self, seat: float, offset: complex = 0) -> complex:
        """From the bet, as the player sees it: x to the right, y towards the player."""
        return self.centre + self.outward(seat) * self.bet_radius + offset * self.right(seat)

    def card(self, seat: int, index: int, hand: int = 0, hands: int = 1) -> complex:
        if hands == 1:
            return self.near(seat, self.first_card + self.card_step * index)
        width = min(98, 1.3 * self.pitch * (self.bet_radius - 130) / hands)
        step = complex(self.card_step.real * 0.45, -max(abs(self.card_step.imag), 34))
        return self.near(seat, complex(((hands - 1) / 2 - hand) * width - step.real, -118) + step * index)

    def insurance(self, seat: int) -> complex:
        return self.centre + self.outward(seat) * self.insurance_radius

    def on_felt(self, at: complex) -> bool:
        return at.imag > 0 and abs(at - self.centre) < self.felt_radius

    def view(self, chance: Random, quarter_turns: int) -> View:
        """A small table fills 720p and the others 1080p, with cards about 70 pixels wide."""
        small = self.seats == 3
        size, depth = (1280, 720) if small else (1920, 1080), (self.centre + self.felt_radius * 1j).imag
        zoom = size[1] / (depth + (25 if small else chance.uniform(130, 190)))
        tilt = chance.uniform(-1, 1) * (0.02 if small else 0.07)
        centre = complex(chance.uniform(-25, 25), depth / 2 - (14 if small else chance.uniform(-10, 15)))
        return View(size[::-1] if quarter_turns % 2 else size, centre, cmath.rect(zoom, tilt) * 1j**quarter_turns)

    def zones(self, view: View, chance: Random) -> list[Zone]:
        """As an installer would click them: roughly."""

        def click(at: complex) -> tuple[float, float]:
            x, y = view.fraction(at + complex(chance.uniform(-1, 1), chance.uniform(-1, 1)) * CLICK_ERROR)
            return round(min(max(x, 0), 1), 3), round(min(max(y, 0), 1), 3)

        outlines = self._outlines(complex(chance.uniform(55, 78), chance.uniform(48, 60)))
        return [Zone(role=role, seat=seat, polygon=list(map(click, corners))) for role, seat, corners in outlines]

    def _arc(self, radius: float, reach: float, steps: int) -> list[complex]:
        return [self.centre + cmath.rect(radius, math.pi / 2 + reach * (2 * i / steps - 1)) for i in range(steps + 1)]

    def _outlines(self, bet: complex) -> list[tuple[str, int | None, list[complex]]]:
        reach, line = self.pitch * self.seats / 2, self.insurance_radius
        outlines: list[tuple[str, int | None, list[complex]]] = [
            ("table", None, self._arc(self.felt_radius, math.acos(-self.centre.imag / self.felt_radius), 14)),
            ("dealer", None, _rectangle(-55j, complex(self.shoe_mouth.real, 65))),
            ("tray", None, _rectangle(self.tray_centre, self.tray + 4 + 4j)),
            ("shoe", None, _rectangle(self.shoe_centre, SHOE + 6 + 6j)),
            ("discard", None, _rectangle(self.rack, RACK + 8 + 8j)),
            ("dealer_cards", None, _rectangle(self.dealer_row, 190 + 54j)),
            ("insurance", None, self._arc(line + 24, reach, 6) + self._arc(line - 24, reach, 6)[::-1]),
        ]
        inner = (line + 20 - self.bet_radius) * 1j
        for seat in range(1, self.seats + 1):
            wedge = ((-0.5, inner), (0.5, inner), (0.5, -52j), (-0.5, -52j))
            outlines.append(("bet", seat, [self.near(seat, corner) for corner in _rectangle(0, bet)]))
            outlines.append(("cards", seat, [self.near(seat + side, offset) for side, offset in wedge]))
        return outlines


def _rectangle(centre: complex, half: complex) -> list[complex]:
    return [centre + corner for corner in (-half, half.conjugate(), half, -half.conjugate())]
