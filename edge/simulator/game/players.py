"""How simulated players bet and decide."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from edge.domains.blackjack.counting import total
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.strategy import Play, best_play

MOST_UNITS = 8
INSURING_COUNT = 3


@dataclass(frozen=True, slots=True)
class Player:
    spots: tuple[int, ...]
    """The player sits at the first."""
    expert: bool = True
    """Plays basic strategy. A novice goes by feel."""
    counts: bool = False
    """Raises the bet with the count. Otherwise the bet is flat."""
    unit: int = 10

    def wager(self, true_count: float) -> int:
        return self.unit * (min(max(int(true_count) * 2, 1), MOST_UNITS) if self.counts else 1)

    def insures(self, true_count: float, chance: Random) -> bool:
        return self.counts and true_count >= INSURING_COUNT if self.expert else chance.random() < 0.5

    def play(self, ranks: Sequence[str], up: str, rules: Rules, allowed: set[Play], chance: Random) -> Play:
        if self.expert or chance.random() < 0.35:
            return best_play(ranks, up, rules, allowed)
        points = total(ranks).points
        if "split" in allowed and chance.random() < 0.5:
            return "split"
        if "double" in allowed and points in (10, 11) and chance.random() < 0.4:
            return "double"
        return "hit" if points < chance.choice((12, 14, 16, 17)) else "stand"


def seat_players(seats: int, chance: Random) -> list[Player]:
    """Two players or more, of mixed habits; sometimes one of them plays two spots."""
    taken = sorted(chance.sample(range(1, seats + 1), chance.randint(min(2, seats), min(seats, 5))))
    groups: list[tuple[int, ...]] = []
    for seat in taken:
        if len(groups) > 1 and groups[-1] == (seat - 1,) and chance.random() < 0.2:
            groups[-1] += (seat,)
        else:
            groups.append((seat,))
    return [_player(spots, chance) for spots in groups]


def _player(spots: tuple[int, ...], chance: Random) -> Player:
    expert = chance.random() < 0.5
    return Player(spots, expert, expert and chance.random() < 0.4, chance.choice((5, 10, 10, 25, 50, 100)))
