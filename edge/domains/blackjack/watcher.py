"""Turns the Scene into table events."""

from collections.abc import Iterator

from edge.domains.blackjack.approaches import Approaches
from edge.domains.blackjack.arms import Arms
from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.lays import Lays
from edge.domains.blackjack.piles import Piles
from edge.domains.blackjack.reaches import Reaches
from edge.domains.blackjack.signals import Signals
from edge.domains.blackjack.spots import Spots
from edge.domains.blackjack.table_events import DEALER, TableEvent
from edge.extraction.sight import Hand, Sight
from edge.geometry import Box
from edge.objects.actions.tracker import Match
from edge.scene.scene import Scene

LOOK_EVERY_SECONDS = 0.099
"""Hands are followed in every frame; cards and chips change too slowly to need it."""
HIDDEN_SHARE, HIDDEN_SECONDS = 0.9, 5.0
RELOADED_SHARE = 0.25
SIGNAL_WITHIN = 2.0
"""In sizes of the bet zone."""


class Watcher:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._arms = Arms(layout)
        self._lays, self._approaches = Lays(layout, self._arms), Approaches(layout)
        self._piles = Piles(layout, self._arms, self._lays)
        self.spots = Spots(layout, self._arms, self._approaches)
        self._reaches = Reaches(layout)
        self._signals = Signals()
        self._signalling: set[int] = set()
        self._next_look = self._next_cover_look = 0.0
        self._last_clear = dict.fromkeys(layout.cards, 0.0)
        self._last_card = dict.fromkeys(layout.cards, 0.0)

    def step(self, scene: Scene) -> list[TableEvent]:
        sight, t = scene.sight, scene.sight.frame.t
        events: list[TableEvent] = []
        for stop in self._arms.step(sight):
            self.spots.stopped(stop)
            events += self._reaches.stopped(stop, self._piles)
        for match in self._signals.step(t, [hand for hand in sight.hands if hand.id in self._signalling]):
            events += self._signal(match)
        if sight.changes:
            events += self._lays.step(sight.changes, self._piles.width, t)
            events += self._reloading(sight)
        if t >= self._next_look:
            self._next_look = t + LOOK_EVERY_SECONDS
            self._approaches.step(sight)
            events += self.spots.step(scene.chips, sight)
            events += self._cards(scene, t)
            events += self._reaches.insurance(scene.chips.stacks, offered=self._piles.in_play)
            events += self._cover(sight)
            self._signalling = self._who_may_signal(sight.hands)
            events += list(self._reaches.step(events, t))
        return events

    def _cards(self, scene: Scene, t: float) -> Iterator[TableEvent]:
        for event in self._piles.step(scene.cards.cards, t):
            yield event
            if event.kind == "card":
                self._last_card[event.seat] = event.at
            if event.kind == "sweep" and event.seat != DEALER and not self._piles.holds(event.seat):
                yield from self.spots.left(event, max(self._last_card[event.seat], self._last_card[DEALER]))

    def _where_signals_count(self) -> list[Box]:
        """Before the dealer when no cards are out, and at the spots while their hands are being played."""
        live, layout = self._piles.live, self.layout
        if not live:
            return [layout.cards[DEALER].box.grown(layout.cards[DEALER].size)]
        if not self._piles.in_play:
            return []
        bets = [layout.bets[pile.seat] for pile in live if pile.seat != DEALER and len(pile.slots) > 1]
        return [Box.around(bet.centre, SIGNAL_WITHIN * bet.size) for bet in bets]

    def _who_may_signal(self, hands: list[Hand]) -> set[int]:
        places = self._where_signals_count()
        return {hand.id for box in places for hand in hands if box.contains(hand.centre)}

    def _signal(self, match: Match) -> Iterator[TableEvent]:
        who, at = self.layout.owner(match.centre, match.entry), (match.start + match.end) / 2
        if match.name == "clear_hands":
            if who == DEALER and not self._piles.live:
                yield TableEvent("clear", at)
        elif who != DEALER:
            yield TableEvent("hit" if match.name == "hit" else "stand", at, who, self.layout.nearest_bet(match.centre))

    def _reloading(self, sight: Sight) -> Iterator[TableEvent]:
        """Between rounds, much of the shoe looks different: shuffled cards have gone into it."""
        shoe = self.layout.shoe
        if shoe is None or self._piles.piles:
            return
        if any(change.box.intersection(shoe.box).area > RELOADED_SHARE * shoe.box.area for change in sight.changes):
            yield TableEvent("shuffle", sight.frame.t)

    def _cover(self, sight: Sight) -> Iterator[TableEvent]:
        """Someone or something has hidden a place where cards lie, for longer than it takes to deal there."""
        t = sight.frame.t
        if t < self._next_cover_look:
            return
        self._next_cover_look = t + 1
        for seat, area in self.layout.cards.items():
            if sight.hidden(area.box) < HIDDEN_SHARE:
                self._last_clear[seat] = t
        if t - min(self._last_clear.values()) > HIDDEN_SECONDS:
            yield TableEvent("blind", t + 1)
