"""Watches for hand signals where they can mean something. They are only recorded, so they can wait to be judged."""

from collections.abc import Iterator

from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.piles import Piles
from edge.domains.blackjack.signals import Signals
from edge.domains.blackjack.table_events import DEALER, TableEvent
from edge.extraction.sight import Hand
from edge.geometry import Box
from edge.objects.actions.tracker import Match

WITHIN = 2.0
"""In sizes of the bet zone."""
GATHER_SECONDS = 0.4
"""Frames cost far less together than one by one, with a picture decoded in between."""


class Signalling:
    def __init__(self, layout: Layout, piles: Piles, signals: Signals) -> None:
        self._layout, self._piles, self._signals = layout, piles, signals
        self._frames: list[tuple[float, list[Hand], tuple[list[Box], bool] | None]] = []
        self._due = 0.0
        self._hands: set[int] = set()
        self._cards_out = False
        self.piles_changed()

    def piles_changed(self) -> None:
        """Signals count before the dealer when no cards are out, and at the spots that play has not yet passed."""
        live, layout = self._piles.live, self._layout
        if not live:
            places = [layout.cards[DEALER].box.grown(layout.cards[DEALER].size)]
        elif self._piles.in_play:
            turn = max([1] + [pile.seat for pile in live if len(pile.slots) > 2 or pile.hand])
            bets = [layout.bets[pile.seat] for pile in live if pile.seat >= turn and len(pile.slots) > 1]
            places = [Box.around(bet.centre, WITHIN * bet.size) for bet in bets]
        else:
            places = []
        self._table = places, bool(live)

    def step(self, t: float, hands: list[Hand], looked: bool) -> list[TableEvent]:
        """Which hands may be signalling is decided anew whenever the cards were `looked` at."""
        self._frames.append((t, hands.copy(), self._table if looked else None))
        if t < self._due:
            return []
        self._due = t + GATHER_SECONDS
        return list(self._judge())

    def _judge(self) -> Iterator[TableEvent]:
        frames, self._frames = self._frames, []
        for t, hands, table in frames:
            signalling = [hand for hand in hands if hand.id in self._hands] if self._hands else []
            for match in self._signals.step(t, signalling, self._cards_out):
                yield from self._told(match)
            if table:
                places, self._cards_out = table
                self._hands = {hand.id for place in places for hand in hands if place.contains(hand.centre)}

    def _told(self, match: Match) -> Iterator[TableEvent]:
        who, at = self._layout.owner(match.centre, match.entry), (match.start + match.end) / 2
        if match.name == "clear_hands":
            if who == DEALER and not self._cards_out:
                yield TableEvent("clear", at)
        elif who != DEALER:
            yield TableEvent("hit" if match.name == "hit" else "stand", at, who, self._layout.nearest_bet(match.centre))
