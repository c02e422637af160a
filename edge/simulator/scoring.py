"""Compares what Catwalk reported with a film's truth."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from edge.domains.blackjack.accusations import FAMILY
from edge.domains.blackjack.events import RoundEvent
from edge.events import Alert, Event
from edge.objects.cards.card import CardEvent
from edge.scene.events import HandPlace, HandsEvent
from edge.simulator.game.acts import Violation
from edge.simulator.render.stage import Record

ACT_SLACK_SECONDS = 2.0
ROUND_SLACK_SECONDS = 5.0
PALM_SLACK = 0.04
IGNORED_SLACK = 0.1
"""Both of the picture's longer side."""
FAR_REACHES = ("card_switched", "tray_touched")

Truth = TypeVar("Truth")
Claim = TypeVar("Claim")


@dataclass
class Tally:
    found: list[Any] = field(default_factory=list)
    missed: list[Any] = field(default_factory=list)
    false: list[Any] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.found += other.found
        self.missed += other.missed
        self.false += other.false

    @property
    def there(self) -> int:
        return len(self.found) + len(self.missed)

    @property
    def recall(self) -> float:
        return len(self.found) / self.there if self.there else 1.0

    @property
    def precision(self) -> float:
        return len(self.found) / (len(self.found) + len(self.false)) if self.found or self.false else 1.0


def match(
    truths: Iterable[Truth],
    claims: Iterable[Claim],
    fits: Callable[[Truth, Claim], bool],
    excused: Callable[[Claim], bool] = lambda claim: False,
) -> Tally:
    """Each truth takes the first claim that fits. The claims that are left are false unless excused."""
    tally, left = Tally(), list(claims)
    for truth in truths:
        index = next((index for index, claim in enumerate(left) if fits(truth, claim)), None)
        (tally.missed if index is None else tally.found).append(truth)
        if index is not None:
            del left[index]
    tally.false = [claim for claim in left if not excused(claim)]
    return tally


def _same_moment(violation: Violation, alert: Alert) -> bool:
    in_time = violation.start - ACT_SLACK_SECONDS <= alert.at <= violation.end + ACT_SLACK_SECONDS
    return in_time and alert.seat == violation.seat


def _same_rule(violation: Violation, alert: Alert) -> bool:
    return FAMILY.get(alert.rule, alert.rule) == FAMILY.get(violation.rule, violation.rule)


def score_alerts(violations: Sequence[Violation], events: Iterable[Event]) -> Tally:
    def on_the_way(alert: Alert) -> bool:
        """A cheat's arm may also cross their own bet or cards."""
        return alert.rule in FAMILY.values() and any(
            v.rule in FAR_REACHES and _same_moment(v, alert) and not _same_rule(v, alert) for v in violations
        )

    alerts = [event for event in events if isinstance(event, Alert)]
    return match(violations, alerts, lambda v, alert: _same_moment(v, alert) and _same_rule(v, alert), on_the_way)


def same_round(start: float, end: float, event: RoundEvent) -> bool:
    return event.verdict != "unseen" and max(abs(event.start - start), abs(event.end - end)) <= ROUND_SLACK_SECONDS


def _same_play(game: Record, event: RoundEvent) -> bool:
    played = sorted((hand["seat"], sorted(hand["cards"]), hand["outcome"]) for hand in game["hands"])
    told = sorted((hand.seat, sorted(hand.cards), str(hand.outcome)) for hand in event.hands)
    same_cards = played == told and sorted(game["dealer"]) == sorted(event.dealer)
    return same_cards and same_round(game["start"], game["end"], event)


def _ranks(truth: Record, events: Sequence[Event]) -> Tally:
    """A card that was exposed by mistake, or later switched out, was rightly read though no hand ends with it."""
    shown = [e for e in events if isinstance(e, CardEvent) and e.change != "removed" and e.rank != "?"]
    spare = Counter(v["round"] for v in truth["violations"] if v["rule"] == "card_switched")
    total = Tally()
    for index, game in enumerate(truth["rounds"]):
        dealt = game["dealer"] + [rank for hand in game["hands"] for rank in hand["cards"]]
        read = [event for event in shown if game["start"] <= event.t <= game["end"]]
        tally = match([(index, rank) for rank in dealt], read, lambda card, event: card[1] == event.rank)
        del tally.false[: spare[index] + sum(move["name"] == "exposed_card" for move in game["moves"])]
        total.add(tally)
    return total


def score_hands(truth: Record, events: Iterable[Event]) -> Tally:
    width, height = (truth[side] / max(truth["width"], truth["height"]) for side in ("width", "height"))
    seen = {event.frame: event.hands for event in events if isinstance(event, HandsEvent)}

    def apart(palm: Record, hand: HandPlace) -> float:
        return math.hypot((palm["x"] - hand.x) * width, (palm["y"] - hand.y) * height)

    def score(sample: Record) -> Tally:
        return match(
            [palm | {"t": sample["t"]} for palm in sample["hands"]],
            [(sample["t"], hand) for hand in seen.get(sample["frame"], [])],
            lambda palm, claim: apart(palm, claim[1]) <= PALM_SLACK,
            lambda claim: any(apart(palm, claim[1]) <= IGNORED_SLACK for palm in sample["ignore"]),
        )

    total = Tally()
    for sample in truth["hands"]:
        total.add(score(sample))
    return total


def score_film(truth: Record, events: Sequence[Event]) -> dict[str, Tally]:
    """`truth` is a film's truth.json."""
    rounds = [event for event in events if isinstance(event, RoundEvent)]
    cheated = {violation["round"] for violation in truth["violations"]}
    honest = [game for index, game in enumerate(truth["rounds"]) if index not in cheated]
    violations = [Violation(*(violation[key] for key in Violation._fields)) for violation in truth["violations"]]
    return {
        "rounds": match(truth["rounds"], rounds, lambda game, event: same_round(game["start"], game["end"], event)),
        "honest rounds right": match(honest, rounds, _same_play, lambda event: True),
        "violations": score_alerts(violations, events),
        "ranks": _ranks(truth, events),
        "hands": score_hands(truth, events),
    }


def pooled(scores: Iterable[dict[str, Tally]]) -> dict[str, Tally]:
    totals: dict[str, Tally] = defaultdict(Tally)
    for score in scores:
        for name, tally in score.items():
            totals[name].add(tally)
    return totals
