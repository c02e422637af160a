import copy
import pickle

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.geometry import Box
from native.patches import measure_texture

seeds = st.integers(0, 2**32)
edges = st.floats(-30, 90)
boxes = st.builds(Box, edges, edges, edges, edges)


@given(boxes)
def test_a_box_is_a_value_and_a_sequence_of_its_edges(box):
    assert Box(*box) == copy.copy(box) == pickle.loads(pickle.dumps(box)) != box.grown(1)
    assert {box: 1}[Box(*box)]
    assert (*box[:2], box[2], box[-1]) == (box.left, box.top, box.right, box.bottom) == tuple(np.array(box))


@given(st.lists(st.builds(Box.around, st.tuples(edges, edges), st.integers(1, 30)), min_size=1, max_size=6))
def test_boxes_overlap_where_their_intersection_has_width_and_height(some):
    box, *others = some
    shared = [box.intersection(other) for other in others]
    overlapping = [index for index, part in enumerate(shared) if part.width > 0 and part.height > 0]
    assert box.among(others) == overlapping
    assert box.overlaps_any(others) == bool(overlapping)


@given(seeds, boxes, st.sampled_from([1, 4]), st.integers(1, 3))
def test_counts_and_levels_are_those_of_the_slices(seed, box, cell, step):
    plane = np.random.default_rng(seed).integers(0, 256, (40, 70), np.uint8)[:, 3:]
    part = plane[box.slices(cell)]
    assert box.survey(plane, cell, 5) == (np.count_nonzero(part & 5), part.size)
    x, y, width, height = cv2.boundingRect(np.uint8(part > 250)) if part.size else (0, 0, 0, 0)
    bounds, corner = box.around_set(np.uint8(plane > 250), cell), [each.start for each in box.slices(cell)]
    assert bounds.area == width * height * cell**2
    assert not width or bounds[:2] == ((corner[1] + x) * cell, (corner[0] + y) * cell)
    rows = plane[box.slices()][::step]
    assert box.levels(plane, step) == (rows.min(initial=255), rows.max(initial=0))


@given(seeds, st.builds(Box, *[st.integers(-5, 45)] * 4))
def test_texture_is_opencvs_gradient_inside_the_box_and_untouched_outside(seed, box):
    luma, texture = np.random.default_rng(seed).integers(0, 256, (2, 30, 40), np.uint8)
    expected, part = texture.copy(), box.slices()
    if luma[part].size:
        expected[part] = cv2.morphologyEx(luma[part], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    measure_texture(luma, box, texture)
    assert np.array_equal(texture, expected)
