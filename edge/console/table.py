"""What the console knows of one table now."""

import time
from collections import Counter, deque
from typing import Annotated, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, Field

from edge.console.database import Fields
from edge.domains.blackjack.events import HandRecord, Verdict
from edge.domains.blackjack.statistics import BREAK_SECONDS
from edge.domains.desk.activities.events import ActivityEvent, AffordanceEvent, AnticipationEvent, SubActivityEvent
from edge.domains.desk.events import ObjectEvent, PlanEvent
from edge.link.events import Vitals
from edge.objects.cards.card import CardEvent
from edge.objects.chips.events import ChipsEvent

State = Literal["ok", "offline", "blind", "unseen", "unzoned"]
Errand = Literal["survey", "alerts", "evidence"]
ERRANDS: tuple[Errand, ...] = ("survey", "alerts", "evidence")
Key = TypeVar("Key")
Thing = TypeVar("Thing")
RECENT_ROUNDS = 10
LEAST_UNSEEN = 3
MAX_THINGS = 150
RECENT_DOINGS = 8
FORESEEN_S = 10
"""No event need follow an anticipation, so it is dropped at this age."""
Doing = SubActivityEvent | AffordanceEvent | ActivityEvent | AnticipationEvent
SourceTime = Annotated[float, Field(ge=0, le=1e10)]


class Move(BaseModel):
    name: str
    seat: int | None
    at: SourceTime


class Round(BaseModel):
    """What the console uses of a `round` event."""

    t: SourceTime
    start: SourceTime
    end: SourceTime
    verdict: Verdict
    dealer: list[str]
    hands: list[HandRecord]
    moves: list[Move] = []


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
        self.backdrop: Fields = {"domain": None, "size": None, "zones": [], "version": 0}
        """What its things are drawn on."""
        self.rounds: deque[Played] = deque(maxlen=RECENT_ROUNDS)
        self.counts: Counter[str] = Counter()
        """Rounds and alerts since the console started."""
        self.last_round_at: float | None = None
        self.cards: dict[int, CardEvent] = {}
        self.chips: dict[int, ChipsEvent] = {}
        self.objects: dict[str, ObjectEvent] = {}
        self.plan: PlanEvent | None = None
        self.uses: dict[str, str] = {}
        """The latest affordance of each object."""
        self.doings: deque[SubActivityEvent] = deque(maxlen=RECENT_DOINGS)
        self.outlook: dict[tuple[int | None, str], ActivityEvent | AnticipationEvent] = {}
        """By person and type."""

    @property
    def state(self) -> State:
        unseen = sum(played.verdict == "unseen" for played in self.rounds)
        if not self.online:
            return "offline"
        if self.health != "ok":
            return "blind"
        if self.backdrop["domain"] == "blackjack" and not self.backdrop["zones"]:
            return "unzoned"
        return "unseen" if unseen >= LEAST_UNSEEN and 2 * unseen > len(self.rounds) else "ok"

    @property
    def pace(self) -> float | None:
        """Rounds an hour, lately."""
        seconds = sum(played.seconds for played in self.rounds)
        return round(3600 * len(self.rounds) / seconds, 1) if seconds else None

    @property
    def seats(self) -> int:
        return sum(zone["role"] == "bet" for zone in self.backdrop["zones"])

    def summary(self) -> Fields:
        return {
            "id": self.id,
            "state": self.state,
            "health": self.health,
            "domain": self.backdrop["domain"],
            "pace": self.pace,
            "seats": self.seats,
            "playing": self.rounds[-1].seats if self.rounds else 0,
            "verdicts": [played.verdict for played in self.rounds],
            "last_round_at": self.last_round_at,
            "plan": self.plan,
            "warnings": list(self.warnings.values()),
        }

    def felt(self) -> Fields:
        """What lies on the table, in the order laid."""
        return {
            "cards": [(card.x, card.y, card.rank, card.suit, card.face_up) for card in self.cards.values()],
            "chips": [(stack.x, stack.y, stack.color) for stack in self.chips.values()],
            "objects": list(self.objects.values()),
            "uses": self.uses,
            "doings": list(self.doings),
            "outlook": list(self.outlook.values()),
        }

    def see_vitals(self, vitals: Vitals) -> None:
        self.vitals, self.health, self.vitals_at = vitals, vitals.health, time.monotonic()

    def see_backdrop(self, backdrop: Fields) -> None:
        if self.backdrop | backdrop != self.backdrop:
            self.backdrop = backdrop | {"version": time.time()}

    def see_card(self, card: CardEvent) -> None:
        _keep(self.cards, card.card, card, card.change != "removed")

    def see_chips(self, stack: ChipsEvent) -> None:
        _keep(self.chips, stack.stack, stack, stack.change != "removed")

    def see_object(self, thing: ObjectEvent) -> None:
        _keep(self.objects, thing.object, thing, thing.present)

    def see_doing(self, doing: Doing) -> None:
        self.outlook = {
            key: each for key, each in self.outlook.items() if each.type == "activity" or doing.t - each.t < FORESEEN_S
        }
        if isinstance(doing, AffordanceEvent):
            self.uses = dict([*self.uses.items(), (doing.object, doing.name)][-MAX_THINGS:])
        elif not isinstance(doing, SubActivityEvent):
            _keep(self.outlook, (doing.person, doing.type), doing, doing.name is not None)
        elif doing.name:
            self.doings.append(doing)
        if isinstance(doing, SubActivityEvent):
            foreseen = self.outlook.get((doing.person, "anticipation"))
            if foreseen and (doing.start > foreseen.t or not doing.name):
                del self.outlook[doing.person, "anticipation"]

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

    def start_afresh(self) -> None:
        """The device's analysis has, and will tell again all that it sees."""
        self.clear_felt()
        self.objects, self.plan, self.uses, self.outlook = {}, None, {}, {}
        self.doings.clear()


def _keep(things: dict[Key, Thing], key: Key, thing: Thing, present: bool) -> None:
    if not present:
        things.pop(key, None)
    elif key in things or len(things) < MAX_THINGS:
        things[key] = thing
