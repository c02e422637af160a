import math
from dataclasses import replace

import numpy as np
import pytest

from edge.camera.frame import Frame
from edge.extraction.sight import Change, Hand, Sight
from edge.geometry import Box
from edge.objects.cards import search
from edge.objects.cards.tracker import BUDGET, CardTracker
from tests import footage
from tests.objects.cards.tabletop import Lie, picture_of

CELL, FPS = 8, 20
SEVEN, KING, HOLE = Lie("7H", 150, 220, 5), Lie("KS", 185, 180, 3), Lie("back", 440, 200)


class Table:
    """Tells the tracker of each difference once it is clear of the arm, as extraction does."""

    def __init__(self, *cards):
        self.tracker, self.index = CardTracker(), 0
        self.settled = np.zeros((400, 640), np.uint8)
        self.opening = self.show(*cards)

    def show(self, *cards, arm=None, seconds=1.5):
        frame, mask = Frame.from_bgr(picture_of(cards)), np.zeros((400 // CELL, 640 // CELL), np.uint8)
        if arm:
            frame.y[arm.slices()], mask[arm.slices(CELL)] = 140, 1
        clear = mask.repeat(CELL, 0).repeat(CELL, 1) == 0
        differs = np.argwhere((frame.y != self.settled) & clear)
        self.settled[clear] = frame.y[clear]
        changes = [Change(Box.of(differs[:, ::-1]), self.index / FPS, 0)] if len(differs) else []
        self.events = []
        for _ in range(round(seconds * FPS)):
            now = Frame(frame.y, frame.u, frame.v, self.index / FPS, self.index, True)
            self.events += self.tracker.step(Sight(now, [], changes, CELL, mask, mask))
            self.index, changes = self.index + 1, []
        return [f"{event.change} {event.rank}{event.suit}" for event in self.events]

    @property
    def ids(self):
        return {card.rank + card.suit: card.id for card in self.tracker.cards}


def test_a_card_is_announced_once_and_removed_once():
    table = Table()
    assert table.show(SEVEN) == ["placed 7H"]
    (event,) = table.events
    assert (event.x, event.y) == pytest.approx((150 / 640, 220 / 400), abs=0.01)
    assert event.confidence > 0.97
    assert table.show(SEVEN, KING) == ["placed KS"]
    assert table.show() == ["removed 7H", "removed KS"]
    assert table.show() == table.tracker.cards == []


def test_cards_that_were_there_at_the_start_are_found():
    assert sorted(Table(SEVEN, HOLE).opening) == ["placed 7H", "placed ??"]


@pytest.mark.parametrize("slid", [Lie("7H", 154, 222, 8), Lie("7H", 166, 215), Lie("7H", 330, 250, 70)])
def test_sliding_keeps_the_id_and_announces_nothing(slid):
    table = Table(SEVEN)
    before = table.ids
    assert table.show(slid) == []
    assert table.ids == before
    assert math.dist(table.tracker.cards[0].centre, (slid.x, slid.y)) < 6


def test_a_card_slid_out_from_under_an_arm_is_the_same_card():
    table, slid = Table(SEVEN), Lie("7H", 400, 200)
    assert table.show(slid, arm=Box(40, 0, 260, 400), seconds=1) == []
    assert table.show(slid, seconds=4) == []
    assert len(table.tracker.cards) == 1


def test_equal_cards_are_two_and_stay_two_when_split():
    table, twin = Table(SEVEN), KING._replace(name="7H")
    assert table.show(SEVEN, twin) == ["placed 7H"]
    assert table.show(SEVEN, twin._replace(x=330, y=220)) == []
    assert [round(card.centre[0], -1) for card in table.tracker.cards] == [150, 330]


def test_cards_slid_over_each_others_places_keep_their_ids():
    row = [Lie("JS", 150, 200), Lie("QD", 245, 200), Lie("4C", 340, 200)]
    table = Table(*row)
    before = table.ids
    assert table.show(*(card._replace(x=card.x + 60) for card in row), seconds=4) == []
    assert table.ids == before


def test_a_card_is_remembered_under_an_arm_and_under_other_cards():
    table = Table(SEVEN)
    assert table.show(SEVEN, arm=Box(60, 0, 250, 400), seconds=6) == []
    over = Lie("2C", 110, 175), Lie("KS", 195, 265)
    assert sorted(table.show(SEVEN, *over, seconds=6)) == ["placed 2C", "placed KS"]
    assert sorted(table.show(SEVEN)) == ["removed 2C", "removed KS"]
    assert list(table.ids) == ["7H"]


def test_squaring_up_a_hand_loses_no_card():
    table = Table(SEVEN)
    table.show(SEVEN, KING)
    assert table.show(KING._replace(name="7H"), KING, seconds=5) == []
    assert table.show(SEVEN, KING) == []


def test_turning_keeps_the_id():
    table = Table(SEVEN, HOLE)
    hole = table.ids["??"]
    assert table.show(SEVEN, Lie("AD", 400, 205)) == ["turned AD"]
    assert table.ids["AD"] == hole
    assert table.show(SEVEN, Lie("back", 405, 200)) == ["turned ??"]


def test_a_swap_under_a_hand_is_a_removal_and_a_placing():
    table = Table(SEVEN, KING)
    swapped = KING._replace(name="AS")
    assert table.show(SEVEN, swapped, arm=Box(100, 0, 280, 400)) == []
    assert table.show(SEVEN, swapped) == ["removed KS", "placed AS"]


def test_a_half_covered_pip_is_no_swap():
    table = Table(KING)
    assert table.show(KING._replace(name="KC")) == []
    assert table.show(KING._replace(name="KH")) == ["removed KS", "placed KH"]


def test_a_pile_of_backs_does_not_chatter():
    table = Table(SEVEN, HOLE)
    for step in range(5):
        assert table.show(SEVEN, HOLE, Lie("back", 440 + step % 2 * 4, 198 + step, step - 2), seconds=0.6) == []


def steps(tracker, picture, start, frames, held=None):
    """The whole picture has just settled, unless `held` is a part that extraction holds back."""
    frame, arms = Frame.from_bgr(picture), np.zeros((400 // CELL, 640 // CELL), np.uint8)
    unsettled, events = arms.copy(), []
    if held:
        unsettled[held.slices(CELL)] = 1
    for index in range(frames):
        changes = [] if index or held else [Change(frame.box, start, 0)]
        sight = Sight(replace(frame, t=start + index / FPS), [], changes, CELL, arms, unsettled)
        events += tracker.step(replace(sight, held_back=[Change(held, start, 1)] if held else []))
    return events


def test_a_card_across_the_edge_is_read_before_it_has_settled():
    (event,) = steps(CardTracker(), picture_of([Lie("KD", 300, 40)]), 0, FPS, held=Box(250, 0, 350, 110))
    assert (event.change, event.rank, event.suit) == ("placed", "K", "D")


def test_a_sleeve_at_rest_across_the_edge_takes_no_card_away():
    table, picture = Table(SEVEN), picture_of([])
    picture[:, :260] = 230
    assert steps(table.tracker, picture, 2, 3 * FPS, held=Box(0, 0, 260, 400)) == []


def test_the_first_card_at_a_cluttered_desk_does_not_wait_for_the_survey():
    tracker, desk = CardTracker(), footage.table(size=(640, 400))
    steps(tracker, desk, 0, FPS)
    card = picture_of([SEVEN])
    desk[140:300, 90:210] = card[140:300, 90:210]
    frame, clear = Frame.from_bgr(desk), np.zeros((400 // CELL, 640 // CELL), np.uint8)
    changes = [Change(Box(90, 140, 210, 300), 1, 0)]
    sights = (Sight(replace(frame, t=1 + n / FPS), [], changes[n:], CELL, clear, clear) for n in range(FPS // 2))
    assert [event.rank for sight in sights for event in tracker.step(sight)] == ["7"]


@pytest.mark.parametrize("radius", [6, 26])
def test_hands_that_seem_too_small_do_not_hide_the_first_card(radius):
    tracker, frame, clear = CardTracker(), Frame.from_bgr(picture_of([SEVEN], 170)), np.zeros((50, 80), np.uint8)
    hands = [Hand(n, (600, 50), (600, 60), radius, (600, 0), (0, 0)) for n in range(5)]
    changes = [Change(Box(55, 90, 245, 350), 0, 0)]
    sights = (Sight(replace(frame, t=n / FPS), hands, changes[n:], CELL, clear, clear) for n in range(FPS))
    assert [event.rank for sight in sights for event in tracker.step(sight)] == ["7"]


def test_a_mirrored_table_is_read_and_told_of_once():
    row = [Lie(name, 80 + 120 * n, 200) for n, name in enumerate(["2H", "5S", "JC", "7D", "4S"])]
    tracker = CardTracker()
    events = steps(tracker, picture_of(row)[:, ::-1].copy(), 0, 5 * FPS)
    assert sorted(event.rank + event.suit for event in events if event.type == "card") == sorted(c.name for c in row)
    events += steps(tracker, picture_of([]), 5, 3 * FPS)
    assert [event.about for event in events if event.type == "notice"] == ["mirrored"]


def test_work_is_spread_over_frames_and_a_table_at_rest_needs_none(monkeypatch):
    table, reads = Table(), []
    read = search.nets()[1].read
    monkeypatch.setattr(search.nets()[1], "read", lambda *given: reads.append(table.index) or read(*given))
    row = [Lie(f"{rank}D", 100 * rank - 130, 200) for rank in range(2, 8)]
    assert len(table.show(*row, seconds=3)) == 6
    assert max(np.bincount(reads)) <= BUDGET / search.READ_COST
    reads.clear()
    assert table.show(*row) == reads == []
