"""The watchers on a made-up scene, where the lower layers can be made to err."""

from itertools import count
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.signals import Signals
from edge.domains.blackjack.table_events import DEALER
from edge.domains.blackjack.watcher import Watcher
from edge.extraction.sight import Hand, Sight
from edge.objects.chips.stack import Stack
from edge.scene.zones import Zone

SIDE, CELL, FPS = 1000, 8, 20
BETS = {1: (750, 750), 2: (250, 750)}
CARDS = {DEALER: (500, 270), 1: (700, 550), 2: (300, 550)}
ENTRIES = {DEALER: (500, 0), 1: (850, 1000), 2: (150, 1000)}
TRAY = (500, 130)


def zone(role, centre, width, height, seat=None):
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    polygon = [((centre[0] + x * width / 2) / SIDE, (centre[1] + y * height / 2) / SIDE) for x, y in corners]
    return Zone(role=role, seat=seat, polygon=polygon)


def zones(bets=BETS):
    table = [zone("dealer", (500, 30), 400, 60), zone("tray", TRAY, 300, 120), zone("shoe", (850, 130), 200, 120)]
    seats = [zone("bet", bets[seat], 130, 130, seat) for seat in bets]
    return [*table, *seats, *(zone("cards" if s else "dealer_cards", CARDS[s], 300, 200, s or None) for s in CARDS)]


