"""The shoe, with its cut card and its running count."""

from random import Random
from typing import get_args

from edge.domains.blackjack.counting import VALUES, hi_lo
from edge.simulator.game.acts import Card, Suit

DECK = [Card(rank, suit) for rank in VALUES for suit in get_args(Suit)]
PENETRATION = 0.75
LEAST_BEHIND_CUT = 26


class Shoe:
    """Each card is picked at random when it is drawn, so a round can be taken back and played another way."""

    def __init__(self, decks: int, chance: Random) -> None:
        self._decks, self._chance = decks, chance
        self._behind_cut = max(len(DECK) * decks * (1 - PENETRATION), LEAST_BEHIND_CUT)
        self.shuffle()

    def shuffle(self) -> None:
        self._cards = DECK * self._decks
        self._drawn: list[Card] = []
        self._count = 0

    def draw(self) -> Card:
        cards = self._cards
        if not cards:
            cards += DECK
        place = int(self._chance.random() * len(cards))
        cards[place], cards[-1] = cards[-1], cards[place]
        self._drawn.append(cards[-1])
        return cards.pop()

    def take_back(self) -> None:
        """Returns every card drawn since `keep`."""
        self._cards += self._drawn
        self._drawn.clear()

    def keep(self) -> None:
        self._count += sum(hi_lo(card.rank) for card in self._drawn)
        self._drawn.clear()

    def run_down(self, cards_before_cut: int) -> None:
        """Skips ahead until the cut card is near."""
        while len(self._cards) > self._behind_cut + cards_before_cut:
            self.draw()
        self.keep()

    @property
    def past_cut(self) -> bool:
        return len(self._cards) <= self._behind_cut

    @property
    def true_count(self) -> float:
        return self._count * len(DECK) / max(len(self._cards), 1)
