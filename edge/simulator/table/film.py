"""A seeded table with its look, its rounds as frames, its config and its truth.

film = Film(seed=1, wishes=[Wish(), Wish(cheat="bet_capped"), Wish(move="split")])
frames, truth, config = film.frames(), film.truth(), film.config
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import tomlkit

from edge.camera.frame import Frame
from edge.domains.blackjack.rules import Rules
from edge.geometry import Array
from edge.simulator.card_art import DeckStyle
from edge.simulator.chip_art import ChipSet
from edge.simulator.game.acts import DEALER, Act, Round
from edge.simulator.game.game import Game
from edge.simulator.render.figure import Figure
from edge.simulator.render.looks import CLOTHS, Looks
from edge.simulator.render.stage import Record, Stage, random_light
from edge.simulator.table.actor import Actor
from edge.simulator.table.art import FELTS, TableArt
from edge.simulator.table.dealer import Dealer
from edge.simulator.table.felt import Felt
from edge.simulator.table.guest import Guest
from edge.simulator.table.layout import ARCS, CARD_WIDTH, Layout

DEALER_STANDS_AT = -410j
CLOSING_SECONDS = 4
LIGHT_LASTS = 240
"""Seconds, on average."""


class Wish(NamedTuple):
    """What a round must hold: one of `RULES` broken, and one of `MOVES` made."""

    cheat: str | None = None
    move: str | None = None


class Film:
    """Whatever is not given follows from the seed. Three seats make a 720p picture, and more make 1080p."""

    def __init__(
        self,
        seed: int,
        wishes: Sequence[Wish],
        seats: int | None = None,
        quarter_turns: int | None = None,
        felt: str | None = None,
        fps: float | None = None,
    ) -> None:
        chance = Random(seed)
        drawn = chance.choice(list(ARCS)), chance.choice((0, 0, 0, 1, 2, 2, 3)), chance.choice(list(FELTS))
        self.felt, self.deck = felt or drawn[2], DeckStyle.random(seed)
        self.layout = Layout.random(chance, seats or drawn[0], _index_corner(self.deck))
        view = self.layout.view(chance, drawn[1] if quarter_turns is None else quarter_turns)
        rules = Rules(dealer_hits_soft_17=chance.random() < 0.5, hole_card=chance.random() < 0.85)
        self.game = Game(rules, seed, self.layout.seats, peeks=chance.random() < 0.9, pace=chance.uniform(0.9, 1.25))
        self.rounds = [self.game.round(*wish) for wish in wishes]
        self.config = _config(
            seed, rules, [zone.model_dump(exclude_none=True) for zone in self.layout.zones(view, chance)]
        )
        seconds, rate = self.rounds[-1].acts[-1].end + CLOSING_SECONDS, chance.choice((15, 20, 25))
        self.stage = Stage(view, lambda: art.paint(), seed, fps or rate, seconds, noise=chance.uniform(0.6, 2.6))
        on_felt = Felt(self.stage, self.layout, self.deck, chips := ChipSet(seed), chance)
        art = TableArt(self.layout, view, self.felt, chips, on_felt.face(None), bool(rules.dealer_hits_soft_17), seed)
        self._light(Random(chance.random()))
        self._actors = self._cast(on_felt)
        self._perform()

    def frames(self) -> Iterator[Frame]:
        return self.stage.frames()

    def truth(self) -> Record:
        violations = [
            violation._asdict() | {"round": index}
            for index, game in enumerate(self.rounds)
            for violation in game.violations
        ]
        rounds = [_round_record(game) for game in self.rounds]
        return {"rounds": rounds, "violations": violations} | self.stage.truth(self.layout.on_felt)

    def hand_paths(self, act: Act, margin: float = 0.3) -> Array:
        """The actor's right and left hands in each frame of an act, and `margin` seconds either side, unrendered.

        The shape is (2, T, 5): the palm's x and y, the fingertip's x and y, and the palm's radius, in pixels.
        """
        view, figure = self.stage.view, self._actors[act.who].figure
        times = np.arange(act.start - margin, act.end + margin, 1 / self.stage.fps)
        hands = [
            [(view.pixel(p.palm), view.pixel(p.tip), p.radius * abs(view.zoom)) for p in figure.postures(t)]
            for t in times
        ]
        return np.array(hands).view(float)[..., :5].swapaxes(0, 1)

    def _light(self, chance: Random) -> None:
        self.stage.drift, self.stage.lights, t = chance.choice((0, 0.015, 0.04)), {}, 0.0
        while t < self.stage.seconds:
            self.stage.lights[round(t, 2)] = random_light(chance)
            t += 10 + chance.expovariate(1 / LIGHT_LASTS)

    def _cast(self, felt: Felt) -> dict[int, Actor]:
        present = felt.chance.random() < 0.3
        seats = sorted({player.spots[0] for player in self.game.house.players.values()})
        actors: dict[int, Actor] = {seat: Guest(felt, seat, present) for seat in seats}
        looks = Looks.random(felt.chance, cloth=felt.chance.choice(CLOTHS[:3]), size=felt.chance.uniform(0.95, 1.05))
        return actors | {DEALER: Dealer(felt, Figure("dealer", looks, DEALER_STANDS_AT, 1j), present)}

    def _perform(self) -> None:
        for game in self.rounds:
            for act in game.acts:
                self._actors[act.who].perform(act)
        for figure in self.stage.figures:
            for arm in figure.arms:
                arm.idle(self.stage.seconds)


def _index_corner(deck: DeckStyle) -> complex:
    """The far corner of a card's index and its pip, in millimetres."""
    (x, y), pip = deck.index_pip_centre, deck.index_pip / 2
    rank = complex(*deck.index) + complex(*deck.index_size) / 2
    return complex(max(x + pip * deck.pip_aspect, rank.real), max(y + pip, rank.imag)) * CARD_WIDTH


def _config(seed: int, rules: Rules, zones: list[Record]) -> str:
    """Like an installer, it gives one house rule and leaves the rest unset."""
    scene = {"domain": "blackjack", "rules": {"dealer_hits_soft_17": rules.dealer_hits_soft_17}, "zones": zones}
    return tomlkit.dumps({"device": {"id": f"table-{seed}"}, "scene": scene})


def _round_record(game: Round) -> Record:
    return {
        "start": round(game.start, 2),
        "end": round(game.end, 2),
        "dealer": game.dealer_ranks,
        "dealer_suits": [card.suit for card in game.dealer],
        "hands": [
            {
                "seat": hand.seat,
                "cards": hand.ranks,
                "suits": [card.suit for card in hand.cards],
                "outcome": hand.outcome,
            }
            for hand in game.hands
        ],
        "moves": [move._asdict() for move in game.moves],
    }
