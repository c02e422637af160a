"""The referee on the simulator's rounds, told as table events."""

from random import Random
from typing import get_args

import pytest

from edge.domains.blackjack.referee import Referee
from edge.domains.blackjack.round import House
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.table_events import RESTORE_SECONDS, Kind, TableEvent
from edge.simulator.game.acts import MOVES, RULES
from edge.simulator.game.game import Game
from edge.simulator.game.players import Player
from edge.simulator.noise import Transcript, follow
from edge.simulator.scoring import score_alerts

S17 = Rules(dealer_hits_soft_17=False)
PLAYERS = [Player((1,), expert=False), Player((3, 4)), Player((5,))]


def told(games):
    transcript = Transcript()
    return [event._replace(confidence=0.99) for game in games for event in transcript.of(game)]


def judge(events, rules=S17, **house):
    return follow(Referee(House.of(rules, **house), 5), [(event.at + 0.5, event) for event in events])


def of_type(said, kind):
    return [event for event in said if event.type == kind]


def verdicts(said):
    return [event.verdict for event in of_type(said, "round")]


def table(seed=0, rules=S17):
    return Game(rules, seed, players=PLAYERS)


@pytest.mark.parametrize("move", [move for move in MOVES if move != "several_spots"])
def test_a_legal_move_is_followed_without_an_alert(move):
    game = table()
    games = [game.round(move=move) for _ in range(5)]
    said = judge(told(games))
    assert not of_type(said, "alert")
    for played, event in zip(games, of_type(said, "round"), strict=True):
        assert event.verdict == "clean"
        assert event.dealer == played.dealer_ranks
        assert [(h.seat, h.cards, h.outcome) for h in event.hands] == [
            (h.seat, h.ranks, h.outcome) for h in played.hands
        ]
        assert (event.start, event.end) == pytest.approx((played.start, played.end), abs=1)


@pytest.mark.parametrize("rule", RULES)
def test_a_violation_gives_one_alert_in_good_time(rule):
    game = table(1)
    games = [game.round(), game.round(cheat=rule), game.round()]
    said = judge(told(games))
    (alert,), (violation,) = of_type(said, "alert"), games[1].violations
    assert score_alerts([violation], said).found
    assert alert.rule == rule
    assert not alert.doubtful
    assert alert.timeline[0].rank in {hand.ranks[0] for hand in games[1].hands}
    assert alert.t < violation.end + 2 + RESTORE_SECONDS * (rule == "winner_not_paid")
    assert verdicts(said) == ["clean", "violation", "clean"]


@pytest.mark.parametrize("hole_card", [True, False])
def test_no_lost_event_accuses_anyone(hole_card):
    game = table(2, Rules(hole_card=hole_card))
    for move in ("split", "double", "surrender", "insurance", "natural", "bust", "push"):
        events = told([game.round(move=move)])
        for lost in range(len(events)):
            said = judge(events[:lost] + events[lost + 1 :])
            assert not of_type(said, "alert"), events[lost]
            assert verdicts(said) in (["clean"], ["repaired"]), events[lost]


def test_no_unsure_misreading_accuses_anyone():
    game, repaired = table(3), 0
    for _ in range(4):
        events = told([game.round()])
        for place in (place for place, event in enumerate(events) if event.kind == "card"):
            for rank in ("A", "5", "K"):
                misread = events[place]._replace(rank=rank, confidence=0.7)
                said = judge([*events[:place], misread, *events[place + 1 :]])
                assert not of_type(said, "alert"), misread
                repaired += verdicts(said) == ["repaired"]
    assert repaired > 20


@pytest.mark.parametrize("kind", ["touch", "handle", "tray"])
def test_a_touch_alerts_only_when_it_is_sure(kind):
    game = table(4).round()
    for confidence, alerts in ((0.6, 0), (0.97, 1)):
        said = judge([*told([game]), TableEvent(kind, game.start + 4, 1, 1, confidence)])
        assert len(of_type(said, "alert")) == alerts


def test_two_touches_are_two_alerts_unless_they_are_one_act():
    game = table(4).round()
    for later, alerts in ((1, 1), (4, 2)):
        touches = [TableEvent("touch", game.start + 2 + delay, 1, 1, 0.97) for delay in (0, later)]
        assert len(of_type(judge(told([game]) + touches), "alert")) == alerts


