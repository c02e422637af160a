"""Basic strategy for a shoe of several decks, where the dealer peeks."""

from collections.abc import Sequence
from typing import Literal

from edge.domains.blackjack.counting import VALUES, may_be_pair, total
from edge.domains.blackjack.rules import Rules

Play = Literal["hit", "stand", "double", "split", "surrender"]
ACE = 11
# For a total or a pair's value: the lowest and the highest of the dealer's cards against which to make the play.
Spans = dict[int, tuple[int, int]]
SPLIT: Spans = {1: (2, ACE), 2: (2, 7), 3: (2, 7), 4: (5, 6), 6: (2, 6), 7: (2, 7), 8: (2, ACE), 9: (2, 9)}
SPLIT_WITHOUT_DOUBLING: Spans = SPLIT | {2: (4, 7), 3: (4, 7), 4: (0, 0), 6: (3, 6)}
DOUBLE_HARD: Spans = {9: (3, 6), 10: (2, 9), 11: (2, 10)}
DOUBLE_SOFT: Spans = {13: (5, 6), 14: (5, 6), 15: (4, 6), 16: (4, 6), 17: (3, 6), 18: (3, 6)}
SURRENDER: Spans = {15: (10, 10), 16: (9, ACE)}
STAND_HARD: Spans = {12: (4, 6)} | dict.fromkeys(range(13, 17), (2, 6)) | dict.fromkeys(range(17, 32), (2, ACE))
STAND_SOFT: Spans = {18: (2, 8)} | dict.fromkeys(range(19, 22), (2, ACE))
# Where the dealer hits a soft 17:
DOUBLE_HARD_H17: Spans = DOUBLE_HARD | {11: (2, ACE)}
DOUBLE_SOFT_H17: Spans = DOUBLE_SOFT | {18: (2, 6), 19: (6, 6)}
SURRENDER_H17: Spans = SURRENDER | {15: (10, ACE), 17: (ACE, ACE)}
DOUBLE_TOTALS = {"9-11": range(9, 12), "10-11": range(10, 12)}


def allowed_plays(ranks: Sequence[str], rules: Rules, hands: int = 1) -> set[Play]:
    """What the house lets a player do with these cards, when the seat holds `hands` hands."""
    plays: set[Play] = {"hit", "stand"}
    if len(ranks) != 2:
        return plays
    totals = DOUBLE_TOTALS.get(rules.double_on or "any", range(22))
    if total(ranks).points in totals and (hands == 1 or rules.double_after_split is not False):
        plays.add("double")
    if may_be_pair(ranks) and hands < (rules.max_hands or 8):
        plays.add("split")
    if hands == 1 and rules.surrender is not False:
        plays.add("surrender")
    return plays


def best_play(ranks: Sequence[str], up: str, rules: Rules, allowed: set[Play]) -> Play:
    """The play with the best expectation against the dealer's card `up`, of those `allowed`."""
    points, soft = total(ranks)
    against = ACE if up == "A" else VALUES[up]
    h17 = bool(rules.dealer_hits_soft_17)

    def within(spans: Spans, key: int) -> bool:
        low, high = spans.get(key, (0, 0))
        return low <= against <= high

    pair = VALUES[ranks[0]] if "split" in allowed else 0
    splits = SPLIT_WITHOUT_DOUBLING if rules.double_after_split is False else SPLIT
    split = within(splits, pair) and (pair, against) != (9, 7)
    surrender = "surrender" in allowed and not soft and within(SURRENDER_H17 if h17 else SURRENDER, points)
    if split and not (surrender and h17 and against == ACE):
        return "split"
    if surrender:
        return "surrender"
    doubles = (DOUBLE_SOFT_H17 if h17 else DOUBLE_SOFT) if soft else (DOUBLE_HARD_H17 if h17 else DOUBLE_HARD)
    if "double" in allowed and within(doubles, points):
        return "double"
    return "stand" if within(STAND_SOFT if soft else STAND_HARD, points) else "hit"
