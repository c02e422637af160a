"""Pickups and putdowns: from the places that have changed to which hand did each, and to what.

A place alone often cannot tell the two apart, since a pen that goes into a mug shifts the others. So a hand's last
and next acts count too: what it has picked up, it puts down.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from edge.extraction.sight import Displacement
from edge.geometry import Box
from edge.objects.article import Article, Contact
from edge.scene.handling import Verdict
from edge.scene.history import HandHistory
from edge.scene.interaction import Interaction
from edge.scene.inventory import Inventory

WAIT_S = 1.2  # for the place that a thing came from to be uncovered
TRANSFER_S = 2.0  # from one place to the next, with a thing in the hand
AT_ONCE_S, ONE_GRASP_RADII = 0.3, 3.0
CARRY_S, MAX_CARRIED = 120.0, 32
CLEARLY = 2.0
"""The odds between added and taken at which a place decides by itself."""
SHORT_MOVE = 0.8
"""Two places of one grasp are a move's two ends if one is taken and the other added, each with this chance."""
PART_OF_CONTAINER = 0.5
"""A thing that is smaller than this share of an article, and lies in it, is not that article."""


class Move(NamedTuple):
    place: Displacement
    verdict: Verdict
    noticed: float

    @property
    def is_unclear(self) -> bool:
        """The place has changed, and looks no more occupied than it did, nor less."""
        return self.place.moved > self.place.added + self.place.taken

    @property
    def lean(self) -> int:
        """1 if something has clearly come, -1 if it has clearly gone, and otherwise 0."""
        added, taken = (chance + self.place.moved / 2 for chance in (self.place.added, self.place.taken))
        return (added > CLEARLY * taken) - (taken > CLEARLY * added)

    def is_part_of(self, other: "Move") -> bool:
        """One act can show as several places: a thing with the table's colour in its middle, or a handful."""
        one, two = self.verdict, other.verdict
        at_once = one.start <= two.end + AT_ONCE_S and two.start <= one.end + AT_ONCE_S
        near = self.place.box.grown(ONE_GRASP_RADII * one.visit.radius).overlaps(other.place.box)
        ends = (self.place.taken, other.place.added), (self.place.added, other.place.taken)
        return at_once and near and max(map(min, ends)) < SHORT_MOVE


class Carried(NamedTuple):
    pickup: Move
    article: Article


class Moves:
    def __init__(self, inventory: Inventory, history: HandHistory) -> None:
        self._inventory, self._history = inventory, history
        self._waiting: list[Move] = []
        self._carried: deque[Carried] = deque(maxlen=MAX_CARRIED)
        self.recent: deque[Move] = deque(maxlen=MAX_CARRIED)

    def step(self, places: Sequence[Displacement], t: float) -> list[Interaction | Contact]:
        for place in sorted(places, key=lambda place: -place.area):
            self._notice(place, t)
        return self._tell(t) if self._waiting else []

    def finish(self) -> list[Interaction | Contact]:
        return self._tell(float("inf"))

    def _notice(self, place: Displacement, t: float) -> None:
        verdict = self._history.who_changed(place, "putdown" if place.added > place.taken else "pickup")
        if verdict is None:
            if place.taken > place.added + place.moved and (article := self._article_at(place.box)):
                self._inventory.take(article)  # it was knocked, or taken unseen: nobody is said to have done it
        elif not any(map((move := Move(place, verdict, t)).is_part_of, self.recent)):
            self._waiting.append(move)
            self.recent.append(move)

    def _tell(self, t: float) -> list[Interaction | Contact]:
        done: list[Interaction | Contact] = []
        for move in sorted(self._waiting, key=lambda move: (move.verdict.start + move.verdict.end, move.lean)):
            if acts := self._acts(move, t):
                self._waiting.remove(move)
                done += [each for act in acts for each in self._interaction(act, move)]
        return done

    def _acts(self, move: Move, t: float) -> tuple[str, ...]:
        """None while it is better to wait."""
        if move.lean < 0:
            return ("pickup",)
        if any(self._leads_to(each.pickup, move) for each in self._carried):
            return ("putdown",)
        if not move.lean and any(self._leads_to(move, later) and later.lean >= 0 for later in self._waiting):
            return ("pickup",)
        if t - move.noticed < (WAIT_S if move.lean else TRANSFER_S):
            return ()
        if move.is_unclear and not move.lean:
            return "pickup", "putdown"
        return ("putdown",) if move.place.added > move.place.taken else ("pickup",)

    def _leads_to(self, first: Move, second: Move) -> bool:
        """Whether a hand can have gone from the one straight to the other."""
        one, two = first.verdict, second.verdict
        if first is second or one.start > two.end:
            return False
        if one.hand == two.hand and second.lean > 0:
            return True
        return two.start - one.end < TRANSFER_S and self._history.may_be_same(two.hand, one.hand, two.start)

    def _interaction(self, act: str, move: Move) -> list[Interaction | Contact]:
        (_, hand, start, end, visit), box = move.verdict, move.place.box
        article = self._put_down(move) if act == "putdown" else self._pick_up(move)
        container = self._container_of(box, article)
        done = Interaction(act, article.name, hand, start, end, box.centre, container.name if container else None)
        if article.reported >= visit.start or article.touched >= visit.start:
            return [done]
        article.reported = visit.end
        return [Contact(article.name, hand, visit.start, visit.end), done]

    def _article_at(self, box: Box) -> Article | None:
        def likeness(article: Article) -> float:
            shared = article.box.intersection(box).area
            return shared / (article.box.area + box.area - shared)

        best = max(self._inventory.within(box), key=likeness, default=None)
        return best if best and likeness(best) > 0.25 else None

    def _container_of(self, box: Box, thing: Article) -> Article | None:
        """The smallest article that holds the place."""
        around = (each for each in self._inventory.within(box) if each is not thing and each.holds(box.centre))
        larger = (each for each in around if each.outline is not None or box.area < PART_OF_CONTAINER * each.box.area)
        return min(larger, key=lambda each: each.box.area, default=None)

    def _pick_up(self, move: Move) -> Article:
        article = self._article_at(move.place.box) or self._inventory.discover(move.place.box)
        self._inventory.take(article)
        self._carried.append(Carried(move, article))
        return article

    def _put_down(self, move: Move) -> Article:
        """It is what this hand has just picked up or, failing that, the last thing of about this size that any did."""
        box = move.place.box

        def fit(held: Carried) -> tuple[bool, bool, bool, float]:
            pickup = held.pickup.verdict
            return held.pickup is move, self._leads_to(held.pickup, move), pickup.hand == move.verdict.hand, pickup.end

        def could_be(held: Carried) -> bool:
            since = move.verdict.start - held.pickup.verdict.end
            straight = since < TRANSFER_S and self._leads_to(held.pickup, move)
            return straight or (since < CARRY_S and 0.25 < held.article.box.area / box.area < 4)

        if held := max(filter(could_be, self._carried), key=fit, default=None):
            self._carried.remove(held)
        article = held.article if held else self._inventory.discover(box)
        if article.outline is None:
            self._inventory.put(article, box, move.place.angle)
        return article