@pytest.mark.parametrize("move", ["double", "split"])
def test_a_raise_whose_second_stack_is_not_made_out_is_no_touch(move):
    game = Game(S17, 5, players=[Player((2,))]).round(move=move)
    said = judge(
        [event._replace(kind="touch", confidence=0.98) if event.kind == "add" else event for event in told([game])]
    )
    assert not of_type(said, "alert")


@pytest.mark.parametrize(("restored", "alerts"), [(True, []), (False, ["winner_not_paid"])])
def test_taking_a_winning_wager_is_no_fault_if_it_is_put_back(restored, alerts):
    rounds = (told([table(seed).round()]) for seed in range(20))
    events = next(events for events in rounds if any(event.kind == "pay" for event in events))
    pay = next(event for event in events if event.kind == "pay")
    take = pay._replace(kind="take", at=pay.at - 0.3)
    place = events.index(pay)
    acts = [take, take._replace(kind="restore"), pay] if restored else [take]
    said = judge([*events[:place], *acts, *events[place + 1 :]])
    assert [alert.rule for alert in of_type(said, "alert")] == alerts


def test_players_may_hold_their_cards_in_a_hand_held_game():
    events = told([table(6).round(cheat="card_touched")])
    assert of_type(judge(events), "alert")
    assert not of_type(judge(events, shoe_game=False), "alert")


def test_without_recovery_a_lost_card_breaks_the_parse():
    events = told([table(7).round()])
    lost = next(event for event in events if event.kind == "card" and event.seat == 3)
    events = [event for event in events if event.at != lost.at]
    assert verdicts(judge(events)) == ["repaired"]
    assert verdicts(judge(events, recover=False)) == ["unseen"]


@pytest.mark.parametrize("share", [0.15, 0.4, 0.6])
def test_a_round_that_is_partly_hidden_is_unseen_and_the_next_is_followed(share):
    game = table(8)
    games = [game.round(), game.round(cheat="loser_paid"), game.round()]
    start = games[1].start + share * (games[1].end - games[1].start)
    events = [event for event in told(games) if not start < event.at < start + 6]
    said = judge([*events, TableEvent("blind", start)])
    assert verdicts(said) == ["clean", "unseen", "clean"]
    assert not of_type(said, "alert")


def test_a_round_that_the_source_cuts_short_is_unseen():
    game = table(9).round()
    assert verdicts(judge([event for event in told([game]) if event.at < game.start + 9])) == ["unseen"]


def test_a_stray_card_between_rounds_starts_no_round_and_makes_no_bet_late():
    game = table(10).round()
    said = judge([TableEvent("card", 1.0, seat=3, confidence=0.7, slot=999, rank="4"), *told([game])])
    assert len(verdicts(said)) == 1
    assert not of_type(said, "alert")


def test_the_wrong_rule_for_a_soft_17_gives_one_notice():
    game = table(11, Rules(dealer_hits_soft_17=True))
    said = judge(told([game.round() for _ in range(400)]))
    (notice,), alerts = of_type(said, "notice"), of_type(said, "alert")
    assert notice.about == "dealer_hits_soft_17"
    assert len(alerts) > 3
    assert [alert.doubtful for alert in alerts] == [False] + [True] * (len(alerts) - 1)


def test_an_unset_rule_accepts_either_play_of_a_soft_17():
    for hits in (True, False):
        game = table(11, Rules(dealer_hits_soft_17=hits))
        assert not of_type(judge(told([game.round() for _ in range(150)]), Rules()), "alert")


def test_seats_numbered_backwards_give_one_notice_and_doubtful_alerts():
    game = table(12)
    events = told([game.round() for _ in range(4)] + [game.round(cheat="bet_capped")])
    said = judge([event._replace(seat=6 - event.seat) if event.seat else event for event in events])
    assert [notice.about for notice in of_type(said, "notice")] == ["seats"]
    assert [alert.doubtful for alert in of_type(said, "alert")] == [True]


def test_a_rule_that_fires_on_most_rounds_is_doubted_until_it_stops():
    game = table(13)
    games = [game.round(cheat="tray_touched") for _ in range(8)] + [game.round() for _ in range(12)]
    said = judge(told([*games, game.round(cheat="tray_touched")]))
    assert [notice.about for notice in of_type(said, "notice")] == ["tray_touched"]
    assert [alert.doubtful for alert in of_type(said, "alert")] == [False] * 3 + [True] * 5 + [False]
    assert of_type(said, "statistics")[-1].errors == {"tray_touched": 4}


