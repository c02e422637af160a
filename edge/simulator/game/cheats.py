"""What players do that they should not, and the harmless things that look like it."""

from edge.domains.blackjack.counting import total
from edge.simulator.game.acts import TOUCH_SECONDS, Act, Card, PlayedHand
from edge.simulator.game.course import Course
from edge.simulator.game.shoe import DECK

TOUCHES = {
    "bet_touched": ("touch_bet", "handles the wager"),
    "bet_capped": ("cap", "adds chips to the wager"),
    "bet_pinched": ("pinch", "takes chips from the wager"),
    "card_touched": ("touch_card", "handles the cards"),
    "card_switched": ("switch", "switches a card"),
    "tray_touched": ("touch_tray", "reaches into the tray"),
}
HARMLESS = {"reach": 0.03, "fidget": 0.12, "drink": 0.02}


def late_bet(course: Course, seat: int) -> Act:
    act = course.aside("bet", seat, course.chance.uniform(0.2, 0.8), amount=course.house.players[seat].unit)
    course.violate("late_bet", seat, act.end - TOUCH_SECONDS, act.end, "bets after the first card")
    return act


def idle_moment(course: Course, dealt_only: bool = False) -> None:
    """The dealer is busy elsewhere. Cards are switched only before anyone has played on them."""
    seat = course.chance.choice(list(course.spots))
    for move, odds in HARMLESS.items():
        if course.happens(move, odds, seat):
            course.aside(move, seat, course.chance.random())
    for rule in sorted(course.wishes.intersection(TOUCHES)):
        whole = [hand for hand in course.live_hands if not hand.split and not hand.hidden]
        if whole and course.chance.random() < 0.4 and (dealt_only or rule != "card_switched"):
            _touch(course, rule, course.chance.choice(whole))


def _touch(course: Course, rule: str, hand: PlayedHand) -> None:
    kind, detail = TOUCHES[rule]
    amount = {"cap": hand.wager, "pinch": hand.wager / 2}.get(kind, 0)
    card = _switch(course, hand) if kind == "switch" else None
    act = course.aside(kind, hand.seat, course.chance.uniform(0.5, 1.0), card, amount)
    hand.wager += -amount if kind == "pinch" else amount
    course.violate(rule, hand.who if kind == "touch_tray" else hand.seat, act.end - TOUCH_SECONDS, act.end, detail)
    if kind == "touch_tray":  # only a dealer who has stopped to look away leaves room for this
        course.wait_for_all()
        course.pause(0.6, 1.0)


def _switch(course: Course, hand: PlayedHand) -> Card:
    first, last = hand.ranks
    others = [card for card in DECK if card.rank != last and total([first, card.rank]).points < 21]
    hand.cards[-1] = max(course.chance.sample(others, 4), key=lambda card: total([first, card.rank]).points)
    return hand.cards[-1]
