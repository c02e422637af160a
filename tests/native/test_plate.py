import numpy as np
import pytest

from native.boxes import Box
from native.marks import CHANGED, SHADED
from native.plate import PENDING, Plate

SHAPE = 12, 24
LEFT, RIGHT = np.s_[2:6, 2:6], np.s_[2:6, 6:9]


def marks_of(one, other):
    return (one[0] != other[0]).astype(np.uint8) * np.uint8(CHANGED)


class Table:
    def __init__(self):
        self.now = np.full((3, *SHAPE), 100, np.uint8)
        self.plate = Plate(self.now.copy(), self.now.copy(), 0)

    def show(self, t, hidden=None):
        mask, plate = np.zeros(SHAPE, np.uint8), self.plate
        if hidden:
            mask[hidden] = 1
        plate.refresh(self.now, marks_of(self.now, plate.picture), mask, t)
        return plate.note(marks_of(plate.picture, plate.reference), 4, mask)


def test_a_hidden_cell_keeps_its_look_and_its_change_is_timed_by_the_hiding():
    table = Table()
    table.show(1)
    table.now[0][LEFT] = 200
    assert table.show(2, LEFT) == table.show(3, LEFT) == (0, 0)
    assert (table.plate.picture == 100).all()
    assert table.show(4) == (16, 0)
    assert (table.plate.since[LEFT] == 1).all()
    assert (table.plate.came[LEFT] == 4).all()


def test_neighbours_that_changed_at_different_times_are_in_different_layers():
    table, layer = Table(), np.empty(SHAPE, np.uint8)
    for t, place in ((1, RIGHT), (2, LEFT)):
        table.show(t)
        table.now[0][place] = 200
        table.show(t + 0.2)
    for place, count in ((LEFT, 16), (RIGHT, 12)):
        assert table.plate.next_layer(layer) == layer.sum() == layer[place].sum() == count
    assert table.plate.next_layer(layer) == 0


def test_a_difference_sinks_in_unless_it_is_kept():
    table = Table()
    table.now[0][LEFT] = table.now[0][RIGHT] = 200
    table.show(1)
    table.plate.keep(Box(2, 2, 6, 6))
    assert table.show(6) == (16, 12)
    assert (table.plate.reference[0][LEFT] == 100).all()
    assert (table.plate.reference[0][RIGHT] == 200).all()


@pytest.mark.parametrize(("step", "pending"), [(3, False), (30, True)])
def test_shade_is_pending_only_where_its_edge_is_sharp(step, pending):
    table = Table()
    table.now[0] = 100 - np.minimum(step * np.arange(SHAPE[1]), 60)
    shade = marks_of(table.now, table.plate.picture) // CHANGED * np.uint8(SHADED)
    table.plate.refresh(table.now, shade, np.zeros(SHAPE, np.uint8), 1)
    table.plate.note(shade, 4, shade)
    assert (table.plate.states & PENDING).any() == pending


def test_arrays_of_another_size_are_refused():
    table, small = Table(), np.zeros((4, 8), np.uint8)
    for call in (
        lambda: table.plate.refresh(table.now, small, small, 1),
        lambda: table.plate.note(small, 4, small),
        lambda: table.plate.next_layer(small),
        lambda: table.plate.accept(Box(0, 0, 3, 3), small),
    ):
        with pytest.raises(ValueError, match="size"):
            call()