def test_signals_in_turn_are_recorded_and_fidgets_are_not():
    game = table(14).round(move="new_dealer")
    fidget = TableEvent("hit", game.start + 1.5, 5, 5)
    (event,) = of_type(judge([*told([game]), fidget]), "round")
    made = [(act.kind, act.seat or None) for act in game.acts if act.kind in ("hit", "stand", "clear_hands")]
    assert [(move.name, move.seat) for move in event.moves if move.name in ("hit", "stand", "clear_hands")] == made


def test_statistics_tell_the_players_apart():
    players = [Player((1,), expert=False), Player((2,), counts=True), Player((3,)), Player((5,), unit=100)]
    game = Game(S17, 15, players=players)
    games = [game.round() for _ in range(200)]
    said = judge(told(games))
    report = of_type(said, "statistics")[-1]
    assert report.rounds == 200
    assert report.occupancy == 0.8
    assert report.rounds_per_hour == pytest.approx(200 * 3600 / (games[-1].end - games[0].start), rel=0.01)
    assert [seat.skill for seat in report.seats] == ["novice", "expert", "expert", "expert"]
    assert [seat.risk for seat in report.seats if seat.seat != 2] == ["low", "low", "high"]
    assert [seat.follows_count > 0.5 for seat in report.seats] == [False, True, False, False]
    assert not of_type(said, "alert")


def without(events, seat, *kinds):
    return [event for event in events if not (event.seat == seat and event.kind in kinds)]


def test_a_natural_that_is_collected_after_its_payment_was_missed_is_no_pinch():
    game = table(16).round(move="natural")
    seat = next(move.seat for move in game.moves if move.name == "natural")
    reveal = [event for event in told([game]) if event.kind == "card" and event.seat == 0][1]
    collected = TableEvent("pinch", reveal.at + 0.3, seat, seat, 0.999)
    assert not of_type(judge([*without(told([game]), seat, "pay", "pinch"), collected]), "alert")


def test_a_card_whose_lay_was_missed_still_proves_a_wrong_payment():
    game = table(17)
    for played in (game.round(cheat="loser_paid") for _ in range(8)):
        events = [event._replace(confidence=0.999) for event in told([played])]
        events.remove(next(e for e in events if e.kind == "lay" and e.seat == played.violations[0].seat))
        assert [alert.rule for alert in of_type(judge(events), "alert")] == ["loser_paid"]


def test_an_unsure_card_that_no_hand_brought_is_struck_out():
    game = table(18).round()
    (event,) = of_type(judge([*told([game]), TableEvent("card", game.start + 7.3, 0, 0, 0.5, 0, 999, "9")]), "round")
    assert event.dealer == game.dealer_ranks


def test_hands_are_not_called_surrendered_when_the_dealers_second_card_was_missed():
    game = table(20).round()
    events = told([game])
    up = next(event for event in events if event.kind == "card" and event.seat == 0)
    (event,) = of_type(judge([*without(events, 0, "card"), up]), "round")
    assert len([hand for hand in game.hands if len(hand.cards) == 2]) > 1
    assert "surrender" not in [hand.outcome for hand in event.hands]


def test_a_repeated_signal_counts_once():
    game = table(14).round()
    events = told([game])
    again = [event._replace(at=event.at + 0.1) for event in events if event.kind in ("hit", "stand")]
    assert again
    assert of_type(judge(events + again), "round")[0].moves == of_type(judge(events), "round")[0].moves


def test_no_jumble_of_events_breaks_the_referee():
    kinds = [kind for kind in get_args(Kind) if kind != "blind"] + ["card"] * 10 + ["lay"] * 4
    chance, rounds = Random(0), 0
    for _ in range(150):
        events = []
        for step in range(40):
            kind, slot = chance.choice(kinds), chance.randrange(14)
            seat = slot % 3 if kind in ("card", "down", "part", "burn", "switch", "lay", "sweep") else 1 + slot % 2
            hand, rank = chance.choice((0, 0, 1, 2)), chance.choice("A88K5?")
            events.append(TableEvent(kind, step * 0.7, 0, seat, chance.choice((0, 0.4, 0.9, 1, 1)), hand, slot, rank))
        rounds += len(verdicts(judge(events)))
    assert rounds > 100
