"""Whole shifts of blackjack at the level of table events, with errors thrown in.

usage: python -m benchmarks shifts [HONEST_ROUNDS]
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from benchmarks._alerts import show_rules
from benchmarks._support import show
from edge.domains.blackjack.events import RoundEvent
from edge.domains.blackjack.grammar import RECOVERY, shipped_grammar, under_rules
from edge.domains.blackjack.referee import Referee
from edge.domains.blackjack.round import House
from edge.domains.blackjack.rules import Rules
from edge.errors import InputError
from edge.events import Event
from edge.simulator.game.acts import RULES, Round
from edge.simulator.game.game import Game
from edge.simulator.noise import Noise
from edge.simulator.scoring import Tally, match, same_round, score_alerts

HONEST_ROUNDS = 20_000
SHIFT = 200
"""Honest rounds at one table. Each shift has other players and other house rules."""
CHEAT_EVERY = 10
TICK_SECONDS = 0.25
SETTINGS = [(0.01, True), (0.0, True), (0.03, True), (0.05, True), (0.01, False), (0.03, False), (0.05, False)]


@dataclass
class Shifts:
    honest: int = 0
    parsed: int = 0
    alerts: Tally = field(default_factory=Tally)
    """A false alert in a round with a violation counts too."""

    def add(self, games: list[Round], events: list[Event]) -> None:
        honest = [game for game in games if not game.violations]
        followed = [e for e in events if isinstance(e, RoundEvent) and e.verdict in ("clean", "repaired")]
        self.honest += len(honest)
        self.parsed += len(match(honest, followed, lambda game, event: same_round(game.start, game.end, event)).found)
        self.alerts.add(score_alerts([violation for game in games for violation in game.violations], events))

    def figures(self) -> dict[str, float]:
        return {
            "honest_rounds": self.honest,
            "false_per_round": len(self.alerts.false) / self.honest,
            "violations": self.alerts.there,
            "caught": self.alerts.recall,
            "parsed": self.parsed / self.honest,
        }


def follow(referee: Referee, games: list[Round], noise: Noise) -> Iterator[Event]:
    now = 0.0
    for told, event in sorted((pair for game in games for pair in noise.tell(game)), key=lambda pair: pair[0]):
        while now < told:
            now = min(now + TICK_SECONDS, told)
            yield from referee.advance(now)
        yield from referee.hear(event, now)
    yield from referee.finish(now + 2)


def shift(seed: int, honest: int, rate: float, recovery: bool) -> tuple[list[Round], list[Event]]:
    """The referee is told only the rule for a soft 17, as most installers would leave it."""
    told = Rules(dealer_hits_soft_17=seed % 2 == 0)
    played = told.model_copy(update={"hole_card": seed % 5 != 4, "surrender": seed % 3 != 2})
    game = Game(played, seed, seats=(5, 6, 7)[seed % 3], peeks=seed % 4 != 3)
    games = []
    for index in range(honest):
        games.append(game.round())
        if index % CHEAT_EVERY == 0:
            games.append(game.round(cheat=RULES[(seed + index // CHEAT_EVERY) % len(RULES)]))
    house = House(told, under_rules(shipped_grammar(), told), True, RECOVERY if recovery else None)
    return games, list(follow(Referee(house, 7), games, Noise(rate, seed)))


def measure(honest: int, rate: float, recovery: bool) -> Shifts:
    tally = Shifts()
    for seed, done in enumerate(range(0, honest, SHIFT)):
        tally.add(*shift(seed, min(SHIFT, honest - done), rate, recovery))
    return tally


def run(arguments: list[str]) -> dict[str, object]:
    if not all(argument.isdecimal() and int(argument) for argument in arguments) or len(arguments) > 1:
        raise InputError("usage: python -m benchmarks shifts [HONEST_ROUNDS]")
    honest = int(arguments[0]) if arguments else HONEST_ROUNDS
    tallies = [measure(honest if setting == SETTINGS[0] else -(-honest // 10), *setting) for setting in SETTINGS]
    rows = [{"noise": rate, "recovery": on, **t.figures()} for (rate, on), t in zip(SETTINGS, tallies, strict=True)]
    show(
        "Shifts: the share of events inserted, of deleted and of substituted",
        list(rows[0]),
        [list(row.values()) for row in rows],
    )
    show_rules(tallies[0].alerts)
    return {**tallies[0].figures(), "settings": rows}
