"""Judges a hand's visit to a betting spot: whose hand it was, and what it did."""

from collections.abc import Iterator
from math import inf
from operator import attrgetter
from typing import NamedTuple

from edge.domains.blackjack.approaches import Approaches
from edge.domains.blackjack.arms import Arms
from edge.domains.blackjack.spot import ON_TOP, Difference, Seen, Spot
from edge.domains.blackjack.table_events import DEALER, Kind, TableEvent, ramp
from edge.geometry import Point
from edge.objects.chips.settings import colors_differ

NEAR_PALMS = 2.5
"""How far from its fingers a hand can have moved chips."""


class Doer(NamedTuple):
    who: int
    at: float
    confidence: float


class Visits:
    def __init__(self, arms: Arms, approaches: Approaches) -> None:
        self._arms, self._approaches = arms, approaches

    def at_empty_spot(
        self, spot: Spot, new: list[Seen], locked_at: float, since: float, t: float
    ) -> Iterator[TableEvent]:
        wager = spot.wager_among(new)
        if wager is None:
            return
        doer = self._doer(spot, wager.centre, since, t, plain=True)
        if doer and doer.who == DEALER:
            return
        spot.wagers = [wager]
        if doer and doer.at > locked_at:
            spot.judged = doer.at
            yield TableEvent("bet", doer.at, doer.who, spot.seat, doer.confidence * wager.confidence)
        else:
            yield TableEvent("stake", t, seat=spot.seat, confidence=wager.confidence, amount=wager.value)

    def at_wager(self, spot: Spot, difference: Difference, since: float, t: float) -> Iterator[TableEvent]:
        changed = [*difference.new, *difference.gone, *(after for _, after in difference.altered)]
        if not changed:
            yield from self._touch(spot, since, t)
            return
        plain = bool(difference.new or difference.gone) or any(
            colors_differ(old.color, new.color) for old, new in difference.altered
        )
        doer = self._doer(spot, changed[0].centre, since, t, plain)
        if doer is None and not plain:
            return
        if doer and doer.who == DEALER and difference.gone:
            yield from self._touch(spot, since, doer.at - 0.5)
        who, spot.judged, sure = doer or Doer(DEALER, t - 1, 0.6)
        if who != DEALER and not difference.new and not difference.gone:
            sure *= self._dwell(changed[0].centre, since, t)
        kind = _dealers_act(spot, difference) if who == DEALER else _players_act(spot, difference)
        yield TableEvent(kind, spot.judged, who, spot.seat, sure * min(stack.confidence for stack in changed))

    def _dwell(self, place: Point, since: float, t: float) -> float:
        """A chip can look different for other reasons than a hand that only waved at it."""
        away, stop = self._arms.nearest(place, since, t, dealer=False)
        return 0.8 + 0.2 * ramp(stop.rest, 0.1, 0.25) if stop and away < NEAR_PALMS else 1.0

    def _touch(self, spot: Spot, since: float, t: float) -> Iterator[TableEvent]:
        """Nothing looks different, so only fingers that rest right on the wager count."""
        for wager in spot.wagers:
            away, stop = self._arms.nearest(wager.centre, since, t, dealer=False)
            if stop and stop.start > spot.judged and away < 1.5 and stop.seconds > 0.1:
                spot.judged = stop.at
                sure = 0.4 + 0.58 * ramp(away, 1.5, 0.85) * ramp(stop.rest, 0.15, 0.33)
                yield TableEvent("touch", stop.at, stop.who, spot.seat, sure * stop.trust)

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


def _dealers_act(spot: Spot, difference: Difference) -> Kind:
    if len(difference.new) > len(difference.gone):
        spot.paid = True
        return "pay"
    if len(difference.gone) > len(difference.new):
        spot.wagers = [wager for wager in spot.wagers if wager not in difference.gone]
        spot.taken, spot.taken_at = list(difference.gone), spot.judged
        return "take"
    spot.wagers = [wager for wager in spot.wagers if wager not in difference.gone] + difference.new
    return "count"


def _players_act(spot: Spot, difference: Difference) -> Kind:
    """Another chip on top could have been added or uncovered, so it is a cap only if the old one shows too."""
    on_top = any(spot.has_wager_within(ON_TOP, new) for new in difference.new)
    spot.wagers += difference.new
    if len(difference.new) > len(difference.gone):
        return "cap" if on_top else "add"
    return "pinch" if len(difference.gone) > len(difference.new) else "touch"
