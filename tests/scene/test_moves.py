"""From changed places and the paths of hands to pickups and putdowns."""

import numpy as np
import pytest

from edge.extraction.sight import Displacement, Hand
from edge.geometry import Box
from edge.scene.history import HandHistory
from edge.scene.interaction import Interaction
from edge.scene.inventory import Inventory
from edge.scene.moves import Moves

FPS, RADIUS, SLACK = 20, 20, 1e-6
HEAP, MUG, HOME = 100 + 200j, 400 + 200j, 250 + 0j
ADDED, TAKEN, UNCLEAR = (0.95, 0, 0.03), (0, 0.95, 0.03), (0.1, 0.1, 0.78)
# The fingers are at the heap from 1 to 1.4 s, and at the mug from 2 to 2.4 s.
TIMES, PATH = (0.3, 1, 1.4, 2, 2.4, 3.1), (HOME, HEAP, HEAP, MUG, MUG, HOME)


def place(at, chances, since, until, told=None):
    box = Box.around((at.real, at.imag), 12)
    return told or until + 0.1, Displacement(box, 0, box.area, since, since, until, *chances)


def acts(*places, short=0, lost_at=np.inf):
    """The fingers stop `short` radii before each place, and the hand has another id after `lost_at`."""
    history = HandHistory()
    moves, done = Moves(Inventory(()), history), []
    for t in np.arange(0, 7, 1 / FPS).tolist():
        tip = complex(np.interp(t, TIMES, PATH)) - short * RADIUS * 1j
        hand = Hand(
            1 + (t > lost_at), (tip.real, tip.imag - 2 * RADIUS), (tip.real, tip.imag), RADIUS, (250, 0), (0, 0)
        )
        history.add(t, [hand] * (TIMES[0] <= t <= TIMES[-1]))
        done += moves.step([each for told, each in places if t - 1 / FPS < told - SLACK <= t], t)
    return [(each.name, each.centre[0], each.article) for each in done if isinstance(each, Interaction)]


TRANSFER = [("pickup", 100, "object-1"), ("putdown", 400, "object-1")]


@pytest.mark.parametrize("first", [TAKEN, UNCLEAR])
@pytest.mark.parametrize("second", [ADDED, UNCLEAR])
def test_a_place_that_only_looks_stirred_is_settled_by_the_other_end(first, second):
    assert acts(place(HEAP, first, 0.9, 1.6), place(MUG, second, 1.9, 2.6)) == TRANSFER


def test_a_thing_that_is_only_shifted_is_picked_up_and_put_down():
    assert acts(place(HEAP, UNCLEAR, 0.9, 1.6)) == [("pickup", 100, "object-1"), ("putdown", 100, "object-1")]


def test_a_source_that_is_uncovered_last_is_still_told_first():
    assert acts(place(HEAP, TAKEN, 0.9, 3.0), place(MUG, ADDED, 1.9, 2.6)) == TRANSFER


def test_a_handful_is_one_pickup():
    assert acts(place(HEAP, TAKEN, 0.9, 1.6), place(HEAP + 30, TAKEN, 0.9, 1.6, 1.9)) == TRANSFER[:1]


def test_a_thing_keeps_its_name_when_the_hand_loses_its_id_on_the_way():
    assert acts(place(HEAP, TAKEN, 0.9, 1.6), place(MUG, UNCLEAR, 1.9, 2.6), lost_at=1.7) == TRANSFER


@pytest.mark.parametrize(("short", "told"), [(4, TRANSFER), (8, [])])
def test_a_tool_reaches_some_way_beyond_the_fingers(short, told):
    assert acts(place(HEAP, TAKEN, 0.9, 1.6), place(MUG, ADDED, 1.9, 2.6), short=short) == told


def test_a_change_while_the_hand_was_elsewhere_is_no_act():
    assert acts(place(HEAP, TAKEN, 2.3, 2.6)) == []
