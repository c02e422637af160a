"""A player's hands."""

import cmath

from edge.objects.chips.settings import Color
from edge.simulator.desk_art import thing_sprite
from edge.simulator.game.acts import TOUCH_SECONDS
from edge.simulator.render.arm import Arm, Moment
from edge.simulator.render.figure import Figure
from edge.simulator.render.hand import FIST, FLAT, GRASP, OPEN, PINCH, POINT, RELAXED, Pose
from edge.simulator.render.looks import Looks
from edge.simulator.render.prop import Prop
from edge.simulator.table.actor import Actor
from edge.simulator.table.art import slab
from edge.simulator.table.felt import BESIDE, OFFERED, OWN_CHIPS, SIDE_BET, Felt, Pile, Spot

SITS_AT = 540j
BANKNOTE = (150, 182, 160)
CUP = (205, 210, 212)
OWN_COLOURS: tuple[Color, ...] = ("red", "red", "green", "green", "black", "white")


class Guest(Actor):
    def __init__(self, felt: Felt, seat: int, present: bool) -> None:
        self._seat, layout, chance = seat, felt.layout, felt.chance
        figure = Figure(f"seat{seat}", Looks.random(chance), layout.near(seat, SITS_AT), -layout.outward(seat))
        super().__init__(felt, figure, present)
        self._arm = self.right if chance.random() < 0.8 else self.left
        places = [layout.near(seat, OWN_CHIPS + 1.1 * BESIDE * x + felt.slip(2)) for x in (-1, 0, 1)]
        self._own = [felt.stack([chance.choice(OWN_COLOURS)] * chance.randint(3, 7), at, 0) for at in places]
        self._cup: Prop | None = None

    def resting(self, side: int, t: float) -> Moment:
        if self.chance.random() < 0.25:
            return self.away(side, t)
        room = min(self.layout.pitch * self.layout.felt_radius / 2 - 75, 125)  # clear of the neighbour's hand
        offset = complex(side * room * self.chance.uniform(0.7, 1), self.chance.uniform(60, 190))
        tip = self.layout.near(self._seat, offset)
        return Moment(t, tip, self.chance.choice((RELAXED, RELAXED, FLAT, OPEN, FIST, GRASP)))

    @property
    def _bank(self) -> complex:
        return self.chance.choice(self._own)[0].last.at

    @property
    def _touching(self) -> float:
        """The share of a cheat's act after which the fingers are on the thing."""
        return 1 - TOUCH_SECONDS / (self.act.end - self.act.start)

    def _place(self, amount: float, at: complex, on: int = 0, share: float = 0.9) -> Pile:
        pile = self.draw_chips(self.free(self._arm), 0.38, amount, self._bank)
        self.set_down(self._arm, share, pile, at, on)
        self._arm.stay(self.act.end)
        return pile

    def _beside_wager(self) -> Pile:
        wager = self.spot.wagers[self.act.hand][0][0].last.at
        return self._place(self.act.amount, self.felt.free_slot(self.act.seat, wager, []) + self.felt.slip(1))

    def _bring_home(self, piles: list[Pile]) -> None:
        if piles:
            chips = self.pick_up(self.free(self._arm), 0.6, piles, GRASP if len(piles) > 1 else PINCH)
            self.put_away(self._arm, 1, chips, self._bank)

    def _trace(self, pose: Pose, points: list[complex], lifts: list[float], arrives: float = 0.35) -> None:
        """Goes through points round the spot at even times. Their x is towards the side of the arm in use."""
        arm = self.free(self._arm)
        for step, (point, lift) in enumerate(zip(points, lifts, strict=True)):
            at = self.near(complex(point.real * arm.side, point.imag) + self.felt.slip(2.5))
            self.go(arm, arrives + (1 - arrives) * step / (len(points) - 1), at, pose, lift)

    def do_bet(self) -> None:
        self.spot.wagers = [[self._place(self.act.amount, self.near(self.felt.slip(5)))]]

    def do_side_bet(self) -> None:
        self.spot.side = [self._place(self.act.amount, self.near(SIDE_BET))]

    def do_insure(self) -> None:
        self.spot.insurance = [self._place(self.act.amount, self.layout.insurance(self.act.seat) + self.felt.slip(4))]

    def do_double(self) -> None:
        self.spot.wagers[self.act.hand].append(self._beside_wager())

    def do_split(self) -> None:
        """The wagers stand in the order of their hands, from the player's right."""
        self.spot.wagers.append([self._beside_wager()])
        right = self.layout.right(self.act.seat)
        self.spot.wagers[self.act.hand :] = sorted(
            self.spot.wagers[self.act.hand :], key=lambda piles: -(piles[0][0].last.at / right).real
        )

    def do_hit(self) -> None:
        """Taps the felt, or scratches it towards the body."""
        at = cmath.rect(self.chance.uniform(72, 105), self.chance.uniform(0.1, 1.1))
        stroke, taps = self.chance.choice((12j, 16j, 32j)), self.chance.choice((2, 2, 3))
        pose = self.chance.choice((POINT, POINT, RELAXED))
        self._trace(pose, [at + stroke, at] * taps, [0.4, 0] * taps)

    def do_stand(self) -> None:
        """Waves a flat hand from side to side."""
        at = complex(self.chance.uniform(0, 40), self.chance.uniform(30, 75))
        swing, strokes = self.chance.uniform(35, 65), self.chance.choice((3, 3, 4))
        points = [at + swing * (-1) ** stroke for stroke in range(strokes)]
        self._trace(self.chance.choice((FLAT, FLAT, OPEN)), points, [0.7] * strokes)

    def do_surrender(self) -> None:
        """Draws a line behind the bet."""
        behind, half = self.chance.uniform(56, 70) * 1j, self.chance.uniform(55, 80)
        self._trace(POINT, [behind - half, behind + half], [0, 0], arrives=0.45)

    def do_reach(self) -> None:
        self._trace(RELAXED, [115 - 45j, -115 - 45j, -90 + 130j], [1, 1, 1])

    def do_collect(self) -> None:
        self._bring_home(self.spot.piles)
        self.felt.spots[self.act.seat] = Spot(hands=self.spot.hands, insurance=self.spot.insurance)

    def do_collect_winnings(self) -> None:
        self._bring_home(self.spot.paid + self.spot.side)
        self.felt.spots[self.act.seat] = Spot(wagers=self.spot.wagers)

    def do_collect_insurance(self) -> None:
        self._bring_home(self.spot.insurance)

    def do_tip(self) -> None:
        self.spot.offered = [self._place(5, self.near(OFFERED + self.felt.slip(25)))]

    def do_offer_chips(self) -> None:
        self.spot.offered = [self._place(24, self.near(OFFERED))]

    def do_offer_cash(self) -> None:
        arm, sprite = self.free(self._arm), slab(78 + 33j, BANKNOTE, self.felt.stage.detail)
        note = self.felt.prop(sprite, self.away(arm.side, 0).tip, self.time(0.35), self.felt.upright(self.act.seat))
        self.pick_up(arm, 0.35, [[note]])
        self.touch(arm, 1, self.near(OFFERED), short=25)
        note.put_down(self.time(0.95), self.near(OFFERED))
        self.spot.offered = [[note]]

    def do_cut(self) -> None:
        self.touch(self.free(self._arm), 0.5, self.near(OFFERED), short=25)
        self.touch(self._arm, 1, self.near(OFFERED), short=5)

    def do_fidget(self) -> None:
        arm, pile = self.free(self._arm), self.chance.choice(self._own)
        at, top = pile[0].last.at, pile[-2:]
        for share in (0.25, 0.5, 0.75):
            self.pick_up(arm, share, [top])
            self.go(arm, share + 0.08, at + self.felt.slip(16), lift=0.4)
            self.set_down(arm, share + 0.19, top, at, on=len(pile) - len(top))

    def do_drink(self) -> None:
        arm: Arm = self.free(self.left if self._arm is self.right else self.right)
        at = self.layout.near(self._seat, complex(arm.side * 125, 170))
        self._cup = self._cup or self.felt.prop(thing_sprite("mug", CUP, self.felt.stage.detail), at, 0, 2)
        self.pick_up(arm, 0.2, [[self._cup]], GRASP)
        self.go(arm, 0.45, self.figure.place + self.figure.facing * 190, GRASP, lift=1)
        arm.stay(self.time(0.7))
        self.touch(arm, 1, at, GRASP)
        self._cup.put_down(self.act.end, at)

    def _nudge(self, things: Pile, pose: Pose, short: float) -> None:
        self.pick_up(self.free(self._arm), self._touching + 0.07, [things], pose, short)
        shift = self.felt.slip(3)
        self.go(self._arm, 1, self._arm.last.tip + shift, pose)
        for thing in things:
            thing.put_down(self.act.end, thing.last.at + shift, height=thing.last.height)

    def do_touch_bet(self) -> None:
        self._nudge(self.spot.wagers[0][0], PINCH, 6)

    def do_cap(self) -> None:
        wager = self.spot.wagers[0][0]
        wager += self._place(self.act.amount, wager[0].last.at, on=len(wager), share=self._touching + 0.12)

    def do_pinch(self) -> None:
        """Takes the top of the wager, or swaps a single chip for a cheaper one."""
        arm, wager = self.free(self._arm), self.spot.wagers[0][0]
        self.touch(arm, self._touching + 0.07, at := wager[0].last.at)
        taken = self.pick_up(arm, 1, [wager[len(wager) // 2 :]])
        wager[:] = wager[: -len(taken)] or self.felt.stack(["white"], at, self.act.end)
        self.put_away(arm, 1.25, taken, self._bank)

    def do_touch_card(self) -> None:
        self._nudge(self.spot.hands[0][-1:], self.chance.choice((PINCH, POINT, RELAXED)), 20)

    def do_switch(self) -> None:
        arm, cards = self.free(self._arm), self.spot.hands[0]
        old, swapped = cards[-1], self.act.end - TOUCH_SECONDS / 2
        self.touch(arm, self._touching + 0.07, old.last.at, FLAT, short=-85)
        self.go(arm, 1, arm.last.tip + self.felt.slip(5), FLAT)
        at, angle = old.last.at + self.felt.slip(2), old.last.angle + self.felt.slip(0.06).real
        old.vanishes, cards[-1] = swapped, self.felt.prop(self.felt.face(self.act.card), at, swapped, angle)

    def do_touch_tray(self) -> None:
        arm, tray = self.free(self._arm), self.layout.tray
        at = self.layout.tray_centre + complex(self.figure.facing.real * -0.8 * tray.real, 0.2 * tray.imag)
        self.touch(arm, self._touching + 0.05, at)
        self.put_away(arm, 1.4, self.draw_chips(arm, 1, 50, at), self._bank)
