"""Paying, taking and clearing, rightly or wrongly."""

import math

from edge.domains.blackjack.counting import is_natural, outcome
from edge.simulator.game.acts import DEALER, TOUCH_SECONDS, Act, PlayedHand
from edge.simulator.game.course import Course

NATURAL_PAYS = 1.5
ODDS = {"blackjack": NATURAL_PAYS, "win": 1.0, "push": 0.0, "lose": -1.0}
SIDE_BET_ODDS = 10
UNTIL_THE_END = math.inf


def settle_early(course: Course, hand: PlayedHand, odds: float) -> None:
    """A natural, a bust or a surrender: the hand is settled and cleared in mid-round."""
    course.pause(0.3, 0.8)
    _settle(course, hand, odds)
    course.to_hand("sweep", hand)
    course.do("discard")
    done = not hand.split and course.side_bets.get(hand.seat) != "dealer_bet"
    if done and hand.seat in course.chips_left and course.chance.random() < 0.7:
        course.chips_left.remove(hand.seat)
        course.aside("collect", hand.seat, course.chance.random())


def settle_insurance(course: Course, insured: list[PlayedHand]) -> None:
    """Empties `insured`, whose wagers are the insurance bets."""
    wins = is_natural(course.round.dealer_ranks)
    while insured:
        bet = insured.pop()
        course.do("pay_insurance" if wins else "take_insurance", seat=bet.seat, amount=bet.wager * (1 + wins))
        course.round.won += bet.wager * (2 if wins else -1)
        if wins:
            course.aside("collect_insurance", bet.seat, 0.4)


def settle_side_bets(course: Course) -> None:
    """A side bet wins on a pair, and is settled before anyone plays."""
    for seat in sorted(course.side_bets, reverse=True):
        if course.side_bets[seat] == "side_bet":
            first, second = course.spots[seat][0].ranks
            course.do("pay_side" if first == second else "take_side", seat=seat, amount=SIDE_BET_ODDS)


def settle_table(course: Course) -> None:
    """From the dealer's right; then every card goes to the rack."""
    game, live = course.round, course.live_hands
    for hand in course.hands:
        hand.outcome = hand.outcome or outcome(hand.ranks, game.dealer_ranks, hand.split)
    for hand in reversed(live):
        if hand.hidden:
            course.do("turn", DEALER, hand.seat, course.place_of(hand), hand.cards[-1])
        if hand.split or not _err(course, hand):
            _settle(course, hand, ODDS[str(hand.outcome)])
    _settle_dealer_bets(course)
    course.pause(0.2, 0.8)
    for hand in reversed(live):
        course.to_hand("sweep", hand)
    course.do("sweep")
    game.end = course.do("discard").end
    game.violations = [v._replace(end=game.end) if v.end == UNTIL_THE_END else v for v in game.violations]


def _settle(course: Course, hand: PlayedHand, odds: float) -> Act:
    hand.settled = True
    course.round.won += hand.wager * odds
    if odds > -1:
        course.chips_left.add(hand.seat)
    if odds > 0:
        return _pay(course, hand, hand.wager * odds)
    if odds == 0:
        course.note("push", hand.seat)
    return course.to_hand({0: "knock", -0.5: "take_half", -1: "take"}[odds], hand, amount=-odds * hand.wager)


def _pay(course: Course, hand: PlayedHand, amount: float) -> Act:
    if course.happens("count_bet", 0.03, hand.seat):
        course.to_hand("count", hand)
    if course.happens("correct_payout", 0.01, hand.seat):
        amount /= 2
        course.to_hand("pay", hand, amount=amount)
        course.pause(0.5, 1.2)
    return course.to_hand("pay", hand, amount=amount)


def _settle_dealer_bets(course: Course) -> None:
    """A bet for the dealer goes to the tray if it loses and to the tip box if not, so it is always taken."""
    for seat, kind in course.side_bets.items():
        if kind == "dealer_bet":
            if course.spots[seat][0].outcome in ("win", "blackjack"):
                course.do("pay_side", seat=seat, amount=1)
            course.do("take_side", seat=seat)


def _err(course: Course, hand: PlayedHand) -> bool:
    """Settles the hand wrongly if that was asked for and can be done with it."""
    if not course.wishes or course.chance.random() < 0.5:
        return False
    if "loser_paid" in course.wishes and hand.outcome in ("lose", "push"):
        _settle_wrongly(course, hand, 1, "loser_paid", f"a hand is paid on a {hand.outcome}")
    elif "loser_not_collected" in course.wishes and hand.outcome == "lose":
        _pass_over(course, hand, "loser_not_collected")
    elif "winner_not_paid" in course.wishes and hand.outcome == "win":
        if course.chance.random() < 0.5:
            _pass_over(course, hand, "winner_not_paid")
        else:
            _settle_wrongly(course, hand, -1, "winner_not_paid", "a winning bet is taken")
    return hand.settled


def _settle_wrongly(course: Course, hand: PlayedHand, odds: float, rule: str, detail: str) -> None:
    first = len(course.round.acts)
    last = _settle(course, hand, odds)
    course.violate(rule, hand.seat, course.round.acts[first].end - TOUCH_SECONDS, last.end, detail)


def _pass_over(course: Course, hand: PlayedHand, rule: str) -> None:
    hand.settled = True
    course.chips_left.add(hand.seat)
    course.violate(rule, hand.seat, course.to_hand("pass", hand).start, UNTIL_THE_END, "the dealer passes the bet over")
