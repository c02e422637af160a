"""What an alert says, and to which moment it points."""

from typing import NamedTuple

from edge.domains.blackjack.audit import Fault
from edge.domains.blackjack.counting import UNREAD, is_natural, overdrawn_at, total
from edge.domains.blackjack.hand import NEVER, Hand
from edge.domains.blackjack.ledger import Ledger
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.table_events import TableEvent

SOFT_17 = "dealer_hits_soft_17"
STOOD_WITHIN_SECONDS = 1.5
FAMILY = {"bet_capped": "bet_touched", "bet_pinched": "bet_touched", "card_switched": "card_touched"}
"""The rule that is raised when the same act leaves no visible change."""
# By kind of table event or fault: the grammar's name for the violation, the alert's rule, and its sentence.
BY_PLAYERS = {
    "bet": ("LateBet", "late_bet", "Chips went onto the empty spot at seat {seat} after the first card was dealt."),
    "touch": ("BetTouched", "bet_touched", "A player touched the locked bet at seat {seat}; check its amount."),
    "cap": ("BetCapped", "bet_capped", "A player added chips to the locked bet at seat {seat}."),
    "pinch": ("BetPinched", "bet_pinched", "A player took chips from the locked bet at seat {seat}."),
    "handle": ("CardTouched", "card_touched", "A player touched the cards at seat {seat} in a shoe game."),
    "switch": ("CardSwitched", "card_switched", "A player covered a card at seat {seat}, and it is now a {rank}."),
    "tray": ("TrayTouched", "tray_touched", "The player at seat {seat} had a hand in the dealer's tray."),
}
BY_DEALER = {
    "pay_loser": ("LoserPaid", "loser_paid", "The dealer paid seat {seat}, which did not win: {cards}."),
    "take_winner": (
        "WinnerNotPaid",
        "winner_not_paid",
        "The dealer took seat {seat}'s bet, which had not lost: {cards}.",
    ),
    "left_winner": ("WinnerNotPaid", "winner_not_paid", "The dealer did not pay seat {seat}, which won: {cards}."),
    "left_loser": ("LoserNotCollected", "loser_not_collected", "The dealer left seat {seat}'s losing bet: {cards}."),
}


class Accusation(NamedTuple):
    mark: str
    rule: str
    seat: int | None
    at: float
    why: str
    house_rule: str | None = None
    """The setting without which this would be legal."""


def by_player(event: TableEvent) -> Accusation:
    mark, rule, sentence = BY_PLAYERS[event.kind]
    return Accusation(mark, rule, event.seat, event.at, sentence.format(seat=event.seat, rank=event.rank))


def settlement(fault: Fault, act: TableEvent, ledger: Ledger) -> Accusation:
    mark, rule, sentence = BY_DEALER[fault]
    cards = " and ".join(_describe(hand.ranks()) for hand in ledger.hands_of(act.seat))
    if ledger.dealer.revealed < act.at:
        cards += f" against the dealer's {_describe(ledger.dealer.ranks())}"
    at = min(act.at, passed_at(act.seat, ledger)) if act.kind == "left" else act.at
    return Accusation(mark, rule, act.seat, at, sentence.format(seat=act.seat, cards=cards))


def passed_at(seat: int, ledger: Ledger) -> float:
    """When the dealer, who settles from the highest seat down, was first seen to be past this one."""
    stood = ledger.dealer.cards[-1].at if ledger.dealer.revealed < NEVER else NEVER
    times = [act.at for act in ledger.settlements if act.seat < seat and act.kind != "left"]
    times += [hand.swept for hand in ledger.hands if hand.seat <= seat]
    return min((at for at in times if at > stood), default=NEVER)


def overdraw(dealer: Hand, rules: Rules) -> Accusation:
    ranks = dealer.ranks()
    count = overdrawn_at(ranks, rules.dealer_hits_soft_17) or 2
    why = f"The dealer drew to {_describe(ranks[:count])}, where the house rule is to stand."
    return Accusation("Overdraw", "dealer_draw", None, dealer.cards[count].at, why, _house_rule(ranks[:count]))


def stand_short(dealer: Hand, settling: float) -> Accusation:
    why = f"The dealer stood on {_describe(dealer.ranks())}, where the house rule is to draw."
    at = min(settling, dealer.cards[-1].at + STOOD_WITHIN_SECONDS)
    return Accusation("StandShort", "dealer_draw", None, at, why, _house_rule(dealer.ranks()))


def _house_rule(ranks: list[str]) -> str | None:
    return SOFT_17 if total(ranks) == (17, True) else None


def _describe(ranks: list[str]) -> str:
    if UNREAD in ranks:
        return " ".join(ranks)
    points, soft = total(ranks)
    name = "blackjack" if is_natural(ranks) else f"{'soft ' if soft else ''}{points}"
    return f"{name} ({' '.join(ranks)})"
