"""The game's acts as table events, as watchers who sometimes err would tell them."""

import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from itertools import count
from random import Random

from edge.domains.blackjack.counting import UNREAD, VALUES
from edge.domains.blackjack.referee import Referee
from edge.domains.blackjack.table_events import DEALER, Kind, TableEvent
from edge.events import Event
from edge.simulator.game.acts import TOUCH_SECONDS, Act, Round

Told = tuple[float, TableEvent]
"""An event with the time at which it is told."""

KINDS: dict[str, Kind] = {
    **dict.fromkeys(("take_half", "count", "pay_side", "take_side"), "count"),
    "pay_insurance": "insure",
    **dict.fromkeys(("double", "split", "side_bet"), "add"),
    **dict.fromkeys(("pinch", "collect"), "pinch"),
    **dict.fromkeys(("touch_bet", "collect_winnings"), "touch"),
    "pay": "pay",
    "take": "take",
    "bet": "bet",
    "cap": "cap",
    "insure": "insure",
    "hit": "hit",
    "stand": "stand",
    "touch_card": "handle",
    "touch_tray": "tray",
    "clear_hands": "clear",
    "load": "shuffle",
}
BY_DEALER: tuple[Kind, ...] = ("lay", "card", "down", "part", "sweep", "pay", "take", "count", "stake", "left", "clear")
BY_PLAYERS: tuple[Kind, ...] = (
    "bet",
    "add",
    "touch",
    "cap",
    "pinch",
    "insure",
    "handle",
    "switch",
    "tray",
    "hit",
    "stand",
)
SOURCES: dict[Kind, str] = {
    "card": "card reader",
    **dict.fromkeys(("lay", "down", "part", "sweep"), "dealer at the cards"),
    **dict.fromkeys(("pay", "take", "left"), "dealer at the chips"),
    **dict.fromkeys(("bet", "add", "touch", "cap", "pinch", "handle", "switch", "tray"), "players"),
}
"""Kinds whose confidences are measured together. The other kinds accuse nobody, and borrow the players'."""
RANKS = list(VALUES)
CONFIDENCES = "confidences.json"
DELAY_SECONDS = (0.2, 0.9)
TICK_SECONDS = 0.25


def measured_confidences() -> dict[str, dict[str, list[float]]]:
    """By source, evenly spaced quantiles of the confidences of `true` and `false` events on video."""
    return dict(json.loads((files(__package__) / CONFIDENCES).read_text())["sources"])


class Transcript:
    """Tells rounds without error. Card slots go on from round to round."""

    def __init__(self) -> None:
        self.slots = count(1)
        self._hands: dict[int, list[tuple[int, list[int]]]] = {}
        """By seat, in the order played: each hand's key and its cards' slots."""
        self._stacks: dict[int, int] = {}

    def of(self, game: Round) -> list[TableEvent]:
        self._hands, self._stacks = {}, {}
        events: list[TableEvent] = []
        for act in game.acts:
            events += self._tell(act)
            if act.start == game.start and act.kind == "deal":
                events += self._stakes(game, act.end)
        return events

    def _stakes(self, game: Round, at: float) -> Iterator[TableEvent]:
        late = {violation.seat for violation in game.violations if violation.rule == "late_bet"}
        bets = {act.seat: act.amount for act in game.acts if act.kind == "bet"}
        for seat, wager in {hand.seat: hand.wager for hand in game.hands if hand.seat not in late}.items():
            yield TableEvent("stake", at, seat=seat, amount=bets.get(seat, wager))

    def _tell(self, act: Act) -> Iterator[TableEvent]:
        if act.kind in ("deal", "deal_across", "turn", "part", "switch", "sweep"):
            yield from self._cards(act)
        elif act.kind in KINDS:
            at = act.end - (0 if act.who == DEALER else TOUCH_SECONDS / 2)
            yield TableEvent(KINDS[act.kind], at, act.who, act.who if act.kind == "touch_tray" else act.seat)
        if self._hands and act.kind in ("split", "take", "pay"):
            change = {"split": 1, "take": -1, "pay": -99}[act.kind]
            self._stacks[act.seat] = self._stacks.get(act.seat, 1) + change

    def _cards(self, act: Act) -> Iterator[TableEvent]:
        hands = self._hands.setdefault(act.seat, [(0, [])])
        key, slots = hands[act.hand]
        event = TableEvent("lay", act.end, act.who, act.seat, hand=key)
        if act.kind == "sweep":
            slots.clear()
            yield event._replace(kind="sweep")
            if act.seat != DEALER and self._stacks.get(act.seat, 1) > 0 and not any(cards for _, cards in hands):
                yield event._replace(kind="left")
            return
        if act.kind != "switch":
            yield event
        if act.kind == "part":
            hands.insert(act.hand + 1, (len(hands), [slots.pop()]))
            yield event._replace(kind="part", hand=len(hands) - 1, slot=hands[act.hand + 1][1][0])
            return
        if act.kind in ("deal", "deal_across"):
            slots.append(next(self.slots))
        kind: Kind = "switch" if act.kind == "switch" else "card" if act.face_up else "down"
        yield event._replace(kind=kind, slot=slots[-1], rank=act.card.rank if act.card and act.face_up else UNREAD)