class Table:
    def __init__(self):
        self.watcher = Watcher(Layout(zones(), SIDE, SIDE), Signals())
        self.cards, self.stacks, self.heard, self.t, self.ids = [], [], [], 0.0, count(1)

    def wait(self, seconds, hand=None, arm=True):
        mask = np.zeros((SIDE // CELL, SIDE // CELL), np.uint8)
        if hand and arm:
            cv2.line(mask, *(tuple(int(at / CELL) for at in end) for end in (hand.tip, hand.entry)), 1, 9)
        for _ in range(round(seconds * FPS)):
            self.t += 1 / FPS
            sight = Sight(SimpleNamespace(t=self.t), [hand] if hand else [], [], CELL, mask, mask)
            for stack in self.stacks:
                stack.disturbed = (stack.disturbed or self.t) if sight.hidden(stack.box) else None
            chips = SimpleNamespace(stacks=self.stacks, unread=lambda box: False)
            self.heard += self.watcher.step(SimpleNamespace(sight=sight, cards=self, chips=chips))

    def reach(self, who, place, seconds=0.5, arm=True, then=0.35):
        tip, entry = complex(*place), complex(*ENTRIES[who])
        centre = tip + 80 * (entry - tip) / abs(entry - tip)
        self.wait(seconds, Hand(next(self.ids), (centre.real, centre.imag), place, 40, ENTRIES[who], (0, 0)), arm)
        self.wait(then)

    def show(self, rank, place, suit="S"):
        seen = {
            "face_up": True,
            "showing": [1],
            "sighting": None,
            "lost": [],
            "missed_at": None,
            "rank_confidence": 0.99,
            "width": 70,
        }
        self.cards.append(SimpleNamespace(id=next(self.ids), rank=rank, suit=suit, centre=place, since=self.t, **seen))
        self.wait(0.3)

    def deal(self, rank, place, suit="S"):
        self.reach(DEALER, place, 0.2)
        self.show(rank, place, suit)

    def put(self, place, color="red", value=5):
        self.stacks.append(Stack(next(self.ids), place, 22, color, value, 0.999, self.t, self.t, None))
        self.wait(1)

    def said(self, *kinds):
        return [(event.kind, event.seat) for event in self.heard if event.kind in kinds and event.confidence > 0.85]


@pytest.fixture
def table():
    """Seat 1 has a bet and a pair of eights."""
    table = Table()
    table.put(BETS[1], "green", 25)
    table.deal("8", (700, 580))
    table.watcher.spots.lock(table.t)
    table.deal("8", (680, 555), "H")
    return table


def test_arms_belong_to_whoever_sits_where_they_enter():
    layout = Layout(zones(), SIDE, SIDE)
    assert [layout.owner((500, 500), entry) for entry in ENTRIES.values()] == list(ENTRIES)
    assert layout.owner((720, 700), (690, 620)) == DEALER  # The sleeve was not made out.


def test_bet_zones_in_the_wrong_order_are_noticed():
    assert Layout(zones(), SIDE, SIDE).crossed_seats() == []
    assert Layout(zones({1: BETS[2], 2: BETS[1]}), SIDE, SIDE).crossed_seats() == [1, 2]


@pytest.mark.parametrize(("place", "kind"), [(BETS[1], "touch"), (CARDS[1], "handle"), (TRAY, "tray")])
def test_a_hand_that_rests_is_told_and_one_that_passes_is_not(table, place, kind):
    for who, seconds, expected in ((1, 0.1, []), (DEALER, 0.5, []), (1, 0.5, [(kind, 1)])):
        table.reach(who, place, seconds)
        table.wait(1.5)
        assert table.said("touch", "handle", "tray") == expected


def test_a_hand_with_no_arm_is_not_believed(table):
    table.reach(1, CARDS[1], arm=False)
    table.wait(1.5)
    assert table.said("handle") == []


@pytest.mark.parametrize(("who", "kind"), [(1, "add"), (DEALER, "pay")])
def test_a_stack_beside_the_wager_is_a_raise_or_a_payment(table, who, kind):
    table.reach(who, (790, 745))
    table.put((795, 745))
    assert table.said("add", "pay", "touch") == [(kind, 1)]


@pytest.mark.parametrize(("old_shows", "kind"), [(True, "cap"), (False, "touch")])
def test_another_chip_on_top_is_a_cap_only_if_the_old_one_shows(table, old_shows, kind):
    table.reach(1, BETS[1], then=0.2)
    del table.stacks[old_shows:]
    table.put((765, 750))
    assert table.said("cap", "touch", "pinch", "add") == [(kind, 1)]


def test_a_wager_that_the_dealer_lifts_and_puts_back_is_restored_and_can_be_paid(table):
    table.reach(DEALER, BETS[1], then=0.2)
    table.stacks.clear()
    table.wait(1)
    table.reach(DEALER, BETS[1], then=0.2)
    table.put(BETS[1], "green")
    table.reach(DEALER, (790, 745))
    table.put((795, 745))
    assert table.said("take", "restore", "pay") == [("take", 1), ("restore", 1), ("pay", 1)]


def test_chips_on_an_empty_spot_are_a_bet_only_if_a_player_brought_them(table):
    table.put(BETS[2])
    assert table.said("bet", "stake") == [("stake", 2)]
    table.stacks.pop()
    table.wait(1)
    table.watcher.spots.lock(table.t)
    table.reach(2, BETS[2])
    table.put(BETS[2])
    assert table.said("bet") == [("bet", 2)]


def test_a_parted_pair_makes_two_hands_even_if_the_tracker_loses_it(table):
    table.reach(DEALER, (750, 580))
    for card in table.cards:
        card.showing, card.lost = [], [1]
    table.show("8", (650, 580))
    table.show("8", (750, 580), "H")
    table.deal("3", (630, 555))
    table.deal("K", (730, 555))
    cards = [(event.rank, event.hand) for event in table.heard if event.kind == "card"]
    assert cards == [("8", 0), ("8", 0), ("3", 0), ("K", 1)]
    assert table.said("part") == [("part", 1)]


def test_a_card_seen_twice_is_one_card(table):
    table.show("8", (720, 620), "H")
    assert len(table.said("card")) == 2


@pytest.mark.parametrize(("touched", "expected"), [(True, [("switch", 1)]), (False, [])])
def test_another_rank_is_a_switch_only_under_a_players_hand(table, touched, expected):
    if touched:
        table.reach(1, (680, 555))
    table.show("K", table.cards.pop().centre)
    table.wait(1.5)
    assert table.said("switch", "handle") == expected


def test_a_bet_that_outlasts_its_cards_is_left(table):
    table.wait(1)
    table.reach(DEALER, CARDS[1], 0.2)
    table.cards.clear()
    table.wait(0.5)
    assert table.said("sweep", "left") == [("sweep", 1), ("left", 1)]


def test_an_arm_from_the_rail_that_is_not_made_out_at_first_gets_another_look(table):
    resting, reaching = (Hand(99, (x, y + 80), (x, y), 40, ENTRIES[1], (0, 0)) for x, y in ((830, 850), TRAY))
    table.wait(0.3, resting)
    table.wait(0.15, reaching, arm=False)
    table.wait(0.5, reaching)
    table.wait(0.5)
    assert table.said("tray") == [("tray", 1)]
