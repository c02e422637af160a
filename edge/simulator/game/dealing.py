"""From the first card to the end of the dealer's draw."""

from edge.domains.blackjack.counting import VALUES, dealer_must_draw, is_natural, total
from edge.domains.blackjack.strategy import Play, allowed_plays
from edge.simulator.game import cheats, settling
from edge.simulator.game.acts import DEALER, Act, Card, PlayedHand
from edge.simulator.game.course import Course


def play(course: Course, late_seat: int | None) -> None:
    """`late_seat` is an empty spot whose player will bet after the first card."""
    _deal_twice_round(course, late_seat)
    settling.settle_side_bets(course)
    cheats.idle_moment(course, dealt_only=True)
    insured = _offer_insurance(course)
    if not _peek_finds_natural(course, insured):
        for seat in sorted(course.spots):
            _play_spot(course, seat)
            cheats.idle_moment(course)
    _play_dealer(course)
    cheats.idle_moment(course)
    settling.settle_insurance(course, insured)
    settling.settle_table(course)


def _draw(course: Course) -> Card:
    if course.shoe.past_cut and not course.cut_card_out and not course.house.rules.continuous_shuffler:
        course.cut_card_out = True
        course.do("cut_card")
        course.note("cut_card")
    return course.shoe.draw()


def _deal(course: Course, hand: PlayedHand, kind: str = "deal") -> None:
    hand.cards.append(card := _draw(course))
    course.do(kind, DEALER, hand.seat, course.place_of(hand), card, not hand.hidden)


def _deal_dealer(course: Course, face_up: bool = True) -> Act:
    course.round.dealer.append(card := _draw(course))
    return course.do("deal", card=card, face_up=face_up)


def _deal_twice_round(course: Course, late_seat: int | None) -> None:
    first, *others = course.hands
    _deal(course, first)
    course.round.start = course.round.acts[-1].start
    dealt_in = late_seat is not None and late_seat > first.seat and course.chance.random() < 0.7
    if late_seat and dealt_in:
        bet = cheats.late_bet(course, late_seat)
        course.spots[late_seat] = [PlayedHand(late_seat, bet.who, bet.amount)]
    for hand in course.hands[1:]:
        _deal(course, hand)
    _deal_dealer(course)
    _deal_second_cards(course, others)
    if late_seat and not dealt_in:
        cheats.late_bet(course, late_seat)
        course.chips_left.add(late_seat)


def _deal_second_cards(course: Course, missable: list[PlayedHand]) -> None:
    if course.happens("exposed_card", 0.005):
        card = _draw(course)
        course.do("expose", card=card)
        course.pause(0.8, 1.5)
        course.do("burn_exposed", card=card)
    missed = course.chance.choice(missable) if missable else None
    if missed and not course.happens("late_card", 0.005, missed.seat):
        missed = None
    for hand in course.hands:
        if hand is not missed:
            _deal(course, hand)
    if course.house.rules.hole_card:
        _deal_dealer(course, face_up=False)
    if missed:
        course.pause(0.8, 2.0)
        _deal(course, missed)


def _offer_insurance(course: Course) -> list[PlayedHand]:
    if course.round.dealer[0].rank != "A" or not course.house.rules.insurance:
        return []
    course.pause(0.5, 1.0)
    asked = not course.wishes.isdisjoint(("insurance", "even_money"))
    insured = []
    for hand in course.hands:
        if not asked and not course.house.players[hand.seat].insures(course.shoe.true_count, course.chance):
            continue
        if is_natural(hand.ranks):
            course.note("even_money", hand.seat)
            settling.settle_early(course, hand, 1)
        else:
            course.note("insurance", hand.seat)
            course.aside("insure", hand.seat, course.chance.random(), amount=hand.wager / 2)
            insured.append(PlayedHand(hand.seat, hand.who, hand.wager / 2))
    course.wait_for_all()
    return insured


def _dealer_may_have_natural(course: Course) -> bool:
    return VALUES[course.round.dealer[0].rank] in (1, 10)


def _peek_finds_natural(course: Course, insured: list[PlayedHand]) -> bool:
    if not course.house.peeks or not _dealer_may_have_natural(course):
        return False
    course.do("peek")
    if is_natural(course.round.dealer_ranks):
        return True
    settling.settle_insurance(course, insured)
    return False


