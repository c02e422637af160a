"""Watches the betting spots, and reads each one when a visit to it is over."""

from collections.abc import Iterable, Iterator
from math import dist, inf
from operator import attrgetter

from edge.domains.blackjack.arms import Arms
from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.spot import Spot
from edge.domains.blackjack.table_events import RESTORE_SECONDS, TableEvent, ramp
from edge.domains.blackjack.visits import Visits
from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.chips.stack import Stack
from edge.objects.chips.tracker import ChipTracker
from native.trails import Stop

CALM_SECONDS = 0.3
"""A visit's changes are gathered for this long, so that a second stack is not taken for a touch of the first.
While no stack has come or gone, it is twice as long."""
LONGEST_VISIT_SECONDS = 2.5
_STATE = attrgetter("changes", "disturbed")


class Spots:
    def __init__(self, layout: Layout, arms: Arms, visits: Visits) -> None:
        self._layout, self._arms, self._visits = layout, arms, visits
        self._spots = {seat: Spot(seat, area) for seat, area in layout.bets.items()}
        self._seats: dict[int, int] = {}
        """By stack; 0 for one that is on no spot."""
        self._last_of: tuple[int, int] = 0, 0
        """The number of stacks and the newest one's id: if both are the same, so are the stacks."""
        self._by_seat: dict[int, list[Stack]] = {seat: [] for seat in self._spots}
        self._on_spots: list[Stack] = []
        self._states: list[tuple[int, float | None]] = []
        self._restless: set[int] = set()
        """The seats whose spots need a look even if no stack changes."""
        self._locked_at = inf

    def lock(self, at: float) -> list[TableEvent]:
        """The first card is out."""
        self._locked_at, self._restless = at, set(self._spots)
        stakes = []
        for spot in self._spots.values():
            spot.wagers, spot.taken, spot.paid = [], [], False
            if wager := spot.wager_among(list(spot.stacks.values())):
                spot.wagers = [wager]
                stakes.append(TableEvent("stake", at, seat=spot.seat, confidence=wager.confidence, amount=wager.value))
        return stakes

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
        """Takes a player's stop. Dark fingers on a dark chip may not show as covering it."""
        if self._locked_at == inf or stop.seconds <= 0.25:
            return
        for spot in self._spots.values():
            wager = spot.wagers[0] if spot.wagers and spot.disturbed is None else None
            if wager and dist(stop.hand.tip, wager.centre) < wager.radius:
                spot.disturbed, spot.stirred = stop.start, stop.end
                self._restless.add(spot.seat)

    def step(self, chips: ChipTracker, sight: Sight) -> list[TableEvent]:
        stacks = chips.stacks
        states = list(map(_STATE, self._on_spots))
        if states != self._states:
            changes = zip(self._on_spots, states, self._states, strict=True)
            self._restless.update([self._seats[stack.id] for stack, now, before in changes if now != before])
            self._states = states
        if (last_of := (len(stacks), stacks[-1].id if stacks else 0)) != self._last_of:
            self._last_of = last_of
            self._sort(stacks)
        if not self._restless:
            return []
        events: list[TableEvent] = []
        for seat in sorted(self._restless):
            events += self._watch(self._spots[seat], chips, sight)
        return events

    def _sort(self, stacks: list[Stack]) -> None:
        self._seats = {s.id: self._seats[s.id] if s.id in self._seats else self._seat_of(s) for s in stacks}
        self._on_spots = [stack for stack in stacks if self._seats[stack.id]]
        self._states = list(map(_STATE, self._on_spots))
        by_seat: dict[int, list[Stack]] = {seat: [] for seat in self._spots}
        for stack in self._on_spots:
            by_seat[self._seats[stack.id]].append(stack)
        self._restless.update([seat for seat, here in by_seat.items() if here != self._by_seat[seat]])
        self._by_seat = by_seat

    def _seat_of(self, stack: Stack) -> int:
        seat = self._layout.nearest_bet(stack.centre)
        return seat if self._layout.bets[seat].outside(stack.centre) < 2.5 * stack.radius else 0

    def _watch(self, spot: Spot, chips: ChipTracker, sight: Sight) -> Iterable[TableEvent]:
        here, t = self._by_seat[spot.seat], sight.frame.t
        _notice(spot, here, t)
        if spot.disturbed is None:
            self._restless.remove(spot.seat)
            return ()
        if spot.stirred < t and _may_yet_show(spot, chips, sight):
            spot.stirred = t
        calm = CALM_SECONDS * (1 if len(spot.signature) != len(spot.stacks) else 2)
        if t - spot.stirred < calm and t - spot.disturbed < LONGEST_VISIT_SECONDS:
            return ()
        return self._read(spot, here, spot.disturbed, t)

    def _read(self, spot: Spot, here: list[Stack], since: float, t: float) -> Iterable[TableEvent]:
        difference = spot.read(here)
        if self._locked_at == inf:
            return ()
        if t - spot.taken_at < RESTORE_SECONDS and (rest := spot.take_back(difference)):
            restored = TableEvent("restore", spot.taken_at, seat=spot.seat)
            return [restored, *self._visits.at_wager(spot, spot.follow_wagers(rest), spot.taken_at, t)]
        if not spot.wagers:
            return self._visits.at_empty_spot(spot, difference.new, self._locked_at, since - 1, t)
        difference = spot.follow_wagers(difference)
        return self._visits.at_wager(spot, difference, since - 1 if difference.new else since - 0.2, t)


def _notice(spot: Spot, here: list[Stack], t: float) -> None:
    signature = [(stack.id, stack.changes) for stack in here]
    times = [s.disturbed for s in here if s.disturbed is not None for wager in spot.wagers if wager.id == s.id]
    if signature != spot.signature:
        times += [t, *(stack.changed for stack in here if (stack.id, stack.changes) not in spot.signature)]
        spot.signature = signature
    if times:
        spot.stirred = t
        if spot.disturbed is None:
            spot.disturbed = max(min(times), t - LONGEST_VISIT_SECONDS / 2)


def _may_yet_show(spot: Spot, chips: ChipTracker, sight: Sight) -> bool:
    """A second stack comes to light later than the first is uncovered."""
    if not spot.wagers or len(spot.signature) > len(spot.stacks):
        return False
    around = [Box.around(wager.centre, 2.2 * wager.radius) for wager in spot.wagers]
    return any(sight.hidden(box) > 0.15 or chips.unread(box) for box in around)
