"""Whether the simulator plays real blackjack: basic strategy at six decks loses the published share of its bets.

usage: python -m benchmarks house_edge [ROUNDS]
"""

import csv

import numpy as np

from benchmarks._support import data, show
from edge.domains.blackjack.rules import Rules
from edge.errors import InputError
from edge.simulator.game.game import Game
from edge.simulator.game.players import Player

ROUNDS = 3_000_000
RULES = Rules(dealer_hits_soft_17=True, surrender=False, decks=6)


def run(arguments: list[str]) -> dict[str, object]:
    if len(arguments) > 1 or not all(argument.isdecimal() and int(argument) for argument in arguments):
        raise InputError("usage: python -m benchmarks house_edge [ROUNDS]")
    published = csv.DictReader(data("strategy/house_edge_by_decks.csv").read_text().splitlines())
    rounds, game = int(arguments[0]) if arguments else ROUNDS, Game(RULES, 0, players=[Player((1,), unit=1)], bustle=0)
    losses = np.fromiter((-game.round().won for _ in range(rounds)), float)
    figures: dict[str, object] = {
        "rounds": rounds,
        "house_edge": float(losses.mean()),
        "standard_error": float(losses.std() / rounds**0.5),
        "published": next(float(row["hoppe_simulation_pct"]) / 100 for row in published if row["decks"] == "6"),
    }
    show("House edge", list(figures), [list(figures.values())])
    return figures
