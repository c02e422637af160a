"""Pickups and putdowns: which hand made each thing come or go, and when.

A hand hides what it holds, so a move is known only once the table can be seen again. The hand's visit is then
looked up in its recent past.
"""

from collections import deque
from dataclasses import dataclass
from math import dist, hypot
from typing import NamedTuple

from edge.extraction.sight import Displacement, Hand, Sight
from edge.geometry import Box, Point
from edge.objects.article import SLOW_RADII_A_SECOND, Article, Contact
from edge.scene.inventory import Inventory

PAST_S = 20.0
GRASP_RADII = 1.3  # how far from the fingers a thing in the hand can be
EDGE_GRASP_RADII = 4.0  # at the edge of the picture, the hand is lost from view before it gets there
BREAK_S = 0.25  # between two visits
WAIT_S = 1.2  # for the place that a thing came from to be uncovered
CARRY_S = 120.0
MAX_CARRIED = 32


class Action(NamedTuple):
    name: str
    article: str
    hand: int
    start: float
    end: float
    centre: Point


@dataclass(slots=True)
class Visit:
    hand: int
    start: float
    end: float
    grasp: float = 0.0
    """Seconds of slow fingers, close by."""


class Move(NamedTuple):
    arrived: bool
    visit: Visit
    place: Displacement


def gap(hand: Hand, box: Box) -> float:
    """From the fingers to the box, in palm radii."""
    (x, y), (tip_x, tip_y) = hand.centre, hand.tip
    fingers = hand.tip, ((x + tip_x) / 2, (y + tip_y) / 2)
    nearest = (dist((x, y), (min(max(x, box.left), box.right), min(max(y, box.top), box.bottom))) for x, y in fingers)
    return min(nearest) / hand.radius


class Moves:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._past: deque[tuple[float, list[Hand]]] = deque()
        self._waiting: list[Move] = []
        self._due = 0.0
        self._carried: deque[tuple[Visit, Article]] = deque(maxlen=MAX_CARRIED)

    def step(self, sight: Sight) -> list[Action | Contact]:
        t = sight.frame.t
        if sight.hands:
            self._past.append((t, sight.hands))
        while self._past and t - self._past[0][0] > PAST_S:
            self._past.popleft()
        for place in sight.displacements:
            self._notice(place, sight.frame.box, t)
        return self.finish() if self._waiting and (t >= self._due or self._origins_known()) else []

    def _origins_known(self) -> bool:
        pickups = [visit for visit, _ in self._carried] + [move.visit for move in self._waiting if not move.arrived]
        return {move.visit.hand for move in self._waiting} <= {visit.hand for visit in pickups}

    def finish(self) -> list[Action | Contact]:
        moves, self._waiting = sorted(self._waiting, key=lambda move: (move.visit.start, move.arrived)), []
        done: list[Action | Contact] = []
        for arrived, visit, place in moves:
            article = self._put_down(visit, place) if arrived else self._pick_up(visit, place)
            if article.reported < visit.start and article.touched < visit.start:
                done.append(Contact(article.name, visit.hand, visit.start, visit.end))
                article.reported = visit.end
            name = "putdown" if arrived else "pickup"
            done.append(Action(name, article.name, visit.hand, visit.start, visit.end, place.box.centre))
        return done

    def _notice(self, place: Displacement, picture: Box, t: float) -> None:
        visit = max(self._visits(place, picture), key=lambda visit: visit.grasp, default=None)
        if (
            visit is None or visit.end == visit.start
        ):  # the light changed, or something was knocked: nobody is said to have done it
            if place.left and (article := self._found_at(place.box)) and article.outline is None:
                self._inventory.take(article)
            return
        self._due = self._due if self._waiting else t + WAIT_S
        self._waiting += [
            Move(arrived, visit, place) for arrived, did in ((False, place.left), (True, place.arrived)) if did
        ]

    def _visits(self, place: Displacement, picture: Box) -> list[Visit]:
        visits: list[Visit] = []
        latest: dict[int, Visit] = {}
        around = place.box.grown(place.box.width / 2)
        reach = GRASP_RADII if around.intersection(picture) == around else EDGE_GRASP_RADII
        for t, hands in self._past:
            for hand in hands if t >= place.since - BREAK_S else ():
                if (away := gap(hand, place.box)) < reach:
                    visit = latest.get(hand.id)
                    if visit is None or t - visit.end > BREAK_S:
                        visit = latest[hand.id] = Visit(hand.id, t, t)
                        visits.append(visit)
                    haste = hypot(*hand.velocity) / (SLOW_RADII_A_SECOND * hand.radius)
                    visit.grasp += (t - visit.end) / (1 + haste**2 + away)
                    visit.end = t
        return visits

    def _found_at(self, box: Box) -> Article | None:
        def likeness(article: Article) -> float:
            shared = article.box.intersection(box).area
            return shared / (article.box.area + box.area - shared)

        best = max(self._inventory.within(box), key=likeness, default=None)
        return best if best and likeness(best) > 0.25 else None

    def _pick_up(self, visit: Visit, place: Displacement) -> Article:
        article = self._found_at(place.box) or self._inventory.discover(place.box)
        self._inventory.take(article)
        self._carried.append((visit, article))
        return article

    def _put_down(self, visit: Visit, place: Displacement) -> Article:
        """It is the thing that was picked up last, by this hand if any was, and that is of about this size."""
        could_be = [
            (pickup, article)
            for pickup, article in self._carried
            if visit.start - pickup.end < CARRY_S and 0.25 < article.box.area / place.box.area < 4
        ]
        held = max(
            could_be, key=lambda held: (held[0].hand == visit.hand, held[0] is not visit, held[0].end), default=None
        )
        if held:
            self._carried.remove(held)
        article = held[1] if held else self._inventory.discover(place.box)
        if article.outline is None:
            self._inventory.put(article, place.box, place.angle)
        return article
