"""Blackjack, as it plugs into the Scene."""

from collections.abc import Sequence

from edge.domains.blackjack.events import HandRecord, Move, RoundEvent, SeatProfile, StatisticsEvent
from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.referee import Referee
from edge.domains.blackjack.round import House, Round
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.signals import Signals
from edge.domains.blackjack.spots import Spots
from edge.domains.blackjack.table_events import TableEvent
from edge.domains.blackjack.watcher import Watcher
from edge.events import Alert, Event, Moment, NoticeEvent
from edge.geometry import Box
from edge.models.grammar import Grammar
from edge.scene.scene import Domain, Scene
from edge.scene.zones import Zone

CATCH_UP_SECONDS = 1.5
"""Cards that are found this soon after the picture begins, or comes back, were dealt unseen."""


class Blackjack(Domain):
    """`grammar` replaces the shipped one, as after `catwalk grammar`. Every frame must be of one size."""

    def __init__(self, rules: Rules, zones: Sequence[Zone], grammar: Grammar | None = None) -> None:
        roles = [zone.role for zone in zones]
        self.heard: list[TableEvent] = []
        """The table events of the last frame."""
        self._zones = zones
        self._referee = Referee(House.of(rules, "shoe" in roles, grammar), roles.count("bet"))
        self._watcher: Watcher | None = None
        self._round: Round | None = None
        self._blind = True
        self._attention: list[Box] = []
        self._expected: tuple[int, ...] | None = None
        self._signals = Signals()
        for record in (Alert, HandRecord, Moment, Move, NoticeEvent, RoundEvent, SeatProfile, StatisticsEvent):
            record.model_rebuild()  # Left to its first use, each would hold up a frame.

    def step(self, scene: Scene, events: Sequence[Event]) -> list[Event]:
        t = scene.sight.frame.t
        told: list[Event] = []
        if self._watcher is None:
            frame = scene.sight.frame
            self._watcher = Watcher(Layout(self._zones, frame.width, frame.height), self._signals)
            told += self._referee.setup.crossed(self._watcher.layout.crossed_seats(), t)
        if self._blind:
            self._blind = False
            self._referee.hear(TableEvent("blind", t + CATCH_UP_SECONDS), t)
        self.heard = self._watcher.step(scene)
        for event in self.heard:
            told += self._referee.hear(event, t)
            if self._referee.round is not self._round:
                self._follow_round(self._watcher.spots, t)
        if t >= self._referee.due:
            told += self._referee.advance(t)
        if self._referee.round is not self._round:
            self._follow_round(self._watcher.spots, t)
        expected = self._referee.round.expects_cards if self._referee.round else ()
        if expected != self._expected:
            self._attend(expected, self._watcher.layout)
        return told

    def suspend(self, t: float) -> list[Event]:
        """What was proved while the picture was good is still reported."""
        self._blind = True
        return self._referee.flush(t) + self._referee.hear(TableEvent("blind", t), t)

    def finish(self, t: float) -> list[Event]:
        return self._referee.finish(t)

    def attention(self) -> Sequence[Box]:
        return self._attention

    def _follow_round(self, spots: Spots, now: float) -> None:
        self._round = self._referee.round
        if self._round is None:
            spots.unlock()
            return
        for stake in spots.lock(self._round.opened):
            self._referee.hear(stake, now)

    def _attend(self, expected: tuple[int, ...], layout: Layout) -> None:
        """Wagers always matter. Of the cards zones, those count where the grammar expects a card."""
        self._expected = expected
        areas = [layout.cards[seat] for seat in expected or layout.cards]
        self._attention = [area.box for area in (*areas, *layout.bets.values(), *layout.insurance)]
