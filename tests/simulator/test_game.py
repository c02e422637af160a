from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

from edge.domains.blackjack.counting import dealer_must_draw
from edge.domains.blackjack.rules import Rules
from edge.simulator.game.acts import DEALER, MOVES, RULES
from edge.simulator.game.game import Game
from edge.simulator.game.players import Player

PLAYERS = [Player((1,)), Player((2,), expert=False), Player((4, 5), counts=True)]
HOUSES = [Rules(), Rules(hole_card=False, dealer_hits_soft_17=True), Rules(decks=1, continuous_shuffler=True)]


def rounds(count, rules=HOUSES[0], **options):
    game = Game(rules, 1, players=PLAYERS, **options)
    return [game.round() for _ in range(count)]


def test_a_seed_repeats_and_another_differs():
    assert Game(Rules(), 1).round() == Game(Rules(), 1).round() != Game(Rules(), 2).round()


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_is_broken_once_on_request(rule):
    game = Game(Rules(), 3, players=PLAYERS)
    for played in (game.round(cheat=rule) for _ in range(10)):
        (violation,) = played.violations
        assert violation.rule == rule
        assert played.start < violation.start <= violation.end <= played.end


@pytest.mark.parametrize("move", MOVES)
def test_a_legal_move_is_made_on_request(move):
    played = Game(Rules(), 3, players=PLAYERS, bustle=0).round(move=move)
    assert move in [made.name for made in played.moves]
    assert not played.violations


def test_what_cannot_happen_is_refused():
    with pytest.raises(ValueError, match="surrender cannot happen"):
        Game(Rules(surrender=False), 1, players=PLAYERS[:1]).round(move="surrender")
    with pytest.raises(ValueError, match="no such rule"):
        Game(Rules(), 1).round(cheat="palming")


@pytest.mark.parametrize("rules", HOUSES)
def test_acts_deal_the_labelled_cards_and_the_dealer_keeps_the_rule(rules):
    for played in rounds(500, rules):
        dealt = Counter((act.seat, act.card) for act in played.acts if act.kind in ("deal", "deal_across"))
        held = [(hand.seat, card) for hand in played.hands for card in hand.cards]
        assert dealt == Counter(held + [(DEALER, card) for card in played.dealer])
        ranks, soft_17 = played.dealer_ranks, bool(rules.dealer_hits_soft_17)
        assert all(dealer_must_draw(ranks[:count], soft_17) for count in range(2, len(ranks)))
        assert len(ranks) == 2 or not dealer_must_draw(ranks, soft_17)


def test_the_chips_that_move_are_what_the_players_win():
    signs = {"pay": 1, "pay_insurance": 1, "take": -1, "take_half": -1, "take_insurance": -1}
    for played in rounds(500):
        assert sum(signs.get(act.kind, 0) * act.amount for act in played.acts) == pytest.approx(played.won)


def test_nobody_does_two_things_at_once():
    by_actor = defaultdict(list)
    for act in (act for played in rounds(300, bustle=5) for act in played.acts):
        by_actor[act.who].append(act)
    assert all(one.end <= other.start for acts in by_actor.values() for one, other in pairwise(acts))


def test_only_the_counter_varies_the_bet():
    bets = [act for played in rounds(300) for act in played.acts if act.kind == "bet"]
    assert {act.amount for act in bets if act.seat == 1} == {10}
    assert len({act.amount for act in bets if act.seat == 4}) > 2


def test_basic_strategy_nearly_breaks_even_and_a_novice_does_not():
    """`python -m benchmarks house_edge` plays enough rounds to compare with the published figure."""

    def edge(expert):
        game = Game(Rules(surrender=False), 1, players=[Player((1, 2), expert)], bustle=0)
        return -np.mean([(played := game.round()).won / played.staked for _ in range(12_000)])

    assert abs(edge(expert=True) - 0.004) < 0.02 < edge(expert=False)
