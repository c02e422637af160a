"""From table events to rounds, alerts, notices and statistics."""

from collections import deque

from edge.domains.blackjack import accusations
from edge.domains.blackjack.accusations import Accusation
from edge.domains.blackjack.events import Move
from edge.domains.blackjack.grammar import Group
from edge.domains.blackjack.hand import NEVER
from edge.domains.blackjack.ledger import Ledger
from edge.domains.blackjack.round import HOLD_SECONDS, SAME_ACT_SECONDS, House, Round
from edge.domains.blackjack.setup_check import SetupCheck
from edge.domains.blackjack.statistics import Statistics
from edge.domains.blackjack.symbol import Symbol
from edge.domains.blackjack.table_events import DEALER, TableEvent, doubt
from edge.events import Alert, Event

QUIET_SECONDS = 5.0
"""With no move by the dealer for this long, a round that is all but swept is over, and a lone card began none."""
UNSWEPT_SECONDS = 30.0
LONGEST_PAUSE_SECONDS = 600.0
LAY_BEFORE_SECONDS = 3.0
GATHERING_SECONDS = 1.5
"""After a sweep at the end of a round, a new card is only one of those in the dealer's hand."""
MOST_EVENTS = 1000
MOST_MOVES = 64
STATISTICS_EVERY_ROUNDS = 10


class Referee:
    def __init__(self, house: House, seats: int) -> None:
        self.round: Round | None = None
        self.setup = SetupCheck()
        self._house = house
        self._statistics = Statistics(house.rules, seats)
        self._between: deque[TableEvent] = deque(maxlen=8)
        """What was heard since the last round, in case it belongs to the next."""
        self._clearings: deque[Move] = deque(maxlen=4)
        self._blind_until = self._gathering_until = self._tray_touched = -NEVER
        self.due = NEVER
        """Before then, `advance` has nothing to do."""

    def hear(self, event: TableEvent, now: float) -> list[Event]:
        told: list[Event] = []
        match event.kind:
            case "tray":
                told = self._reach(event, now)
            case "blind":
                self._blind(event.at)
            case "shuffle":
                self._statistics.shuffled()
            case "clear":
                self._clearings.append(Move(name="clear_hands", seat=None, at=event.at))
            case "hit" | "stand":
                if self.round and event.seat in self.round.ledger.seats and len(self.round.moves) < MOST_MOVES:
                    self.round.moves.append(Move(name=event.kind, seat=event.seat, at=event.at))
            case _:
                told = self._play(event, now)
        return told

    def advance(self, now: float) -> list[Event]:
        if now < self.due or self.round is None:
            return []
        told = self._alerts(self.round.advance(now), self.round, now)
        over = self._over_at(self.round)
        if now >= over and self.round.ending:
            told += self._alerts(self.round.advance(NEVER), self.round, now)
        if now >= over and not told:  # An alert and the round's record are too much for one frame.
            return self._close(now)
        self.due = min(self.round.due, over)
        return told

    def flush(self, now: float) -> list[Event]:
        """No more will be seen for now. A round that has been swept is over; any other stays open."""
        return self._close(now) if self.round and self.round.swept else self.advance(now)

    def finish(self, now: float) -> list[Event]:
        told = self.flush(now) + self._close(now)
        return [*told, self._statistics.report(now)] if self._statistics.rounds % STATISTICS_EVERY_ROUNDS else told

    def _blind(self, at: float) -> None:
        self._blind_until = max(self._blind_until, at)
        if self.round and not self.round.swept:
            self.round.unseen = True

    def _play(self, event: TableEvent, now: float) -> list[Event]:
        told: list[Event] = []
        new_card = event.kind in ("card", "down") and not (self.round and event.slot in self.round.ledger.cards)
        if new_card and event.at < self._gathering_until:
            return []
        if event.kind == "sweep" and self.round and self._is_gathering(self.round.ledger, event):
            self._gathering_until = event.at + GATHERING_SECONDS * (event.confidence > 0.85)
        if new_card and self.round and self._begins_the_next(self.round, event):
            told = self._close(now)
        if new_card and not self.round:
            self._open(event)
        if self.round:
            self.round.hear(event)
            self.due = min(self.round.due, self._over_at(self.round) if event.kind == "sweep" else self.due)
        self._between.append(event)
        return told

    def _is_gathering(self, ledger: Ledger, sweep: TableEvent) -> bool:
        """The dealer's own cards do not go first while another is due."""
        drawing = sweep.seat == DEALER and ledger.is_dealer_short(self._house.rules.dealer_hits_soft_17)
        return sweep.at > ledger.dealer.revealed and not drawing

    def _begins_the_next(self, game: Round, card: TableEvent) -> bool:
        if card.seat == DEALER or not game.ending:
            return game.swept
        gathered = game.opened < self._gathering_until < card.at - GATHERING_SECONDS
        return gathered or game.ledger.dealer.swept < NEVER or all(hand.swept < NEVER for hand in game.ledger.hands)

    def _open(self, card: TableEvent) -> None:
        self.round = Round(self._house, card.at, unseen=card.at <= self._blind_until)
        for event in self._between:
            if event.at > card.at - (LAY_BEFORE_SECONDS if event.kind == "lay" else 1):
                self.round.hear(event)

    def _over_at(self, game: Round) -> float:
        if game.heard > MOST_EVENTS:
            return -NEVER
        if game.swept:
            return game.last_heard + HOLD_SECONDS
        if len(game.ledger.cards) < 2 or (game.ending and game.ledger.dealer.swept < NEVER):
            return game.last_heard + QUIET_SECONDS
        return game.last_heard + (UNSWEPT_SECONDS if game.ending else LONGEST_PAUSE_SECONDS)

    def _close(self, now: float) -> list[Event]:
        """Cards that came to no deal, such as a burnt card or a spread deck, make no round."""
        game, self.round, self.due = self.round, None, NEVER
        if game is None or not game.was_dealt:
            return []
        game.unseen |= not game.ending
        game.moves += self._clearings
        self._clearings.clear()
        proved, record = game.close(now)
        told = [*self._alerts(proved, game, now), record]
        if record.verdict != "unseen":
            told += self.setup.round_ended(game.ledger, now)
        self._statistics.add(record)
        return told if self._statistics.rounds % STATISTICS_EVERY_ROUNDS else [*told, self._statistics.report(now)]

    def _reach(self, event: TableEvent, now: float) -> list[Event]:
        group = Group("tray", self._house.grammar, self._house.recovery)
        group.read(Symbol(event.seat, {"reach": 1}, doubt(event.confidence), event.at, accusations.by_player(event)))
        accusation = group.proved()
        if accusation is None:
            return []
        again, self._tray_touched = event.at < self._tray_touched + SAME_ACT_SECONDS, event.at
        if self.round:
            self.round.proved.append(accusation)
        return [] if again else self._alerts([accusation], self.round, now)

    def _alerts(self, proved: list[Accusation], game: Round | None, now: float) -> list[Event]:
        told: list[Event] = []
        for act in proved:
            doubtful, notices = self.setup.weigh(act, now)
            if not doubtful:
                self._statistics.errors[act.rule] += 1
            timeline = game.ledger.timeline() if game else []
            alert = Alert(
                t=now, rule=act.rule, seat=act.seat, at=act.at, why=act.why, doubtful=doubtful, timeline=timeline
            )
            told += [*notices, alert]
        return told