def _play_spot(course: Course, seat: int) -> None:
    hands = course.spots[seat]
    if hands[0].settled:
        return
    if is_natural(hands[0].ranks):
        course.note("natural", seat)
        if course.house.peeks or not _dealer_may_have_natural(course):
            settling.settle_early(course, hands[0], settling.NATURAL_PAYS)
        return
    for hand in hands:  # grows while it is walked, as hands are split
        _play_hand(course, hand)
        if total(hand.ranks).points > 21 and not hand.hidden:
            course.note("bust", seat)
            settling.settle_early(course, hand, -1)


def _play_hand(course: Course, hand: PlayedHand) -> None:
    while True:
        if len(hand.cards) == 1:
            _deal(course, hand)
        if total(hand.ranks).points >= 21 or (hand.split and hand.cards[0].rank == "A"):
            return
        choice = _decide(course, hand)
        course.pause(0.1, 0.7)
        course.to_hand(choice, hand, hand.who, hand.wager if choice in ("double", "split") else 0)
        if choice == "hit":
            _deal(course, hand)
        elif choice == "split":
            _split(course, hand)
        else:
            _finish(course, hand, choice)
            return


def _decide(course: Course, hand: PlayedHand) -> Play:
    rules, ranks = course.house.rules, hand.ranks
    allowed = allowed_plays(ranks, rules, len(course.spots[hand.seat]))
    if "split" in allowed and "resplit" in course.wishes:
        return "split"
    return course.house.players[hand.seat].play(ranks, course.round.dealer[0].rank, rules, allowed, course.chance)


def _split(course: Course, hand: PlayedHand) -> None:
    course.note("resplit" if hand.split else "split", hand.seat)
    course.to_hand("part", hand)
    hand.split = True
    other = PlayedHand(hand.seat, hand.who, hand.wager, [hand.cards.pop()], split=True)
    course.spots[hand.seat].insert(course.place_of(hand) + 1, other)


def _finish(course: Course, hand: PlayedHand, choice: Play) -> None:
    if choice == "surrender":
        course.note("surrender", hand.seat)
        hand.outcome = "surrender"
        settling.settle_early(course, hand, -0.5)
    elif choice == "double":
        course.note("double", hand.seat)
        if course.happens("double_for_less", 0.1, hand.seat):
            course.round.acts[-1] = course.round.acts[-1]._replace(amount=hand.wager / 2)
        hand.wager += course.round.acts[-1].amount
        cannot_bust = total(hand.ranks).points <= 11
        hand.hidden = cannot_bust and course.happens("double_face_down", 0.15, hand.seat)
        _deal(course, hand, "deal_across" if course.chance.random() < 0.8 else "deal")


def _play_dealer(course: Course) -> None:
    game, rules = course.round, course.house.rules
    course.pause(0.1, 0.5)
    last = course.do("turn", card=game.dealer[1]) if rules.hole_card else _deal_dealer(course)
    if is_natural(game.dealer_ranks):
        course.note("dealer_blackjack")
    elif any(hand.split or not is_natural(hand.ranks) for hand in course.live_hands):
        _draw_out(course, last)
    course.pause(0.4, 1.0)


def _draw_out(course: Course, last: Act) -> None:
    game, errs = course.round, "dealer_draw" in course.wishes
    stands_short = errs and course.chance.random() < 0.5
    while dealer_must_draw(game.dealer_ranks, course.house.rules.dealer_hits_soft_17):
        if stands_short and (points := total(game.dealer_ranks).points) in (14, 15, 16):
            course.violate("dealer_draw", None, last.end, last.end + 2, f"stands on {points}")
            return
        course.pause(0.1, 0.4)
        last = _deal_dealer(course)
    points, soft = total(game.dealer_ranks)
    if errs and not stands_short and points in (17, 18) and (points, soft) != (17, True):
        last = _deal_dealer(course)
        course.violate("dealer_draw", None, last.start, last.end, f"draws on {points}")
        while dealer_must_draw(game.dealer_ranks, course.house.rules.dealer_hits_soft_17):
            _deal_dealer(course)
