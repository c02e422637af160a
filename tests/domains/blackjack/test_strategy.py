import csv

import pytest

from edge.domains.blackjack.counting import dealer_must_draw, hi_lo, outcome, total
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.strategy import allowed_plays, best_play

PLAYS = {"H": "hit", "S": "stand", "D": "double", "P": "split", "U": "surrender"}
UP_CARDS = [*map(str, range(2, 11)), "A"]


@pytest.mark.parametrize(
    ("ranks", "expected"), [("A 6", (17, True)), ("A 6 K", (17, False)), ("A A 9", (21, True)), ("K Q 2", (22, False))]
)
def test_an_ace_counts_eleven_while_it_can(ranks, expected):
    assert total(ranks.split()) == expected


@pytest.mark.parametrize(
    ("hand", "dealer", "split", "expected"),
    [
        ("A K", "7 7 7", False, "blackjack"),
        ("A K", "7 7 7", True, "push"),
        ("A K", "Q A", False, "push"),
        ("7 7 7", "Q A", False, "lose"),
        ("K 6 9", "K 6 9", False, "lose"),
        ("2 3", "K 6 9", False, "win"),
    ],
)
def test_outcomes(hand, dealer, split, expected):
    assert outcome(hand.split(), dealer.split(), split) == expected


def test_only_a_soft_17_depends_on_the_house():
    for rule in (True, False, None):
        assert dealer_must_draw(["A", "6"], rule) is rule
        assert dealer_must_draw(["K", "6"], rule) is True
        assert dealer_must_draw(["K", "6", "A"], rule) is False


def test_hi_lo_is_balanced():
    assert [hi_lo(rank) for rank in [*UP_CARDS, "K"]] == [1, 1, 1, 1, 1, 0, 0, 0, -1, -1, -1]


def test_house_rules_limit_the_plays():
    strict = Rules(double_on="10-11", double_after_split=False, max_hands=2, surrender=False)
    assert allowed_plays(["4", "4"], Rules()) == set(PLAYS.values())
    assert allowed_plays(["4", "4"], strict) == {"hit", "stand", "split"}
    assert allowed_plays(["5", "5"], strict, hands=2) == {"hit", "stand"}


def cards_of(row):
    if row["hand"] == "pair":
        return [row["player"]] * 2
    points = int(row["player"])
    if row["hand"] == "soft":
        return ["A", str(points - 11)]
    return {20: ["K", "Q"], 21: ["K", "9", "2"]}.get(points) or [str(low := max(2, points - 10)), str(points - low)]


def test_agrees_with_the_published_chart_for_six_decks(data):
    with (data / "strategy" / "basic_strategy.csv").open() as chart:
        rows = [row for row in csv.DictReader(chart) if row["decks"] == "6"]
    assert len(rows) == 72
    for row in rows:
        rules = Rules(dealer_hits_soft_17=row["soft17"] == "H17")
        for up in UP_CARDS:
            allowed = set(PLAYS.values()) - (set() if row["hand"] == "pair" else {"split"})
            for letter in row[up].upper():  # Each later letter is the play when the one before is not allowed.
                assert best_play(cards_of(row), up, rules, allowed) == PLAYS[letter], (row, up)
                allowed -= {PLAYS[letter]} | ({"surrender"} if letter == "P" else set())
