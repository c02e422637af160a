"""Whole shifts of blackjack at the level of table events, with errors thrown in.

usage: python -m benchmarks shifts [HONEST_ROUNDS]
"""

from dataclasses import dataclass, field

from benchmarks._alerts import show_rules
from benchmarks._support import show
from edge.domains.blackjack.events import RoundEvent
from edge.domains.blackjack.referee import Referee
from edge.domains.blackjack.round import House
from edge.domains.blackjack.rules import Rules
from edge.errors import InputError
from edge.events import Event
from edge.simulator.game.acts import RULES, Round
from edge.simulator.game.game import Game
from edge.simulator.noise import Noise, follow
from edge.simulator.scoring import Tally, match, same_round, score_alerts

HONEST_ROUNDS = 20_000
SHIFT = 200
"""Honest rounds at one table. Each shift has other players and other house rules."""
CHEAT_EVERY = 10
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
    noise = Noise(rate, seed)
    return games, follow(Referee(House.of(told, recover=recovery), 7), [t for g in games for t in noise.tell(g)])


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
