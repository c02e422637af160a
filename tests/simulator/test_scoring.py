import pytest

from edge.domains.blackjack.events import HandRecord, RoundEvent
from edge.events import Alert
from edge.objects.cards.card import CardEvent
from edge.scene.events import HandsEvent
from edge.simulator.game.acts import Violation
from edge.simulator.scoring import score_alerts, score_film

HANDS = [{"seat": 1, "cards": ["9", "K"], "outcome": "win"}]
TRUTH = {
    "width": 200,
    "height": 100,
    "rounds": [{"start": 5, "end": 30, "dealer": ["10", "8"], "hands": HANDS, "moves": []}],
    "violations": [],
    "hands": [{"frame": 0, "t": 0, "hands": [{"x": 0.5, "y": 0.5}], "ignore": [{"x": 0.9, "y": 0.9}]}],
}


def counts(tally):
    return len(tally.found), len(tally.missed), len(tally.false)


def alert(rule, seat=2, at=10):
    return Alert(t=at, rule=rule, seat=seat, at=at, why="")


@pytest.mark.parametrize(
    ("rule", "alerts", "expected"),
    [
        ("bet_capped", [alert("bet_touched")], (1, 0, 0)),
        ("bet_capped", [alert("bet_capped"), alert("bet_touched")], (1, 0, 1)),
        ("bet_capped", [alert("bet_capped", seat=3)], (0, 1, 1)),
        ("bet_capped", [alert("bet_capped", at=13.1)], (0, 1, 1)),
        ("bet_capped", [alert("card_touched")], (0, 1, 1)),
        ("tray_touched", [alert("card_touched")], (0, 1, 0)),
    ],
)
def test_an_alert_needs_the_rule_the_seat_and_the_time(rule, alerts, expected):
    assert counts(score_alerts([Violation(rule, 2, 10, 11, "")], alerts)) == expected


@pytest.mark.parametrize(
    ("change", "found", "right"),
    [({}, 1, 1), ({"dealer": ["J", "8"]}, 1, 0), ({"verdict": "unseen"}, 0, 0), ({"end": 36}, 0, 0)],
)
def test_a_round_is_right_only_with_every_card(change, found, right):
    hands = [HandRecord(**hand) for hand in HANDS]
    told = {"t": 30, "start": 6, "end": 30, "verdict": "clean", "dealer": ["8", "10"], "hands": hands} | change
    score = score_film(TRUTH, [RoundEvent.model_construct(**told)])
    assert (len(score["rounds"].found), len(score["honest rounds right"].found)) == (found, right)


def test_hands_and_ranks_are_counted_as_found_missed_and_false():
    places = [{"id": 1, "x": x, "y": y} for x, y in ((0.5, 0.57), (0.85, 0.9), (0.1, 0.1))]
    cards = [CardEvent.model_construct(t=9, change="placed", rank=rank) for rank in ("9", "K", "K", "?")]
    score = score_film(TRUTH, [HandsEvent(t=0, frame=0, hands=places), *cards])
    assert (counts(score["hands"]), counts(score["ranks"])) == ((1, 0, 1), (2, 2, 1))
