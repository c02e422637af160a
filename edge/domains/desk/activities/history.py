"""One person's recent tracks, from what the appliance sees.

A hand hides what it holds, and a pickup is known only once its place is uncovered. So a thing's track is written
afterwards: it lies still, rides on a fingertip from pickup to putdown, and lies still again.
"""

from array import array
from collections.abc import Sequence
from math import dist
from typing import NamedTuple

import numpy as np

from edge.domains.desk.activities.tracks import MAX_THINGS, RATE, WINDOW, Tracks
from edge.extraction.sight import Hand
from edge.geometry import Array, Box, Point
from edge.scene.inventory import Inventory
from native.segments import ARM_FIELDS, ARM_SEEN, THING_FIELDS, THING_SEEN, TIP

LEAD_IN = RATE
"""Steps of nothing before the first hand."""
SETTLING = 0.03
"""The share of the way that the person's place and palm size move toward each new sight of them."""
CARRIED_OFF = 3 * RATE
"""A thing has left with a hand that has been out of sight for this long."""
NEAR_RADII = 2.0
LARGEST_RADII = 6.0
"""About 25 cm. A larger article that has not been moved is a place, and would be under every hand."""
MAX_HANDLED = 16


class Leg(NamedTuple):
    start: int
    box: Box
    arm: int | None = None
    """The one that carries it."""
    present: bool = True


