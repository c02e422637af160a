"""Turns the Scene into table events."""

from collections.abc import Iterator

from edge.domains.blackjack.approaches import Approaches
from edge.domains.blackjack.arms import Arms
from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.lays import Lays
from edge.domains.blackjack.piles import Piles
from edge.domains.blackjack.reaches import Reaches
from edge.domains.blackjack.signalling import Signalling
from edge.domains.blackjack.signals import Signals
from edge.domains.blackjack.spots import Spots
from edge.domains.blackjack.table_events import DEALER, TableEvent
from edge.domains.blackjack.visits import Visits
from edge.extraction.sight import Sight
from edge.scene.scene import Scene

LOOK_EVERY_SECONDS = 0.099
"""Hands are followed in every frame; cards and chips change too slowly to need it."""
HIDDEN_SHARE, HIDDEN_SECONDS = 0.9, 5.0
RELOADED_SHARE = 0.25


class Watcher:
    def __init__(self, layout: Layout, signals: Signals) -> None:
        self.layout = layout
        self._arms = Arms(layout)
        self._lays, self._approaches = Lays(layout, self._arms), Approaches(layout)
        self._piles = Piles(layout, self._arms, self._lays)
        self.spots = Spots(layout, self._arms, Visits(self._arms, self._approaches))
        self._reaches = Reaches(layout, self._piles)
        self._signalling = Signalling(layout, self._piles, signals)
        self._next_look = self._next_cover_look = 0.0
        self._last_clear = dict.fromkeys(layout.cards, 0.0)
        self._last_card = dict.fromkeys(layout.cards, 0.0)

    def step(self, scene: Scene) -> list[TableEvent]:
        sight = scene.sight
        t = sight.frame.t
        events: list[TableEvent] = []
        for stop in self._arms.step(sight):
            if stop.who != DEALER:
                self.spots.stopped(stop)
                events += self._reaches.stopped(stop)
        if sight.changes:
            events += self._lays.step(sight.changes, self._piles.width, t)
            if not self._piles.piles:
                events += self._reloading(sight)
        if looks := t >= self._next_look:
            self._next_look = t + LOOK_EVERY_SECONDS
            self._look(scene, events)
        return events + self._signalling.step(t, sight.hands, looks)

    def _look(self, scene: Scene, events: list[TableEvent]) -> None:
        """Adds to the frame's events."""
        sight, t = scene.sight, scene.sight.frame.t
        self._approaches.step(sight)
        events += self.spots.step(scene.chips, sight)
        if (of_cards := self._piles.step(scene.cards.cards, t)) is not None:
            events += self._with_bets_left(of_cards)
            self._signalling.piles_changed()
        events += self._reaches.step(scene.chips.stacks, events, t)
        if t >= self._next_cover_look:
            events += self._cover(sight)

    def _with_bets_left(self, of_cards: list[TableEvent]) -> Iterator[TableEvent]:
        last_sweeps = {event.seat: event for event in of_cards if event.kind == "sweep" and event.seat != DEALER}
        for event in of_cards:
            yield event
            if event.kind == "card":
                self._last_card[event.seat] = event.at
            if event is last_sweeps.get(event.seat) and not self._piles.holds(event.seat):
                yield from self.spots.left(event, max(self._last_card[event.seat], self._last_card[DEALER]))

    def _reloading(self, sight: Sight) -> Iterator[TableEvent]:
        """Between rounds, much of the shoe looks different: shuffled cards have gone into it."""
        shoe = self.layout.shoe
        if shoe is None:
            return
        if any(change.box.intersection(shoe.box).area > RELOADED_SHARE * shoe.box.area for change in sight.changes):
            yield TableEvent("shuffle", sight.frame.t)

    def _cover(self, sight: Sight) -> Iterator[TableEvent]:
        """Someone or something has hidden a place where cards lie, for longer than it takes to deal there."""
        t = sight.frame.t
        self._next_cover_look = t + 1
        for seat, area in self.layout.cards.items():
            if sight.hidden(area.box) < HIDDEN_SHARE:
                self._last_clear[seat] = t
        if t - min(self._last_clear.values()) > HIDDEN_SECONDS:
            yield TableEvent("blind", t + 1)
