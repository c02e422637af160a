"""The dealer's hands."""

import math

from edge.simulator.game.acts import DEALER
from edge.simulator.game.shoe import DECK
from edge.simulator.render.arm import Arm, Moment
from edge.simulator.render.hand import FIST, FLAT, GRASP, OPEN, PINCH, RELAXED
from edge.simulator.render.prop import Prop
from edge.simulator.render.sprite import Sprite
from edge.simulator.table.actor import DWELL_SECONDS, Actor
from edge.simulator.table.art import slab
from edge.simulator.table.felt import BESIDE, OFFERED, OWN_CHIPS, Pile, Spot

CARD_GRIP = 26
LEFT_HAND_BEYOND = 110
CUT_CARD = (40, 205, 235)
SHUFFLED_CARDS = 8


class Dealer(Actor):
    _swept: tuple[Arm, Pile] | None = None

    def resting(self, side: int, t: float) -> Moment:
        home = self.layout.shoe_mouth - 45 if side < 0 else complex(-self.layout.tray.real - 55, 60)
        tip = home + complex(self.chance.uniform(-30, 30), self.chance.uniform(-45, 45))
        return Moment(t, tip, self.chance.choice((RELAXED, RELAXED, FLAT, GRASP, FIST)))

    def _arm_for(self, at: complex) -> Arm:
        return self.free(self.left if at.real > LEFT_HAND_BEYOND else self.right)

    def _tray(self) -> complex:
        return self.layout.tray_centre + self.chance.uniform(-0.4, 0.4) * self.layout.tray.real + self.near().real / 10

    def _from_shoe(self, to: complex, sprite: Sprite | None = None) -> tuple[Arm, Prop]:
        """The left hand draws a card, and passes it to the right if it has far to go."""
        card = self.felt.prop(sprite or self.felt.face(None), self.layout.shoe_mouth, self.time(0.34))
        self.pick_up(self.free(self.left), 0.34, [[card]], short=10)
        if to.real > -LEFT_HAND_BEYOND:
            return self.left, card
        meeting = self.layout.dealer_row + self.layout.tray.real - 30j
        self.go(self.left, 0.54, meeting + 30, lift=0.6)
        self.go(self.free(self.right), 0.54, meeting - 30, lift=0.6)
        card.put_down(self.time(0.54), meeting)
        card.pick_up(self.time(0.54), self.right)
        return self.right, card

    def _lay(self, arm: Arm, card: Prop, at: complex, angle: float, share: float = 1, under: bool = False) -> None:
        at += self.felt.slip(1.6)
        self.touch(arm, share, at, short=CARD_GRIP)
        face = self.felt.face(self.act.card if self.act.face_up else None) if self.act.card else None
        card.put_down(self.time(share) - DWELL_SECONDS, at, angle, face, -0.1 * under)

    def do_deal(self, turn: float = 0) -> None:
        act, cards = self.act, self.spot.hands[self.act.hand]
        tucked = act.seat == DEALER and not act.face_up and self.layout.tucked > 0
        if act.seat != DEALER:
            at = self.layout.card(act.seat, len(cards), act.hand, len(self.spot.hands))
            at += self.layout.outward(act.seat) * self.layout.card_step.imag * 0.6 * (turn > 0)
        elif tucked:
            at = cards[0].last.at + math.copysign(self.layout.tucked, self.layout.dealer_step)
        else:
            at = self.layout.dealer_card(len(cards))
        arm, card = self._from_shoe(at)
        self._lay(arm, card, at, self.felt.upright(act.seat) + turn, under=tucked)
        cards.append(card)

    def do_deal_across(self) -> None:
        self.do_deal(math.pi / 2)

    def do_peek(self) -> None:
        hole = self.spot.hands[0][-1].last.at
        for arm, offset in ((self.right, -25 + 50j), (self.left, 45 + 10j)):
            self.go(self.free(arm), 0.4, hole + offset, FLAT)
            arm.stay(self.act.end)

    def do_turn(self) -> None:
        card = self.spot.hands[self.act.hand][-1]
        at = self.layout.dealer_card(1) if self.act.seat == DEALER else card.last.at
        self.pick_up(arm := self._arm_for(at), 0.45, [[card]], short=CARD_GRIP)
        self._lay(arm, card, at, card.last.angle)

    def do_part(self) -> None:
        act, hands = self.act, self.spot.hands
        arm = self._arm_for(self.near())
        self.pick_up(arm, 0.5, hands, FLAT)
        hands.insert(act.hand + 1, [hands[act.hand].pop()])
        self.touch(arm, 1, self.layout.card(act.seat, 0, act.hand + 1, len(hands)), FLAT)
        for place, cards in enumerate(hands):
            for index, card in enumerate(cards):
                card.put_down(
                    self.time(0.9), self.layout.card(act.seat, index, place, len(hands)) + self.felt.slip(1.5)
                )

    def do_sweep(self) -> None:
        arm, held = self._swept or (self.free(self.right), [])
        cards = self.spot.hands[self.act.hand]
        self._swept = arm, held + self.pick_up(arm, 1, [cards], GRASP, short=0)
        cards.clear()
        if not any(self.spot.hands):
            self.spot.hands = Spot().hands

    def do_discard(self) -> None:
        if self._swept:
            self._to_rack(*self._swept)
        self._swept = None

    def _to_rack(self, arm: Arm, cards: Pile) -> None:
        self.touch(arm, 1, self.layout.rack, arm.last.pose, CARD_GRIP)
        for card in cards:
            card.put_down(self.act.end, self.layout.rack, 0, self.felt.face(None))
            card.vanishes = self.act.end

    def do_burn(self) -> None:
        arm, card = self._from_shoe(self.layout.rack)
        self._to_rack(arm, [card])

    def do_expose(self) -> None:
        at = self.layout.dealer_row + self.layout.tray.real + 70 + 10j
        arm, card = self._from_shoe(at)
        self._lay(arm, card, at, self.chance.uniform(-1, 1))
        self.felt.loose = [card]

    def do_burn_exposed(self) -> None:
        self._to_rack(self.right, self.pick_up(self.free(self.right), 0.5, [self.felt.loose], short=CARD_GRIP))

    def do_cut_card(self) -> None:
        at = self.layout.rack + 95
        arm, card = self._from_shoe(at, slab(31.5 + 44j, CUT_CARD, self.felt.stage.detail))
        self._lay(arm, card, at, 0.1)
        self.felt.cut_card = card

    def do_spread(self) -> None:
        arm, cards = self.free(self.right), DECK[:: self.chance.choice((2, -2))]
        places = [self.layout.dealer_row + 110j + 16 * (index - len(cards) / 2) for index in range(len(cards))]
        ribbon = [self.felt.prop(self.felt.face(card), self.layout.rack, self.time(0.1)) for card in cards]
        self.pick_up(arm, 0.1, [ribbon], GRASP)
        for index, (card, at) in enumerate(zip(ribbon, places, strict=True)):
            self.go(arm, 0.2 + 0.007 * index, at, GRASP)
            card.put_down(arm.last.t, at)
        arm.idle(self.time(0.6))
        for index, (card, at) in enumerate(zip(ribbon[::-1], places[::-1], strict=True)):
            self.go(arm, 0.7 + 0.007 * index, at, GRASP)
            card.pick_up(arm.last.t, arm)
        self._to_rack(arm, ribbon)

    def do_shuffle(self) -> None:
        felt, middle = self.felt, self.layout.dealer_row + 30j
        cards = [
            felt.prop(felt.face(None), self.layout.rack, self.time(0.1), height=4 * i) for i in range(SHUFFLED_CARDS)
        ]
        self.pick_up(self.free(self.right), 0.1, [cards], GRASP)
        self.go(self.free(self.left), 0.2, middle + 60, GRASP)
        self._move_block(self.right, 0.22, cards, middle)
        for share in (0.3, 0.48, 0.66):
            for arm, half in ((self.right, cards[::2]), (self.left, cards[1::2])):
                self.pick_up(arm, share, [half], GRASP, short=CARD_GRIP)
                self.go(arm, share + 0.07, middle - arm.side * 75, GRASP)
                self._move_block(arm, share + 0.14, half, middle - arm.side * 14)
        self.pick_up(self.right, 0.86, [cards], GRASP)
        self._move_block(self.right, 1, cards, self.near(OFFERED))
        felt.loose = cards

    def _move_block(self, arm: Arm, share: float, cards: Pile, at: complex) -> None:
        self.touch(arm, share, at, GRASP, CARD_GRIP)
        for card in cards:
            card.put_down(self.time(share), at + self.felt.slip(1.2), math.pi / 2, height=card.last.height)

    def do_load(self) -> None:
        if self.felt.cut_card:
            self.put_away(
                self.right, 1, self.pick_up(self.free(self.right), 0.4, [[self.felt.cut_card]]), self.layout.rack
            )
            self.felt.cut_card = None
        cards = self.pick_up(self.free(self.left), 0.5, [self.felt.loose], GRASP)
        self.put_away(self.left, 1, cards, self.layout.shoe_centre)

    def do_clear_hands(self) -> None:
        middle, apart = self.layout.dealer_row + self.chance.uniform(60, 150) * 1j, self.chance.uniform(130, 190)
        for arm in (self.right, self.left):
            self.go(self.free(arm), 0.25, middle - arm.side * 35, FLAT, lift=0.8)
            self.go(arm, 0.45, middle - arm.side * apart, OPEN, lift=0.8)
            for share, roll in ((0.65, 1), (0.8, 1), (1, 0)):
                arm.go(self.time(share), middle - arm.side * (apart + 25 * roll), OPEN, 0.8, roll=roll)

    def _pay(self, wagers: list[Pile], beside: list[complex]) -> list[Pile]:
        """One pile for each pile that was bet, brought in one hand."""
        arm, source = self._arm_for(beside[0]), self._tray()
        piles = [self.felt.chips(self.act.amount / len(wagers), source, self.time(0.35)) for _ in wagers]
        self.pick_up(arm, 0.35, piles)
        self.touch(arm, 0.85, sum(beside) / len(beside))
        arm.stay(self.act.end)
        for pile, at in zip(piles, beside, strict=True):
            self.stack(0.85, pile, at + self.felt.slip(1))
        return piles

    def _slots_beside(self, wagers: list[Pile]) -> list[complex]:
        slots: list[complex] = []
        for pile in wagers:
            slots.append(self.felt.free_slot(self.act.seat, pile[0].last.at, slots))
        return slots

    def _take(self, piles: list[Pile]) -> None:
        arm = self._arm_for(piles[0][0].last.at)
        self.put_away(arm, 1, self.pick_up(arm, 0.52, piles, GRASP if len(piles) > 1 else PINCH), self._tray())
        piles.clear()

    def do_pay(self) -> None:
        wagers = self.spot.wagers[self.act.hand]
        self.spot.paid += self._pay(wagers, self._slots_beside(wagers))

    def do_take(self) -> None:
        self._take(self.spot.wagers[self.act.hand])

    def do_take_half(self) -> None:
        """The wager goes to the tray, and half of it comes back."""
        wagers, arm = self.spot.wagers[0], self._arm_for(self.near())
        self.put_away(arm, 0.62, self.pick_up(arm, 0.35, wagers), tray := self._tray())
        wagers[:] = [self.draw_chips(arm, 0.7, self.act.amount, tray)]
        self.set_down(arm, 1, wagers[0], self.near(self.felt.slip(4)))

    def do_knock(self) -> None:
        at = self.near(self.chance.choice((-70, 70)) - 70j)
        arm = self._arm_for(at)
        for share, lift in ((0.55, 0), (0.66, 0.5), (0.77, 0), (0.88, 0.5), (1, 0)):
            self.go(arm, share, at - 10j * lift, FIST, lift)

    def do_pass(self) -> None:
        """Nothing moves."""

    def do_pay_insurance(self) -> None:
        bets = self.spot.insurance
        bets += self._pay(bets, [bets[0][0].last.at + self.layout.right(self.act.seat) * BESIDE])

    def do_take_insurance(self) -> None:
        self._take(self.spot.insurance)

    def do_pay_side(self) -> None:
        self.spot.side += self._pay(self.spot.side, self._slots_beside(self.spot.side))

    def do_take_side(self) -> None:
        self._take(self.spot.side)

    def do_take_tip(self) -> None:
        tip = self.pick_up(self.free(self.right), 0.5, self.spot.offered)
        self.put_away(self.right, 1, tip, self.layout.drop_slot)

    def do_count(self) -> None:
        wager = self.spot.wagers[self.act.hand][0]
        arm, at, top = self._arm_for(wager[0].last.at), wager[0].last.at, wager[len(wager) // 2 :]
        self.set_down(arm, 0.5, self.pick_up(arm, 0.3, [top]), self._slots_beside([wager])[0])
        self.go(arm, 0.62, arm.last.tip - 50j, RELAXED, lift=0.5)
        self.set_down(arm, 1, self.pick_up(arm, 0.8, [top]), at, on=len(wager) - len(top))

    def do_change(self) -> None:
        arm = self.free(self.right)
        self.put_away(arm, 0.45, self.pick_up(arm, 0.22, self.spot.offered, GRASP), self.layout.drop_slot)
        self.put_away(arm, 1, self.draw_chips(arm, 0.65, 100, self._tray()), self.near(OWN_CHIPS))

    def do_fill(self) -> None:
        arm, source = self.free(self.left), self.figure.place + 420 + 200j
        piles = [self.felt.stack(["red"] * 10, source, self.time(0.12)) for _ in range(3)]
        self.pick_up(arm, 0.12, piles, GRASP)
        self.touch(arm, 0.35, middle := self.layout.dealer_row + 200 + 40j, GRASP)
        for place, pile in enumerate(piles):
            self.stack(0.35, pile, middle + (place - 1) * BESIDE)
        arm.idle(self.time(0.65))
        self.put_away(arm, 1, self.pick_up(arm, 0.8, piles, GRASP), self._tray())
