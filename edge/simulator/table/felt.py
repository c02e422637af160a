"""What lies on the felt while a film is scripted: cards and piles of chips, by spot."""

import cmath
import math
from collections import defaultdict
from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from edge.geometry import Image
from edge.objects.chips.settings import USUAL_VALUES, Color
from edge.simulator import card_art
from edge.simulator.chip_art import DIAMETER_MM, THICKNESS_MM, ChipSet
from edge.simulator.game.acts import Card
from edge.simulator.render.prop import Prop
from edge.simulator.render.sprite import Sprite
from edge.simulator.render.stage import Stage
from edge.simulator.table.layout import CARD_WIDTH, Layout

Pile = list[Prop]
"""Chips from the bottom up, or one hand's cards."""
MOST_CHIPS = 8
BESIDE = DIAMETER_MM + 2
# Where piles may stand round a betting spot, as the player sees it.
SLOTS = [BESIDE * x + 0j for x in (0, 1, -1, 2, -2)] + [
    BESIDE * complex(x, y) for y in (-0.87, 0.87) for x in (0.5, -0.5, 1.5, -1.5, 2.5, -2.5)
]
SIDE_BET = BESIDE * (1.5 - 0.87j)
OWN_CHIPS = 104j
OFFERED = -140j


@dataclass
class Spot:
    hands: list[Pile] = field(default_factory=lambda: [[]])
    wagers: list[list[Pile]] = field(default_factory=lambda: [[]])
    """For each hand: the wager, and the double if there is one."""
    paid: list[Pile] = field(default_factory=list)
    side: list[Pile] = field(default_factory=list)
    insurance: list[Pile] = field(default_factory=list)
    offered: list[Pile] = field(default_factory=list)
    """A tip, cash or chips for the dealer to take."""

    @property
    def piles(self) -> list[Pile]:
        return [pile for piles in (*self.wagers, self.paid, self.side) for pile in piles if pile]


class Felt:
    def __init__(self, stage: Stage, layout: Layout, deck: card_art.DeckStyle, chips: ChipSet, chance: Random) -> None:
        self.stage, self.layout, self.chance = stage, layout, chance
        self.spots: dict[int, Spot] = defaultdict(Spot)
        self.loose: Pile = []
        """Cards that belong to no hand: being shuffled, or exposed."""
        self.cut_card: Prop | None = None
        self._deck, self._chips = deck, chips
        self._sprites: dict[object, Sprite] = {}
        self._neatness = chance.uniform(0.5, 1.4)

    def face(self, card: Card | None) -> Sprite:
        """Without a card, the back."""
        if card not in self._sprites:
            width = 2 * round(CARD_WIDTH * self.stage.detail * 1.2)
            art = card_art.face(self._deck, *card, width) if card else card_art.back(self._deck, width)
            self._sprites[card] = _halved(art, CARD_WIDTH)
        return self._sprites[card]

    def prop(self, sprite: Sprite, at: complex, t: float, angle: float = 0, height: float = 0) -> Prop:
        self.stage.props.append(prop := Prop(sprite, at, angle, t, height))
        return prop

    def chips(self, amount: float, at: complex, t: float) -> Pile:
        colours: list[Color] = []
        for colour, value in reversed(USUAL_VALUES.items()):
            count, amount = divmod(amount, value)
            colours += [colour] * int(count)
        return self.stack(colours[:MOST_CHIPS] or ["white"], at, t)

    def stack(self, colours: list[Color], at: complex, t: float) -> Pile:
        return [
            self.prop(
                self._chip(colour), at + self.slip(0.7), t, self.chance.uniform(0, math.tau), level * THICKNESS_MM
            )
            for level, colour in enumerate(colours, 1)
        ]

    def free_slot(self, seat: int, beside: complex, taken: list[complex]) -> complex:
        """The free place round the betting spot that is nearest to `beside`, in the wager's row if possible."""
        taken = taken + [pile[0].last.at for pile in self.spots[seat].piles]
        places = {slot: self.layout.near(seat, slot) for slot in SLOTS}
        free = [slot for slot in SLOTS if all(abs(places[slot] - other) > 0.8 * DIAMETER_MM for other in taken)]
        return places[min(free or SLOTS, key=lambda slot: abs(places[slot] - beside) + abs(slot.imag) / 2)]

    def slip(self, spread: float) -> complex:
        """How far a hand misses by."""
        return complex(self.chance.gauss(0, spread), self.chance.gauss(0, spread)) * self._neatness

    def upright(self, seat: int) -> float:
        """The angle of a card that is dealt to a seat, or to the dealer."""
        return (cmath.phase(self.layout.right(seat)) if seat else 0) + self.slip(0.045 if seat else 0.02).real

    def _chip(self, colour: Color) -> Sprite:
        if colour not in self._sprites:
            art = self._chips.face(colour, 2 * round(DIAMETER_MM * self.stage.detail * 1.2))
            self._sprites[colour] = _halved(art, DIAMETER_MM)
        return self._sprites[colour]


def _halved(art: Image, millimetres: float) -> Sprite:
    small = np.asarray(cv2.resize(art, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    return Sprite.of(small, small.shape[1] / millimetres)
