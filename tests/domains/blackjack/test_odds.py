from itertools import product

import pytest

from edge.domains.blackjack.counting import strength
from edge.domains.blackjack.odds import DEALERS, SHARES, Reading, dealers_play


def test_one_pass_gives_the_odds_of_every_way_to_misread_the_cards():
    cards = [Reading("6", 0.3, 0.1), Reading("?", 0, 0.2), Reading("A", 2, 0.5)]
    ways = [
        [([rank], share * (card.misread + (card.rank == "?")) + (rank == card.rank)) for rank, share in SHARES.items()]
        + [([], card.imagined)]
        for card in cards
    ]
    expected = dict.fromkeys(range(23), 0)
    for (first, a), (second, b), (third, c) in product(*ways):
        if len(ranks := first + second + third) > 1:
            expected[strength(ranks)] += a * b * c
    odds = dealers_play(None).anyhow.odds(cards)
    assert {each: odds @ (each == DEALERS) for each in expected} == pytest.approx(expected, rel=0.01, abs=2e-3)


def test_a_dealer_who_stands_on_soft_17_busts_28_percent_of_the_time():
    finals = sum(dealers_play(False).by_rule.odds([Reading("?", 0, 0)] * count) for count in range(2, 13))
    finals *= 1 - dealers_play(False).short
    assert finals @ (DEALERS == 0) / finals.sum() == pytest.approx(0.2816, abs=1e-3)
