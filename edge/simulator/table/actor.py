"""The movements that the dealer and the players share. A `share` is how far through the present act."""

from collections.abc import Iterable
from functools import partial

from edge.simulator.chip_art import THICKNESS_MM
from edge.simulator.game.acts import Act
from edge.simulator.render.arm import Arm, Moment
from edge.simulator.render.figure import Figure
from edge.simulator.render.hand import PINCH, Pose
from edge.simulator.render.prop import Prop
from edge.simulator.render.sprite import unit
from edge.simulator.table.felt import Felt, Pile, Spot

DWELL_SECONDS = 0.1
"""The least time that fingers stay on something to take it or leave it."""


class Actor:
    """A subclass has one method for each kind of act, with that kind's name."""

    act: Act

    def __init__(self, felt: Felt, figure: Figure, present: bool) -> None:
        """With `present`, the hands are at rest on the table in the first frame."""
        self.felt, self.layout, self.chance, self.figure = felt, felt.layout, felt.chance, figure
        for side in (1, -1):
            first = self.resting(side, 0) if present else self.away(side, 0)
            figure.arms.append(arm := Arm(side, first, partial(self.resting, side), self.chance))
            arm.stay(1.9)
        self.right, self.left = figure.arms
        felt.stage.figures.append(figure)

    def resting(self, side: int, t: float) -> Moment:
        raise NotImplementedError

    def away(self, side: int, t: float) -> Moment:
        return Moment(t, self.figure.place + self.figure.facing * complex(150, side * 130))

    def perform(self, act: Act) -> None:
        self.act = act
        getattr(self, f"do_{act.kind}")()

    @property
    def spot(self) -> Spot:
        return self.felt.spots[self.act.seat]

    def near(self, offset: complex = 0) -> complex:
        return self.layout.near(self.act.seat, offset)

    def time(self, share: float) -> float:
        return self.act.start + share * (self.act.end - self.act.start)

    def free(self, arm: Arm) -> Arm:
        """The arm, which rests until the act begins."""
        arm.idle(self.act.start)
        return arm

    def go(self, arm: Arm, share: float, at: complex, pose: Pose = PINCH, lift: float = 0) -> None:
        arm.go(self.time(share), at, pose, lift)

    def touch(self, arm: Arm, share: float, at: complex, pose: Pose = PINCH, short: float = 6) -> None:
        """The fingers come to rest `short` of a thing's middle."""
        arm.go(self.time(share) - DWELL_SECONDS, at + unit(self.figure.place - at) * short, pose)
        arm.stay(self.time(share))

    def pick_up(self, arm: Arm, share: float, piles: Iterable[Pile], pose: Pose = PINCH, short: float = 6) -> Pile:
        things = [thing for pile in piles for thing in pile]
        self.touch(arm, share, sum(thing.last.at for thing in things) / len(things), pose, short)
        for thing in things:
            thing.pick_up(self.time(share), arm)
        return things

    def draw_chips(self, arm: Arm, share: float, amount: float, source: complex) -> Pile:
        """From the tray or from the player's own chips, neither of which ever runs low."""
        return self.pick_up(arm, share, [self.felt.chips(amount, source, self.time(share))])

    def set_down(self, arm: Arm, share: float, pile: Pile, at: complex, on: int = 0) -> None:
        """Stacks chips, on top of `on` others."""
        self.touch(arm, share, at)
        self.stack(share, pile, at, on)

    def stack(self, share: float, pile: Pile, at: complex, on: int = 0) -> None:
        for level, chip in enumerate(pile, on + 1):
            chip.put_down(self.time(share) - DWELL_SECONDS / 2, at + self.felt.slip(0.7), height=level * THICKNESS_MM)

    def put_away(self, arm: Arm, share: float, things: Iterable[Prop], at: complex) -> None:
        self.touch(arm, share, at, arm.last.pose)
        for thing in things:
            thing.put_down(self.time(share), at, height=thing.last.height)
            thing.vanishes = self.time(share)
