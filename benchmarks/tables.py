"""Fresh rounds of the simulator's video, in varied looks, through the whole appliance.

usage: python -m benchmarks tables [FIRST_SEED [TABLES]]
"""

import secrets
from pathlib import Path
from random import Random

from benchmarks._alerts import show_rules
from benchmarks._support import show
from edge.appliance import Appliance
from edge.config.load import parse_config
from edge.errors import InputError
from edge.simulator.game.acts import MOVES, RULES
from edge.simulator.scoring import Tally, pooled, score_film
from edge.simulator.table.film import Film, Wish

TABLES = 26
"""Of four rounds each, two of them honest: every rule is broken at least four times."""
# Playing several spots is a habit of a player, not a move that can be asked for.
ASKED_MOVES = [move for move in MOVES if move != "several_spots"]


def table(seed: int) -> Film:
    """Consecutive seeds go through every rule and every legal move in turn."""
    turns = (2 * seed, 2 * seed + 1)
    wishes = [Wish(cheat=RULES[turn % len(RULES)]) for turn in turns]
    wishes += [Wish(move=ASKED_MOVES[turn % len(ASKED_MOVES)]) for turn in turns]
    Random(seed).shuffle(wishes)
    return Film(seed, wishes)


def measure(film: Film) -> dict[str, Tally]:
    appliance = Appliance(parse_config(film.config, Path()).scene, hands=True)
    return score_film(film.truth(), [event for _, events in appliance.watch(film.frames()) for event in events])


def _row(seed: int, film: Film, score: dict[str, Tally]) -> list[object]:
    look = f"{film.felt}, {film.layout.seats} seats, {film.deck.layout}"
    return [seed, look, *(f"{len(t.found)}/{t.there}" + (f" +{len(t.false)}" * bool(t.false)) for t in score.values())]


def run(arguments: list[str]) -> dict[str, object]:
    if len(arguments) > 2 or not all(argument.isdecimal() and int(argument) for argument in arguments):
        raise InputError("usage: python -m benchmarks tables [FIRST_SEED [TABLES]]")
    first = int(arguments[0]) if arguments else secrets.randbelow(10**6)
    rows, scores = [], []
    for seed in range(first, first + (int(arguments[1]) if arguments[1:] else TABLES)):
        scores.append(measure(film := table(seed)))
        rows.append(_row(seed, film, scores[-1]))
    total = pooled(scores)
    show("Tables: found/there +false", ["seed", "look", *total], rows)
    alerts = total["violations"]
    show_rules(alerts)
    return {
        "first_seed": first,
        "rounds": total["rounds"].there,
        "honest_rounds": total["honest rounds right"].there,
        "violations": alerts.there,
        "caught": alerts.recall,
        "false_alerts": len(alerts.false),
        "rounds_found": total["rounds"].recall,
        "honest_rounds_right": total["honest rounds right"].recall,
        **{
            f"{name}_{share}": getattr(total[name], share)
            for name in ("hands", "ranks")
            for share in ("recall", "precision")
        },
    }
