"""The arithmetic of cards. Ranks are `A`, `2` to `10`, `J`, `Q` and `K`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Outcome = Literal["win", "lose", "push", "blackjack", "surrender"]
UNREAD = "?"
VALUES = {"A": 1, **{str(pips): pips for pips in range(2, 11)}, "J": 10, "Q": 10, "K": 10}


class Total(NamedTuple):
    points: int
    soft: bool
    """An ace counts as 11."""


def total(ranks: Sequence[str]) -> Total:
    hard = sum(VALUES[rank] for rank in ranks)
    return Total(hard + 10, True) if hard <= 11 and "A" in ranks else Total(hard, False)


def is_natural(ranks: Sequence[str]) -> bool:
    return len(ranks) == 2 and total(ranks).points == 21


def may_be_pair(ranks: Sequence[str]) -> bool:
    return len(ranks) == 2 and (UNREAD in ranks or VALUES[ranks[0]] == VALUES[ranks[1]])


def outcome(ranks: Sequence[str], dealer: Sequence[str], split: bool = False) -> Outcome:
    """What the cards say of a hand that was not surrendered. After a split, 21 in two cards is just 21."""
    natural = is_natural(ranks) and not split
    if natural:
        return "push" if is_natural(dealer) else "blackjack"
    mine, theirs = total(ranks).points, total(dealer).points
    if mine > 21 or is_natural(dealer):
        return "lose"
    if theirs > 21 or mine > theirs:
        return "win"
    return "push" if mine == theirs else "lose"


def dealer_must_draw(ranks: Sequence[str], hits_soft_17: bool | None) -> bool | None:
    """None when either is right: a soft 17 with the house rule unset."""
    points, soft = total(ranks)
    return hits_soft_17 if points == 17 and soft else points < 17


def hi_lo(rank: str) -> int:
    """The card's part in the running count."""
    value = VALUES[rank]
    return -1 if value in (1, 10) else int(value <= 6)
