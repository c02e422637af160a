"""What a hand may really hold, given that any card may be unread, misread, imagined or missed.

The state of a hand is its total and, up to three, its number of cards. One pass over the cards as they were read
gives the odds of every state, however many of the readings are wrong.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from edge.domains.blackjack.counting import UNREAD, VALUES, dealer_must_draw, strength, total
from edge.geometry import Array

SHARES = {"A": 1 / 13, **{str(pips): 1 / 13 for pips in range(2, 10)}, "10": 4 / 13}
MISSED_UNAWARES = 2e-4
"""The odds, at each turn, of a card of which neither the reader nor the dealer's hand gave any sign."""
ODD_PLAY, FORBIDDEN = 0.05, 0.005


class Reading(NamedTuple):
    """One card. Both odds are against its being as read."""

    rank: str
    misread: float
    imagined: float


def _state(ranks: list[str]) -> tuple[int, bool, int]:
    points, soft = total(ranks)
    return min(points, 22), soft, min(len(ranks), 3)


def _explore() -> tuple[list[list[str]], Array]:
    """A hand for each state, and by a card's value less one, which state follows which."""
    hands: list[list[str]] = [[]]
    places, moves = {_state([]): 0}, []
    for before, ranks in enumerate(hands):  # It grows while it is walked.
        for rank in SHARES:
            after = places.setdefault(_state([*ranks, rank]), len(hands))
            if after == len(hands):
                hands.append([*ranks, rank])
            moves.append((VALUES[rank] - 1, before, after))
    follows = np.zeros((len(SHARES), len(hands), len(hands)))
    follows[tuple(np.transpose(moves))] = 1
    return hands, follows


HANDS, _FOLLOWS = _explore()


def by_state(value: Callable[[list[str]], float]) -> Array:
    return np.array([value(ranks) for ranks in HANDS], float)


DEALT = by_state(lambda ranks: len(ranks) > 1)
DEALERS = by_state(strength)
"""The strength of each state, as in PLAYERS."""
PLAYERS = {split: by_state(partial(strength, split=split, bust=-1)) for split in (False, True)}


class Play:
    """`draws` says how likely another card is in each state."""

    def __init__(self, draws: Array) -> None:
        by_value = _FOLLOWS * draws[:, None]
        self._any = np.tensordot(list(SHARES.values()), by_value, 1)
        self._missed = np.eye(len(HANDS)) + MISSED_UNAWARES * self._any
        self._by_rank = {UNREAD: self._any} | {rank: by_value[value - 1] for rank, value in VALUES.items()}

    def odds(self, cards: Iterable[Reading]) -> Array:
        """Of each state, with two cards at least."""
        odds = self._missed[0]
        for rank, misread, imagined in cards:
            odds = (odds @ self._by_rank[rank] + misread * (odds @ self._any) + imagined * odds) @ self._missed
        return np.asarray(odds * DEALT + 1e-30)


def _players_draw(ranks: list[str]) -> float:
    points, soft = total(ranks)
    return FORBIDDEN if points >= 21 else ODD_PLAY if points >= 17 and not soft else 1


PLAYER = Play(by_state(_players_draw))


class DealersPlay(NamedTuple):
    by_rule: Play
    erring: Play
    """Now and then, a card too many."""
    anyhow: Play
    short: Array
    """The states in which another card is due."""


@cache
def dealers_play(hits_soft_17: bool | None) -> DealersPlay:
    stands = DEALT * by_state(lambda ranks: dealer_must_draw(ranks, hits_soft_17) is False)
    short = DEALT * by_state(lambda ranks: dealer_must_draw(ranks, hits_soft_17) is True)
    return DealersPlay(Play(1 - stands), Play(1 - stands + FORBIDDEN * stands), Play(np.ones(len(HANDS))), short)
