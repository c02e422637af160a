"""Which hand signals belong to the play. A hand that wags at any other time is only fidgeting."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from edge.domains.blackjack.events import Move
from edge.domains.blackjack.ledger import Ledger
from edge.domains.blackjack.table_events import DEALER


def in_turn(signals: Sequence[Move], ledger: Ledger) -> Iterator[Move]:
    """A signal that is repeated before the seat's next card counts once."""
    cards = sorted([(card.at, hand.seat) for hand in (ledger.dealer, *ledger.hands) for card in hand.cards])
    told = set()
    for signal in sorted(signals, key=attrgetter("at")):
        later = [seat for at, seat in cards if at > signal.at]
        decision = signal.name, signal.seat, later.count(signal.seat or DEALER)
        if signal.seat is None or (decision not in told and _fits(signal, signal.seat, later, ledger)):
            told.add(decision)
            yield signal


def _fits(signal: Move, seat: int, later: list[int], ledger: Ledger) -> bool:
    """`later` has the seat of each card that came after the signal."""
    if not later or len(ledger.dealer.ranks(signal.at)) != 1 or any(DEALER < other < seat for other in later):
        return False
    goes_on = later[0] == seat
    return goes_on if signal.name == "hit" else not goes_on or len(ledger.hands_of(seat)) > 1