class Noise:
    """Each event is followed by an invented one, is lost, or is changed, each with the chance `rate`.

    An invented event is of any kind, at any seat in play. A card is changed into another rank, and anything else
    into another kind of event by the same person. Invented and changed events have a false event's confidence.
    """

    def __init__(self, rate: float, seed: int) -> None:
        self._rate, self._chance = rate, Random(seed)
        self._transcript = Transcript()
        self._confidences = measured_confidences()

    def tell(self, game: Round) -> list[Told]:
        seats = sorted({hand.seat for hand in game.hands})
        events = [noisy for event in self._transcript.of(game) for noisy in self._spoil(event, seats)]
        return [(event.at + self._chance.uniform(*DELAY_SECONDS), event) for event in events]

    def _spoil(self, event: TableEvent, seats: list[int]) -> Iterator[TableEvent]:
        luck = self._chance.random()
        if luck >= 2 * self._rate:
            yield event._replace(confidence=self._confidence(event, "true"))
        elif luck >= self._rate:
            yield self._changed(event)
        if self._chance.random() < self._rate:
            kind = self._chance.choice(BY_DEALER + BY_PLAYERS)
            seat = self._chance.choice([*seats, DEALER] if kind in ("lay", "card", "down", "sweep") else seats)
            at = event.at + self._chance.random()
            yield self._false(TableEvent(kind, at, DEALER if kind in BY_DEALER else seat, seat))

    def _changed(self, event: TableEvent) -> TableEvent:
        if event.kind == "card":
            other = self._chance.choice([rank for rank in RANKS if rank != event.rank])
            return self._false(event)._replace(rank=other, slot=event.slot)
        kinds = BY_DEALER if event.who == DEALER else BY_PLAYERS
        return self._false(event._replace(kind=self._chance.choice([kind for kind in kinds if kind != event.kind])))

    def _false(self, event: TableEvent) -> TableEvent:
        rank = self._chance.choice(RANKS) if event.kind in ("card", "switch") else UNREAD
        return event._replace(rank=rank, slot=next(self._transcript.slots), confidence=self._confidence(event, "false"))

    def _confidence(self, event: TableEvent, truth: str) -> float:
        return self._chance.choice(self._confidences[SOURCES.get(event.kind, "players")][truth])


def follow(referee: Referee, events: Iterable[Told]) -> list[Event]:
    """What the referee makes of events, as time goes by."""
    said: list[Event] = []
    now = 0.0
    for told, event in sorted(events, key=lambda pair: pair[0]):
        while now < told:
            now = min(now + TICK_SECONDS, told)
            said += referee.advance(now)
        said += referee.hear(event, now)
    return said + referee.finish(now + 2)
