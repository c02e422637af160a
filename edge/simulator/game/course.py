"""The course of one round as it is written: who is busy until when, and what has been asked for."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from edge.domains.blackjack.rules import Rules
from edge.simulator.game.acts import DEALER, SECONDS, Act, Card, Move, PlayedHand, Round, Violation
from edge.simulator.game.players import Player
from edge.simulator.game.shoe import Shoe

WITHDRAW_SECONDS = 0.3


@dataclass(frozen=True, slots=True)
class House:
    """What stays the same from round to round. No rule is left unset here."""

    rules: Rules
    players: dict[int, Player]
    """By spot."""
    peeks: bool
    pace: float
    """Multiplies the length of every act."""
    bustle: float
    """Multiplies the odds of whatever is incidental to the game, such as tips, misdeals and fidgeting."""


class Course:
    def __init__(self, house: House, shoe: Shoe, chance: Random, clock: float, wishes: Collection[str]) -> None:
        self.house, self.shoe, self.chance, self.clock = house, shoe, chance, clock
        self.wishes = set(wishes)
        """The moves and violations that are asked for and have yet to happen."""
        self.round = Round()
        self.spots: dict[int, list[PlayedHand]] = {}
        self.side_bets: dict[int, str] = {}
        self.chips_left: set[int] = set()
        """The spots whose chips the player has yet to collect."""
        self.cut_card_out = False
        self._busy: dict[int, float] = defaultdict(float)

    def do(
        self,
        kind: str,
        who: int = DEALER,
        seat: int = DEALER,
        hand: int = 0,
        card: Card | None = None,
        face_up: bool = True,
        amount: float = 0,
    ) -> Act:
        """Adds an act that the game waits for."""
        start = max(self.clock, self._busy[who], self._busy[seat])
        self.clock = start + SECONDS[kind] * self.house.pace * (0.85 + 0.3 * self.chance.random())
        if who != DEALER:
            self._busy[who] = self._busy[seat] = self.clock + WITHDRAW_SECONDS
        self.round.acts.append(act := Act(kind, start, self.clock, who, seat, hand, card, face_up, amount))
        return act

    def aside(self, kind: str, seat: int, delay: float = 0.0, card: Card | None = None, amount: float = 0) -> Act:
        """Adds an act by the player of a spot, during which the game goes on elsewhere."""
        clock = self.clock
        self.clock += delay
        act = self.do(kind, self.house.players[seat].spots[0], seat, card=card, amount=amount)
        self.clock = clock
        return act

    def to_hand(self, kind: str, hand: PlayedHand, who: int = DEALER, amount: float = 0) -> Act:
        return self.do(kind, who, hand.seat, self.place_of(hand), amount=amount)

    def place_of(self, hand: PlayedHand) -> int:
        return next(place for place, other in enumerate(self.spots[hand.seat]) if other is hand)

    def pause(self, least: float, most: float) -> None:
        self.clock += self.chance.uniform(least, most) * self.house.pace

    def wait_for_all(self) -> None:
        self.clock = max(self.clock, *self._busy.values(), 0)

    def note(self, move: str, seat: int | None = None) -> None:
        self.wishes.discard(move)
        self.round.moves.append(Move(move, seat))

    def happens(self, move: str, odds: float, seat: int | None = None) -> bool:
        """Decides whether an incidental move is made now, and notes it if so."""
        if move in self.wishes or self.chance.random() < odds * self.house.bustle:
            self.note(move, seat)
            return True
        return False

    def violate(self, rule: str, seat: int | None, start: float, end: float, detail: str) -> None:
        self.wishes.discard(rule)
        self.round.violations.append(Violation(rule, seat, start, end, detail))

    @property
    def hands(self) -> list[PlayedHand]:
        """In the order played."""
        return [hand for seat in sorted(self.spots) for hand in self.spots[seat]]

    @property
    def live_hands(self) -> list[PlayedHand]:
        return [hand for hand in self.hands if not hand.settled]