class History:
    def __init__(self, step: int, hand: Hand, person: int | None) -> None:
        self.person, self.place, self.radius = person, hand.entry, hand.radius
        self.end, self._first = step, max(step - LEAD_IN, 0)
        self.seen = [step, step - CARRIED_OFF]
        """When each arm last was."""
        self._latest: list[tuple[float, ...]] = [(*hand.entry, 0) * 3] * 2
        self._rows = array("f", (*self._latest[0], 0) * 2 * (step - self._first))
        self._hands = [hand.id, -1]
        self._owners: dict[int, tuple[int, int]] = {hand.id: (0, step)}
        """By hand: its arm, and when it came."""
        self._legs: dict[str, list[Leg]] = {}

    def has(self, hand: int | None) -> bool:
        return hand in self._owners

    def see(self, step: int, hands: Sequence[Hand]) -> None:
        """Fills in the steps up to and including this one."""
        for hand in hands:
            if hand.id in self._hands or self._adopt(step, hand, hands):
                arm = self._hands.index(hand.id)
                self._latest[arm], self.seen[arm] = (*hand.centre, 0, *hand.tip, 0, *hand.entry, 0), step
                self._settle(hand)
        row = (*self._latest[0], self.seen[0] == step, *self._latest[1], self.seen[1] == step)
        self._rows.extend(row * min(step + 1 - self.end, WINDOW))
        self.end = step + 1

    def pick_up(self, name: str, step: int, box: Box, hand: int) -> None:
        self._add(name, Leg(step, box, self._owners[hand][0]), before=Leg(self._first, box))

    def put_down(self, name: str, step: int, box: Box, hand: int) -> None:
        arm, came = self._owners[hand]
        last = self._legs[name][-1] if name in self._legs else None
        if last is None or not last.present or (last.arm not in (None, arm) and came > last.start):
            self._add(name, Leg(min(came, step), box, arm), before=Leg(self._first, box, present=False))
        self._add(name, Leg(step, box), before=Leg(self._first, box))

    def tracks(self, picture: Box, inventory: Inventory, last: bool) -> Tracks:
        del self._rows[: -WINDOW * 2 * ARM_FIELDS]
        arms = np.array(self._rows).reshape(-1, 2, ARM_FIELDS)
        first = self.end - len(arms)
        chosen = self._choose(first, arms, inventory)
        things = np.empty((len(arms), len(chosen), THING_FIELDS), np.float32)
        for index, legs in enumerate(chosen.values()):
            _trace(things[:, index], arms, [leg._replace(start=max(leg.start - first, 0)) for leg in legs])
        head = np.full((len(arms), 3), (*self.place, 0), np.float32)
        return Tracks(first, arms, head, things, list(chosen), self.radius, _inward(picture, self.place), last)

    def _adopt(self, step: int, hand: Hand, hands: Sequence[Hand]) -> bool:
        """A new hand is the nearer of the arms that are out of sight."""
        free = [arm for arm in range(2) if all(other.id != self._hands[arm] for other in hands)]
        if not free:
            return False
        arm = min(free, key=lambda arm: dist(self._latest[arm][:2], hand.centre))
        self._hands[arm] = hand.id
        self._owners[hand.id] = arm, step
        if len(self._owners) > MAX_HANDLED:
            del self._owners[next(old for old in self._owners if old not in self._hands)]
        return True

    def _settle(self, hand: Hand) -> None:
        (x, y), (to_x, to_y) = self.place, hand.entry
        self.place = x + SETTLING * (to_x - x), y + SETTLING * (to_y - y)
        self.radius += SETTLING * (hand.radius - self.radius)

    def _add(self, name: str, leg: Leg, before: Leg) -> None:
        """`before` is what is supposed of a thing that has no past."""
        legs = [old for old in self._legs.pop(name, ()) if old.start < leg.start] or [before]
        self._legs = dict([*self._legs.items(), (name, [*legs, leg][-MAX_HANDLED:])][-MAX_HANDLED:])

    def _choose(self, first: int, arms: Array, inventory: Inventory) -> dict[str, list[Leg]]:
        """What has been handled in this window, the latest first, and then what lies nearest the fingers."""
        chosen: dict[str, list[Leg]] = {}
        for name, legs in reversed(self._legs.items()):
            _, box, arm, _ = legs[-1]
            if arm is not None and self.end - self.seen[arm] > CARRIED_OFF:
                legs.append(Leg(max(self.seen[arm], legs[-1].start) + 1, box, present=False))
            if len(chosen) < MAX_THINGS and (legs[-1].start > first or legs[-1].arm is not None):
                chosen[name] = legs
        if len(chosen) < MAX_THINGS and inventory.articles:
            for name, box in self._near(arms, inventory):
                if len(chosen) < MAX_THINGS and name not in chosen:
                    chosen[name] = [Leg(first, box)]
        return chosen

    def _near(self, arms: Array, inventory: Inventory) -> list[tuple[str, Box]]:
        tips = arms[len(arms) // 2 :, :, TIP : TIP + 2].reshape(-1, 2)
        articles = inventory.within(Box.of(tips).grown(NEAR_RADII * self.radius))
        articles = [each for each in articles if max(each.box.width, each.box.height) < LARGEST_RADII * self.radius]
        if len(articles) > 1:
            centres = np.array([complex(*article.box.centre) for article in articles])
            gaps = np.abs(centres - tips[::3].astype(float).view(complex)).min(axis=0)
            articles = [articles[index] for index in gaps.argsort()[:MAX_THINGS].tolist()]
        return [(article.name, article.box) for article in articles]


def _trace(track: Array, arms: Array, legs: Sequence[Leg]) -> None:
    """The legs' starts are rows of `track`."""
    for index, (start, box, arm, present) in enumerate(legs):
        rows = slice(start if index else 0, legs[index + 1].start if index + 1 < len(legs) else len(track))
        if rows.start < rows.stop:
            track[rows] = *box.centre, 0, box.width / 2, box.height / 2, present
            if arm is not None:
                track[rows, :3], track[rows, THING_SEEN] = arms[rows, arm, TIP : TIP + 3], arms[rows, arm, ARM_SEEN]


def _inward(picture: Box, place: Point) -> Point:
    """A person faces away from the nearest edge of the picture."""
    x, y = place
    return min((x, (1, 0)), (y, (0, 1)), (picture.right - x, (-1, 0)), (picture.bottom - y, (0, -1)))[1]
