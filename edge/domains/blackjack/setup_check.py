"""Notices a table that is set up wrongly, so that it does not accuse people all night."""

from collections import defaultdict, deque

from edge.domains.blackjack.accusations import FAMILY, SOFT_17, Accusation
from edge.domains.blackjack.counting import UNREAD, total
from edge.domains.blackjack.ledger import Ledger
from edge.events import NoticeEvent

WINDOW = 12
"""Rounds."""
LEAST_FIRINGS = 4
LEAST_HOUSE_RULE_FIRINGS = 2
LEAST_BACKWARD_DEALS = 2
SEATS = "seats"
CAUSES = {
    "bet_touched": "Check that each bet zone holds its betting circle alone, clear of the players' own chips.",
    "late_bet": "Check that each bet zone holds its betting circle alone, clear of the players' own chips.",
    "card_touched": "Check the dealer zone and the cards zones. A hand-held game must have no shoe zone.",
    "tray_touched": "Check that the dealer zone is where the dealer's arms come from, and check the tray zone.",
    "settlement": "Check that each seat's bet and cards zones belong together.",
    "dealer_draw": "Check that the dealer_cards zone holds the dealer's cards and no others.",
}
TOPICS = FAMILY | dict.fromkeys(("loser_paid", "loser_not_collected", "winner_not_paid"), "settlement")
"""Rules that share a cause are counted together."""


class SetupCheck:
    """A topic is doubtful while it fires on most of the rounds in which it could."""

    def __init__(self) -> None:
        self._history: dict[str, deque[bool]] = defaultdict(lambda: deque(maxlen=WINDOW))
        self._fired: set[str] = set()
        self._noticed: set[str] = set()
        self._crossed = False

    def crossed(self, seats: list[int], now: float) -> list[NoticeEvent]:
        """For seats whose bet zone lies by another seat's cards."""
        self._crossed = bool(seats)
        why = f"Check the table's set-up: the bet and cards zones of seats {', '.join(map(str, seats))} lie apart."
        return self._notice(SEATS, why, now) if seats else []

    def weigh(self, accusation: Accusation, now: float) -> tuple[bool, list[NoticeEvent]]:
        """Whether the alert is doubtful, and the notice that says why if none has yet."""
        topic = accusation.house_rule or TOPICS.get(accusation.rule, accusation.rule)
        self._fired.add(topic)
        if accusation.seat and (self._crossed or _is_usual(list(self._history[SEATS]), LEAST_BACKWARD_DEALS)):
            return True, []
        history = [*self._history[topic], True]
        if not _is_usual(history, LEAST_HOUSE_RULE_FIRINGS if accusation.house_rule else LEAST_FIRINGS):
            return False, []
        if accusation.house_rule:
            return True, self._notice(topic, f"Check the table's set-up: the dealers do not follow {topic}.", now)
        why = f"Check the table's set-up: {topic} alerts came in {sum(history)} of the last {len(history)} rounds."
        return True, self._notice(topic, f"{why} {CAUSES[topic]}", now)

    def round_ended(self, ledger: Ledger, now: float) -> list[NoticeEvent]:
        for topic in [*CAUSES, *[SOFT_17] * _had_soft_17(ledger.dealer.ranks())]:
            self._history[topic].append(topic in self._fired)
        self._fired.clear()
        firsts = [min(hand.cards[0].at for hand in ledger.hands_of(seat)) for seat in sorted(ledger.seats)]
        if len(firsts) > 1:
            self._history[SEATS].append(firsts == sorted(firsts, reverse=True))
        if not _is_usual(list(self._history[SEATS]), LEAST_BACKWARD_DEALS):
            return []
        why = "Check the table's set-up: the seats are numbered backwards. Seat 1 is on the dealer's left, dealt first."
        return self._notice(SEATS, why, now)

    def _notice(self, about: str, why: str, now: float) -> list[NoticeEvent]:
        if about in self._noticed:
            return []
        self._noticed.add(about)
        return [NoticeEvent(t=now, about=about, why=why)]


def _is_usual(history: list[bool], least: int) -> bool:
    return sum(history) >= least and 2 * sum(history) > len(history)


def _had_soft_17(ranks: list[str]) -> bool:
    return UNREAD not in ranks and any(total(ranks[:count]) == (17, True) for count in range(2, len(ranks) + 1))
