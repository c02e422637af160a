"""One round as it is followed: the ledger, a parse for each seat, and in the end a verdict."""

import heapq
from dataclasses import dataclass
from itertools import count
from typing import Self

from edge.domains.blackjack.accusations import FAMILY, Accusation
from edge.domains.blackjack.counting import UNREAD
from edge.domains.blackjack.events import HandRecord, Move, RoundEvent, Verdict
from edge.domains.blackjack.grammar import RECOVERY, Group, shipped_grammar, under_rules
from edge.domains.blackjack.hand import NEVER
from edge.domains.blackjack.ledger import Ledger
from edge.domains.blackjack.narrator import Narrator
from edge.domains.blackjack.odds import dealers_play
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.symbol import Symbol
from edge.domains.blackjack.table_events import DEALER, RESTORE_SECONDS, TableEvent
from edge.domains.blackjack.turns import in_turn
from edge.models.grammar import Grammar
from edge.models.grammar_parser import Recovery
from edge.models.grammar_tree import Parse

HOLD_SECONDS = 1.3
"""How long after it happened an event is parsed. Slower news of earlier events has that long to overtake it."""
LEFT_HOLD_SECONDS = 3.0
"""A dealer may pick up the cards first, and the chips next."""
SHOE_TO_FELT_SECONDS = 0.6
MOST_REPAIRED_SHARE = 0.34
SAME_ACT_SECONDS = 2.5
MOVES = {"double": "double", "split": "split", "insure": "insurance", "yield": "surrender"}
ACTS = FAMILY | {"late_bet": "bet_touched"}
"""Rules that may describe one and the same act."""


@dataclass(frozen=True, slots=True)
class House:
    rules: Rules
    grammar: Grammar
    shoe_game: bool
    recovery: Recovery | None

    @classmethod
    def of(cls, rules: Rules, shoe_game: bool = True, grammar: Grammar | None = None, recover: bool = True) -> Self:
        grammar = under_rules(grammar or shipped_grammar(), rules)
        _ = grammar.tables, dealers_play(rules.dealer_hits_soft_17)  # Worked out now, so that no frame waits for them.
        return cls(rules, grammar, shoe_game, RECOVERY if recover else None)


