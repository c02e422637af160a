"""From marks to cards: which indices belong together, what they say, and where their card lies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from edge.geometry import Array, Box, Point
from edge.objects.cards import RANKS, SUITS, UNREAD, patch
from edge.objects.cards.patch import INDEX, Pose
from edge.objects.cards.reader import Mark, log_chances

ASPECT = 1.42
SURELY_THERE = 0.97
SURE_OF_RANK, SURE_OF_SUIT = 0.99, 0.9
"""Below these chances, a rank and a suit are left unread. A wrong suit accuses nobody."""
AGREEING_FIT, CLASHING_FIT = 0.7, 0.13
"""How far apart, in card widths, two indices may put their card's middle. Tilt alone can make it a half."""
SAME_PLACE, MOST_TURN = 0.24, 0.45
MOST_GROWTH = 0.55
"""The log of the ratio of two indices' sizes on one card. One that is partly hidden is taken for smaller."""


def _inset(mark: Mark) -> Point:
    """From the card's corner to the middle of the rank, in pixels."""
    return 0.045 * mark.width + 0.33 * mark.pose.size, 0.065 * mark.width + 0.5 * mark.pose.size


def _middle(mark: Mark) -> Point:
    if mark.kind != INDEX:
        return mark.pose[:2]
    left, top = _inset(mark)
    right, down = mark.width / 2 - left, mark.width * ASPECT / 2 - top
    return mark.pose._replace(size=1).point(-right if mark.on_the_right else right, down)


def _opposed(one: Mark, other: Mark) -> bool:
    return math.cos(one.pose.angle - other.pose.angle) < 0


def same_corner(one: Mark, other: Mark) -> bool:
    return one.kind != INDEX or (not _opposed(one, other) and one.on_the_right == other.on_the_right)


def _turn_between(one: Pose, other: Pose) -> float:
    """A card looks the same after half a turn."""
    return abs(math.remainder(one.angle - other.angle, math.pi))


def _name(chances: Array, names: Sequence[str], least: float) -> str:
    return names[int(chances.argmax())] if chances.max() >= least else UNREAD


