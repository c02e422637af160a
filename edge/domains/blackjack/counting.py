"""The arithmetic of cards. Ranks are `A`, `2` to `10`, `J`, `Q` and `K`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from edge.objects.cards import UNREAD as UNREAD

Outcome = Literal["win", "lose", "push", "blackjack", "surrender"]
VALUES = {"A": 1, **{str(pips): pips for pips in range(2, 11)}, "J": 10, "Q": 10, "K": 10}


class Total(NamedTuple):
    points: int
    soft: bool
    """An ace counts as 11."""


def total(ranks: Sequence[str]) -> Total:
    hard = sum(map(VALUES.__getitem__, ranks))
    return Total(hard + 10, True) if hard <= 11 and "A" in ranks else Total(hard, False)


def is_natural(ranks: Sequence[str]) -> bool:
    return len(ranks) == 2 and total(ranks).points == 21


def may_be_pair(ranks: Sequence[str]) -> bool:
    return len(ranks) == 2 and (UNREAD in ranks or VALUES[ranks[0]] == VALUES[ranks[1]])


def strength(ranks: Sequence[str], split: bool = False, bust: int = 0) -> int:
    """The stronger hand wins. A player's `bust` is weaker than the dealer's. After a split, 21 is just 21."""
    points = total(ranks).points
    return bust if points > 21 else points + (points == 21 and len(ranks) == 2 and not split)


def outcome(ranks: Sequence[str], dealer: Sequence[str], split: bool = False) -> Outcome:
    """What the cards say of a hand that was not surrendered."""
    mine, theirs = strength(ranks, split, bust=-1), strength(dealer)
    if mine > theirs:
        return "blackjack" if mine > 21 else "win"
    return "push" if mine == theirs else "lose"


def dealer_must_draw(ranks: Sequence[str], hits_soft_17: bool | None) -> bool | None:
    """None when either is right: a soft 17 with the house rule unset."""
    points, soft = total(ranks)
    return hits_soft_17 if points == 17 and soft else points < 17


def overdrawn_at(ranks: Sequence[str], hits_soft_17: bool | None) -> int | None:
    """The number of cards on which the dealer should have stood, if more were drawn."""
    return next((n for n in range(2, len(ranks)) if dealer_must_draw(ranks[:n], hits_soft_17) is False), None)


def hi_lo(rank: str) -> int:
    """The card's part in the running count."""
    value = VALUES[rank]
    return -1 if value in (1, 10) else int(value <= 6)