class Round:
    def __init__(self, house: House, opened: float, unseen: bool) -> None:
        self.ledger = Ledger()
        self.opened = self.last_heard = opened
        self.unseen = unseen
        self.heard = 0
        self.moves: list[Move] = []
        self.proved: list[Accusation] = []
        self.groups = {DEALER: Group("dealer", house.grammar, house.recovery)}
        self.expects_cards: tuple[int, ...] = ()
        """The seats at which the grammar expects a card to come or to go."""
        self._house = house
        self._narrator = Narrator(self.ledger, house.rules, house.shoe_game, trusting=house.recovery is None)
        self._waiting: list[tuple[float, int, TableEvent]] = []
        self._order = count()
        self._shared: list[Symbol] = []

    @property
    def due(self) -> float:
        return self._waiting[0][0] if self._waiting else NEVER

    @property
    def swept(self) -> bool:
        return all(hand.swept < NEVER for hand in (self.ledger.dealer, *self.ledger.hands))

    @property
    def was_dealt(self) -> bool:
        ledger = self.ledger
        if len(ledger.cards) < 3 or not ledger.seats:
            return False
        played_for = bool(ledger.stakes.keys() & ledger.seats.keys() or ledger.settlements)
        return played_for or (not self.unseen and all(len(hand.cards) > 1 for hand in (ledger.dealer, *ledger.hands)))

    @property
    def ending(self) -> bool:
        """Only a missed sweep or two can be keeping the round open."""
        dealer, hands = self.ledger.dealer, self.ledger.hands
        share = sum(hand.swept < NEVER for hand in hands) / len(hands) if hands else 0
        signs = (dealer.swept < NEVER, dealer.revealed < NEVER, share >= 0.5)
        return share == 1 or sum(signs) >= 2

    def hear(self, event: TableEvent) -> None:
        self.ledger.enter(event)
        self.heard += 1
        if event.who == DEALER:
            self.last_heard = max(self.last_heard, event.at)
        if event.kind == "restore":
            self._waiting = sorted(each for each in self._waiting if not event.undoes(each[2]))
        heapq.heappush(self._waiting, (event.at + self._hold(event), next(self._order), event))

    def _hold(self, event: TableEvent) -> float:
        """A wager that has not lost may have been lifted only to be counted."""
        if event.kind == "take" and "lose" not in map(self.ledger.outcome, self.ledger.hands_of(event.seat)):
            return RESTORE_SECONDS
        return LEFT_HOLD_SECONDS if event.kind == "left" else HOLD_SECONDS

    def advance(self, now: float) -> list[Accusation]:
        """Parses what is due. Returns the violations that this proves."""
        known = len(self.proved)
        while self._waiting and self._waiting[0][0] <= now:
            for symbol in self._narrator.tell(heapq.heappop(self._waiting)[2]):
                self._read(symbol)
        return self.proved[known:]

    def close(self, now: float) -> tuple[list[Accusation], RoundEvent]:
        known = len(self.proved)
        self.advance(NEVER)
        parses = {}
        for seat, group in self.groups.items():
            parses[seat] = group.finish()
            self._judge(group)
        return self.proved[known:], self._record(parses, now)

    def _read(self, symbol: Symbol) -> None:
        groups = [self._group(symbol.seat)]
        if symbol.seat == DEALER and symbol.readings.keys() & {"up", "reveal"}:
            self._shared.append(symbol)
            groups = list(self.groups.values())
        for group in groups:
            group.read(symbol)
            self._judge(group)
        self.expects_cards = tuple(seat for seat, group in self.groups.items() if group.expects_card)

    def _group(self, seat: int) -> Group:
        if seat not in self.groups:
            self.groups[seat] = Group("seat", self._house.grammar, self._house.recovery)
            for symbol in self._shared:
                self.groups[seat].read(symbol)
        return self.groups[seat]

    def _judge(self, group: Group) -> None:
        while not self.unseen and (accusation := group.proved()):
            if not any(_same_act(accusation, earlier) for earlier in self.proved):
                self.proved.append(accusation)

    def _record(self, parses: dict[int, Parse], now: float) -> RoundEvent:
        ledger, played = self.ledger, self.ledger.hands
        hands = [HandRecord(seat=hand.seat, cards=hand.ranks(), outcome=ledger.outcome(hand)) for hand in played]
        sweeps = [hand.swept for hand in (ledger.dealer, *played) if hand.swept < NEVER]
        verdict = self._verdict(parses, hands)
        whole = [parse for parse in parses.values() if not parse.repairs and verdict in ("clean", "repaired")]
        return RoundEvent(
            t=now,
            start=max(self.opened - SHOE_TO_FELT_SECONDS, 0),
            end=min(max(sweeps) + SHOE_TO_FELT_SECONDS, now) if sweeps and self.ending else now,
            verdict=verdict,
            dealer=ledger.dealer.ranks(),
            hands=hands,
            moves=sorted([*in_turn(self.moves, ledger), *self._moves(parses)], key=lambda move: move.at),
            bets={seat: amount for seat, amount in sorted(ledger.stakes.items()) if amount and seat in ledger.seats},
            parses=[" ".join(step.terminal for step in parse.steps if step.terminal) for parse in whole],
        )

    def _verdict(self, parses: dict[int, Parse], hands: list[HandRecord]) -> Verdict:
        if self.proved:
            return "violation"
        repairs = sum(len(parse.repairs) for parse in parses.values())
        symbols = sum(len(group.symbols) for group in self.groups.values())
        if self.unseen or any(group.failed for group in self.groups.values()):
            return "unseen"
        if repairs > MOST_REPAIRED_SHARE * symbols:
            return "unseen"
        unsure = any(hand.outcome is None or UNREAD in hand.cards for hand in hands)
        doubted = any(group.doubted for group in self.groups.values())
        return "repaired" if repairs or unsure or doubted or UNREAD in self.ledger.dealer.ranks() else "clean"

    def _moves(self, parses: dict[int, Parse]) -> list[Move]:
        return [
            Move.model_validate({"name": MOVES[step.terminal], "seat": seat, "at": group.symbols[step.input - 1].at})
            for seat, group in self.groups.items()
            for step in parses[seat].steps
            if step.terminal in MOVES and step.input
        ]


def _same_act(one: Accusation, other: Accusation) -> bool:
    if one.seat != other.seat or ACTS.get(one.rule, one.rule) != ACTS.get(other.rule, other.rule):
        return False
    by_player = ACTS.get(one.rule, one.rule) in ACTS.values()
    return not by_player or abs(one.at - other.at) < SAME_ACT_SECONDS
