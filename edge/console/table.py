"""What the console knows of one table now."""

import time
from collections import Counter, deque
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from edge.console.database import Fields
from edge.domains.blackjack.events import HandRecord, Verdict
from edge.domains.blackjack.statistics import BREAK_SECONDS
from edge.link.events import Vitals
from edge.objects.cards.card import CardEvent
from edge.objects.chips.events import ChipsEvent

State = Literal["ok", "offline", "blind", "unseen"]
Errand = Literal["survey", "alerts", "evidence"]
ERRANDS: tuple[Errand, ...] = ("survey", "alerts", "evidence")
RECENT_ROUNDS = 10
LEAST_UNSEEN = 3
MAX_THINGS = 150
SourceTime = Annotated[float, Field(ge=0, le=1e10)]


class Round(BaseModel):
    """What the console uses of a `round` event."""

    t: SourceTime
    start: SourceTime
    end: SourceTime
    verdict: Verdict
    dealer: list[str]
    hands: list[HandRecord]


class Played(NamedTuple):
    verdict: Verdict
    end: float
    seconds: float
    """With the pause before it, unless that was a break."""
    seats: int


class Table:
    def __init__(self, device: str, caught_up: tuple[str, int] = ("", 0)) -> None:
        self.id = device
        self.caught_up = caught_up
        """The `boot` and `seq` of an alert before which the record lacks none."""
        self.errands = set(ERRANDS)
        """What is still to be asked of the device."""
        self.online = False
        self.heard_at = self.vitals_at = time.monotonic()
        self.boot = ""
        self.health = "ok"
        self.vitals: Vitals | None = None
        self.warnings: dict[str, str] = {}
        self.plan: Fields = {"domain": None, "size": None, "zones": [], "version": 0}
        self.rounds: deque[Played] = deque(maxlen=RECENT_ROUNDS)
        self.counts: Counter[str] = Counter()
        """Rounds and alerts since the console started."""
        self.last_round_at: float | None = None
        self.cards: dict[int, CardEvent] = {}
        self.chips: dict[int, ChipsEvent] = {}

    @property
    def state(self) -> State:
        unseen = sum(played.verdict == "unseen" for played in self.rounds)
        if not self.online:
            return "offline"
        if self.health != "ok":
            return "blind"
        return "unseen" if unseen >= LEAST_UNSEEN and 2 * unseen > len(self.rounds) else "ok"

    @property
    def pace(self) -> float | None:
        """Rounds an hour, lately."""
        seconds = sum(played.seconds for played in self.rounds)
        return round(3600 * len(self.rounds) / seconds, 1) if seconds else None

    @property
    def seats(self) -> int:
        return sum(zone["role"] == "bet" for zone in self.plan["zones"])

    def summary(self) -> Fields:
        return {
            "id": self.id,
            "state": self.state,
            "health": self.health,
            "domain": self.plan["domain"],
            "pace": self.pace,
            "seats": self.seats,
            "playing": self.rounds[-1].seats if self.rounds else 0,
            "verdicts": [played.verdict for played in self.rounds],
            "last_round_at": self.last_round_at,
            "warnings": list(self.warnings.values()),
        }

    def felt(self) -> Fields:
        """What lies on the table, in the order laid."""
        return {
            "cards": [(card.x, card.y, card.rank, card.suit, card.face_up) for card in self.cards.values()],
            "chips": [(stack.x, stack.y, stack.color) for stack in self.chips.values()],
        }

    def see_vitals(self, vitals: Vitals) -> None:
        self.vitals, self.health, self.vitals_at = vitals, vitals.health, time.monotonic()

    def see_plan(self, plan: Fields) -> None:
        if self.plan | plan != self.plan:
            self.plan = plan | {"version": time.time()}

    def see_card(self, card: CardEvent) -> None:
        if card.change == "removed":
            self.cards.pop(card.card, None)
        elif len(self.cards) < MAX_THINGS:
            self.cards[card.card] = card

    def see_chips(self, stack: ChipsEvent) -> None:
        if stack.change == "removed":
            self.chips.pop(stack.stack, None)
        elif len(self.chips) < MAX_THINGS:
            self.chips[stack.stack] = stack

    def see_round(self, game: Round, when: float) -> Played:
        pause = game.start - self.rounds[-1].end if self.rounds else 0
        seconds = max(game.end - game.start, 1) + (pause if 0 < pause < BREAK_SECONDS else 0)
        self.rounds.append(Played(game.verdict, game.end, seconds, len({hand.seat for hand in game.hands})))
        self.last_round_at = when
        self.cards = {key: card for key, card in self.cards.items() if card.at > game.end}
        return self.rounds[-1]

    def clear_felt(self) -> None:
        """For when removals may have gone unheard."""
        self.cards.clear()
        self.chips.clear()