@dataclass(frozen=True, eq=False)
class Sighting:
    """One card, known by its back or by one to four indices."""

    marks: tuple[Mark, ...]

    @cached_property
    def face_up(self) -> bool:
        return self.marks[0].kind == INDEX

    def _chances(self, part: slice) -> Array:
        """A second index counts for less than the first, since it is the same print in the same light."""
        total = np.sum([mark.logits[part] for mark in self.marks], axis=0) * self.face_up
        return np.asarray(np.exp(log_chances(total / len(self.marks) ** 0.4)))

    @cached_property
    def ranks(self) -> Array:
        """The chance of each of `RANKS`."""
        return self._chances(patch.RANK)

    @cached_property
    def suits(self) -> Array:
        return self._chances(patch.SUIT)

    @cached_property
    def rank(self) -> str:
        return _name(self.ranks * self.presence, RANKS, SURE_OF_RANK)

    @cached_property
    def suit(self) -> str:
        return _name(self.suits * self.presence, SUITS, SURE_OF_SUIT) if self.in_color else UNREAD

    @property
    def in_color(self) -> bool:
        return all(mark.in_color for mark in self.marks)

    @property
    def is_read(self) -> bool:
        """Whether all is known that this camera can tell."""
        return not self.face_up or (self.rank != UNREAD and (self.suit != UNREAD or not self.in_color))

    @property
    def rank_confidence(self) -> float:
        """The chance that `rank` is right; 0 when it is unread."""
        return 0.0 if self.rank == UNREAD else float(self.ranks.max()) * self.presence

    @property
    def suit_confidence(self) -> float:
        return 0.0 if self.suit == UNREAD else float(self.suits.max()) * self.presence

    @cached_property
    def presence(self) -> float:
        return 1 - math.prod(1 - mark.presence for mark in self.marks)

    @cached_property
    def is_measured(self) -> bool:
        """Only two indices give a card's size. One gives a guess."""
        return len(self.marks) > 1 and self.rank != UNREAD

    @cached_property
    def diagonal(self) -> tuple[Mark, Mark] | None:
        """Two indices in opposite corners."""
        pairs = combinations(self.marks, 2)
        return next(((a, b) for a, b in pairs if _opposed(a, b) and a.on_the_right == b.on_the_right), None)

    @cached_property
    def pose(self) -> Pose:
        """The card's middle, its angle within a quarter turn of upright, and its width."""
        angle = float(np.angle(sum(np.exp(2j * mark.pose.angle) for mark in self.marks))) / 2
        squash = sum(mark.pose.squash for mark in self.marks) / len(self.marks)
        if self.diagonal:
            one, other = (mark.pose for mark in self.diagonal)
            left, top = _inset(self.diagonal[0])
            length = one.distance(other[:2]) + 2 * (left + top * ASPECT) / math.hypot(1, ASPECT)
            return Pose((one.x + other.x) / 2, (one.y + other.y) / 2, angle, length / math.hypot(1, ASPECT), squash)
        x, y, width = np.mean([(*_middle(mark), mark.width) for mark in self.marks], axis=0).tolist()
        return Pose(x, y, angle, width, squash)

    @cached_property
    def outline(self) -> Array:
        """The four corners."""
        return np.array([self.pose.point(x / 2, y * ASPECT / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])

    @cached_property
    def box(self) -> Box:
        return Box.of(self.outline)

    def covers(self, point: Point, margin: float = 0) -> bool:
        right, down = self.pose.offset(point)
        return abs(right) < 0.5 + margin and abs(down) < ASPECT / 2 + margin

    def distance(self, other: "Sighting") -> float:
        """In card widths."""
        return 2 * self.pose.distance(other.pose[:2]) / (self.pose.size + other.pose.size)

    def coincides(self, other: "Sighting") -> bool:
        return self.distance(other) < SAME_PLACE and _turn_between(self.pose, other.pose) < MOST_TURN

    def agreement(self, other: "Sighting") -> float:
        """The chance that both show the same rank and suit."""
        return float(self.ranks @ other.ranks) * float(self.suits @ other.suits)


def _apart(one: Sighting, other: Sighting) -> float:
    """Like `distance`, but two lone indices on a true diagonal overrule the finder's guesses of their card's width."""
    distance, marks = one.distance(other), one.marks + other.marks
    if len(marks) > 2 or not _opposed(*marks) or distance > 2 * AGREEING_FIT:
        return distance
    width = Sighting(marks).pose.size
    first, second = (_middle(replace(mark, width=width)) for mark in marks)
    plausible = all(0.6 < width / mark.width < 1.9 for mark in marks)
    return min(distance, AGREEING_FIT / 2 + math.dist(first, second) / width) if plausible else distance


def misfit(one: Sighting, other: Sighting) -> float:
    """Below 1 if the two can be parts of one card, and the lower the likelier."""
    if not (one.face_up and other.face_up) or (distance := _apart(one, other)) > AGREEING_FIT:
        return math.inf
    pairs = list(product(one.marks, other.marks))
    if any(same_corner(a, b) or abs(math.log(a.pose.size / b.pose.size)) > MOST_GROWTH for a, b in pairs):
        return math.inf
    turn, agreement = _turn_between(one.pose, other.pose) / MOST_TURN, one.agreement(other)
    if agreement > 0.02:
        return math.hypot(distance / AGREEING_FIT, turn) + 0.15 * (1 - agreement)
    return 0.7 + 0.3 * math.hypot(distance / CLASHING_FIT, 4 * turn)


def _is_stray_of(card: Sighting, lone: Sighting) -> bool:
    """Whether `lone` is one more index of a four-corner card, taken for one on the other side."""
    if lone.marks[1:] or not card.marks[1:] or not any(mark.on_the_right for mark in card.marks):
        return False
    right, down = card.pose.offset(lone.marks[0].pose[:2])
    at_corner = 0.2 < abs(right) < 0.55 and 0.35 < abs(down) < 0.8
    return at_corner and _turn_between(card.pose, lone.pose) < MOST_TURN / 2 and card.agreement(lone) > 0.1


def assemble(marks: Sequence[Mark]) -> list[Sighting]:
    """Joins indices into cards, best fit first, so that two equal cards side by side stay two."""
    groups = [Sighting((mark,)) for mark in marks]
    fits = [(fit, a, b) for a, b in combinations(groups, 2) if (fit := misfit(a, b)) < 1]
    while fits:
        _, one, other = min(fits, key=lambda each: each[0])
        groups = [group for group in groups if group not in (one, other)]
        joined = Sighting(one.marks + other.marks)
        fits = [each for each in fits if not {one, other} & {*each[1:]}]
        fits += [(fit, joined, group) for group in groups if (fit := misfit(joined, group)) < 1]
        groups.append(joined)
    return [group for group in groups if not any(_is_stray_of(other, group) for other in groups)]
