"""Watches the betting spots: what changed while a hand was there, and whose hand it was."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import dist, inf
from operator import attrgetter
from typing import NamedTuple

from edge.domains.blackjack.approaches import Approaches
from edge.domains.blackjack.arms import Arms, Stop, ramp
from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.table_events import DEALER, Kind, TableEvent
from edge.extraction.sight import Sight
from edge.geometry import Box, Point
from edge.objects.chips.stack import Stack
from edge.objects.chips.tracker import ChipTracker

CALM_SECONDS = 0.3
"""A visit's changes are gathered for this long, so that a second stack is not taken for a touch of the first.
While no stack has come or gone, it is twice as long."""
LONGEST_VISIT_SECONDS = 2.5
# Lengths are in chip radii.
ON_TOP, BESIDE = 1.1, 3.8
NEAR_PALMS = 2.5
"""How far from its fingers a hand can have moved chips."""


class Seen(NamedTuple):
    """A stack as it was when the spot was last read."""

    id: int
    centre: Point
    radius: float
    color: str
    value: float | None
    changes: int
    confidence: float

    @classmethod
    def of(cls, stack: Stack) -> "Seen":
        return cls(stack.id, stack.centre, stack.radius, stack.color, stack.value, stack.changes, stack.confidence)


@dataclass(slots=True)
class Spot:
    seat: int
    stacks: dict[int, Seen] = field(default_factory=dict)
    wagers: list[Seen] = field(default_factory=list)
    """The bet, then what was added to double or split. It keeps one that a player took away."""
    paid: bool = False
    disturbed: float | None = None
    stirred: float = 0.0
    """When it was last seen to be covered or changing."""
    signature: tuple[tuple[int, int], ...] = ()
    judged: float = -inf
    """When the last act that was told happened."""


class Difference(NamedTuple):
    new: list[Seen]
    gone: list[Seen]
    altered: list[tuple[Seen, Seen]]
    """Each before and after."""


class Doer(NamedTuple):
    who: int
    at: float
    confidence: float


class Spots:
    def __init__(self, layout: Layout, arms: Arms, approaches: Approaches) -> None:
        self._layout, self._arms, self._approaches = layout, arms, approaches
        self._spots = {seat: Spot(seat) for seat in layout.bets}
        self._seats: dict[int, int | None] = {}
        """By stack."""
        self._locked_at = inf

    def lock(self, at: float) -> Iterator[TableEvent]:
        """The first card is out. On each spot the stack nearest the middle is the wager."""
        self._locked_at = at
        for spot in self._spots.values():
            spot.wagers, spot.paid = [], False
            if wager := self._wager_among(spot, list(spot.stacks.values())):
                spot.wagers = [wager]
                yield TableEvent("stake", at, seat=spot.seat, confidence=wager.confidence, amount=wager.value)

    def unlock(self) -> None:
        self._locked_at = inf

    def left(self, sweep: TableEvent, since: float) -> Iterator[TableEvent]:
        """If the dealer had a hand at the wager after `since`, it may have been settled unseen."""
        spot = self._spots[sweep.seat]
        if spot.wagers and not spot.paid:
            wager = spot.wagers[0]
            away, _ = self._arms.nearest(wager.centre, since, sweep.at - 0.5, dealer=True)
            sure = wager.confidence * (0.6 + 0.4 * ramp(away, 1.2, 2.0)) * (1 if spot.disturbed is None else 0.97)
            yield TableEvent("left", sweep.at, seat=spot.seat, confidence=sure)

    def stopped(self, stop: Stop) -> None:
        """Dark fingers on a dark chip may not show as covering it."""
        if stop.who != DEALER and self._locked_at < inf and stop.seconds > 0.25:
            for spot in self._spots.values():
                if (
                    spot.disturbed is None
                    and spot.wagers
                    and dist(stop.hand.tip, spot.wagers[0].centre) < spot.wagers[0].radius
                ):
                    spot.disturbed, spot.stirred = stop.start, stop.end

    def step(self, chips: ChipTracker, sight: Sight) -> Iterator[TableEvent]:
        by_seat, t = self._sort(chips.stacks), sight.frame.t
        for spot in self._spots.values():
            here = by_seat.get(spot.seat, [])
            self._notice(spot, here, t)
            if spot.disturbed is None:
                continue
            if self._may_yet_show(spot, chips, sight):
                spot.stirred = t
            calm = CALM_SECONDS * (1 if len(spot.signature) != len(spot.stacks) else 2)
            if t - spot.stirred >= calm or t - spot.disturbed >= LONGEST_VISIT_SECONDS:
                yield from self._read(spot, {stack.id: Seen.of(stack) for stack in here}, spot.disturbed, t)

    def _may_yet_show(self, spot: Spot, chips: ChipTracker, sight: Sight) -> bool:
        """A second stack comes to light later than the first is uncovered."""
        if not spot.wagers or len(spot.signature) > len(spot.stacks):
            return False
        around = [Box.around(wager.centre, 2.2 * wager.radius) for wager in spot.wagers]
        return any(chips.unread(box) or sight.hidden(box) > 0.15 for box in around)

    def _sort(self, stacks: list[Stack]) -> dict[int, list[Stack]]:
        if len(self._seats) > 2 * len(stacks):
            self._seats.clear()
        by_seat: dict[int, list[Stack]] = {}
        for stack in stacks:
            if stack.id not in self._seats:
                seat = self._layout.nearest_bet(stack.centre)
                self._seats[stack.id] = (
                    seat if self._layout.bets[seat].outside(stack.centre) < 2.5 * stack.radius else None
                )
            if near := self._seats[stack.id]:
                by_seat.setdefault(near, []).append(stack)
        return by_seat

    def _notice(self, spot: Spot, here: list[Stack], t: float) -> None:
        signature = tuple((stack.id, stack.changes) for stack in here)
        wagers = [wager.id for wager in spot.wagers]
        times = [stack.disturbed for stack in here if stack.disturbed is not None and stack.id in wagers]
        if signature != spot.signature:
            times += [t, *(stack.changed for stack in here if (stack.id, stack.changes) not in spot.signature)]
            spot.signature = signature
        if times:
            spot.stirred = t
            spot.disturbed = (
                max(min(times), t - LONGEST_VISIT_SECONDS / 2) if spot.disturbed is None else spot.disturbed
            )

    def _read(self, spot: Spot, stacks: dict[int, Seen], since: float, t: float) -> Iterator[TableEvent]:
        difference = _compare(spot.stacks, stacks)
        spot.stacks, spot.disturbed = stacks, None
        if self._locked_at == inf:
            return
        if not spot.wagers:
            yield from self._first_chips(spot, difference.new, since - 1, t)
            return
        wagers = {wager.id for wager in spot.wagers}
        difference = Difference(
            [new for new in difference.new if self._is_beside(spot, new)],
            [old for old in difference.gone if old.id in wagers],
            [pair for pair in difference.altered if pair[0].id in wagers],
        )
        successors = {old.id: new for old, new in difference.altered}
        spot.wagers = [successors.get(wager.id, wager) for wager in spot.wagers]
        yield from self._visit(spot, difference, since - 1 if difference.new else since - 0.2, t)

    def _visit(self, spot: Spot, difference: Difference, since: float, t: float) -> Iterator[TableEvent]:
        changed = [*difference.new, *difference.gone, *(after for _, after in difference.altered)]
        if not changed:
            yield from self._touch(spot, since, t)
            return
        plain = bool(difference.new or difference.gone) or any(
            old.color != new.color for old, new in difference.altered
        )
        doer = self._doer(spot, changed[0].centre, since, t, plain)
        if doer is None and not plain:
            return
        if doer and doer.who == DEALER and difference.gone:
            yield from self._touch(spot, since, doer.at - 0.5)
        who, spot.judged, sure = doer or Doer(DEALER, t - 1, 0.6)
        if who != DEALER and not difference.new and not difference.gone:
            sure *= self._dwell(changed[0].centre, since, t)
        kind = self._dealers_act(spot, difference) if who == DEALER else self._players_act(spot, difference)
        yield TableEvent(kind, spot.judged, who, spot.seat, sure * min(stack.confidence for stack in changed))

    def _dwell(self, place: Point, since: float, t: float) -> float:
        """A chip can look different for other reasons than a hand that only waved at it."""
        away, stop = self._arms.nearest(place, since, t, dealer=False)
        return 0.8 + 0.2 * ramp(stop.rest, 0.1, 0.25) if stop and away < NEAR_PALMS else 1.0

    def _dealers_act(self, spot: Spot, difference: Difference) -> Kind:
        if len(difference.new) > len(difference.gone):
            spot.paid = True
            return "pay"
        if len(difference.gone) > len(difference.new):
            spot.wagers = [wager for wager in spot.wagers if wager not in difference.gone]
            return "take"
        spot.wagers = [wager for wager in spot.wagers if wager not in difference.gone] + difference.new
        return "count"

    def _players_act(self, spot: Spot, difference: Difference) -> Kind:
        """Another chip on top could have been added or uncovered, so it is a cap only if the old one shows too."""
        on_top = any(dist(new.centre, w.centre) < ON_TOP * w.radius for new in difference.new for w in spot.wagers)
        spot.wagers += difference.new
        if len(difference.new) > len(difference.gone):
            return "cap" if on_top else "add"
        return "pinch" if len(difference.gone) > len(difference.new) else "touch"

    def _touch(self, spot: Spot, since: float, t: float) -> Iterator[TableEvent]:
        """Nothing looks different, so only fingers that rest right on the wager count."""
        for wager in spot.wagers:
            away, stop = self._arms.nearest(wager.centre, since, t, dealer=False)
            if stop and stop.start > spot.judged and away < 1.5 and stop.seconds > 0.1:
                spot.judged = stop.at
                sure = 0.4 + 0.58 * ramp(away, 1.5, 0.85) * ramp(stop.rest, 0.15, 0.33)
                yield TableEvent("touch", stop.at, stop.who, spot.seat, sure * stop.trust)

    def _first_chips(self, spot: Spot, new: list[Seen], since: float, t: float) -> Iterator[TableEvent]:
        wager = self._wager_among(spot, new)
        if wager is None:
            return
        doer = self._doer(spot, wager.centre, since, t, plain=True)
        if doer and doer.who == DEALER:
            return
        spot.wagers = [wager]
        if doer and doer.at > self._locked_at:
            spot.judged = doer.at
            yield TableEvent("bet", doer.at, doer.who, spot.seat, doer.confidence * wager.confidence)
        else:
            yield TableEvent("stake", t, seat=spot.seat, confidence=wager.confidence, amount=wager.value)

    def _doer(self, spot: Spot, place: Point, since: float, t: float, plain: bool) -> Doer | None:
        """Who changed the chips at a place. A change that is not `plain` to see needs fingers right at it."""
        stops = [self._arms.nearest(place, since, t, dealer) for dealer in (True, False)]
        (away, stop), (rival, _) = sorted(stops, key=lambda pair: pair[0])
        if stops[0][0] < 1.3 and stops[0][1] and stops[1][1] and stops[1][1].end < stops[0][1].start:
            (away, stop), rival = stops[0], inf  # The dealer came last, and a player's touch is judged apart.
        far, near = (NEAR_PALMS, 1.3) if plain else (1.8, 1.0)
        doers = []
        if stop and away < far:
            sure = 0.6 + 0.399 * ramp(away, far, near) * ramp(rival - away, 0, 0.8)
            doers.append(Doer(stop.who, stop.at, stop.trust * sure))
        if plain and (approach := self._approaches.last(spot.seat, since)):
            doers.append(Doer(DEALER if approach.by_dealer else spot.seat, approach.at, 0.96))
        if len({doer.who == DEALER for doer in doers}) > 1:
            return max(doers, key=attrgetter("confidence"))._replace(confidence=0.7)
        return max(doers, key=attrgetter("confidence"), default=None)

    def _wager_among(self, spot: Spot, stacks: list[Seen]) -> Seen | None:
        area = self._layout.bets[spot.seat]
        inside = [stack for stack in stacks if area.outside(stack.centre) < 0]
        return min(inside, key=lambda stack: dist(stack.centre, area.centre), default=None)

    @staticmethod
    def _is_beside(spot: Spot, stack: Seen) -> bool:
        return any(dist(stack.centre, wager.centre) < BESIDE * wager.radius for wager in spot.wagers)


def _compare(before: dict[int, Seen], after: dict[int, Seen]) -> Difference:
    """A stack that is gone, with a new one about where it lay, was altered."""
    new = [stack for key, stack in after.items() if key not in before]
    altered = [(old, after[key]) for key, old in before.items() if key in after and after[key].changes != old.changes]
    gone = []
    for old in (stack for key, stack in before.items() if key not in after):
        if successor := next((stack for stack in new if dist(stack.centre, old.centre) < ON_TOP * old.radius), None):
            new.remove(successor)
            altered.append((old, successor))
        else:
            gone.append(old)
    return Difference(new, gone, altered)
