"""Finds things that have come or gone, by comparing the clear view of the table with what was last told of it.

A thing is uncovered bit by bit, and a slow arm or tool gets into the view for a while. So a difference is judged only
once all around it has been seen again. By then a thing is whole, and what belongs to a person has left with them.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edge.extraction.background import SQUARE, Background
from edge.extraction.blobs import Blobs
from edge.extraction.clear_view import ClearView
from edge.extraction.grid import Grid
from edge.extraction.regions import Happening, chances, windows
from edge.extraction.sight import Displacement, Hand
from edge.geometry import Array, Box, Image, level_angle
from native.plate import DISMISSED, HIDDEN, PENDING, Plate

EVERY_S = 0.06
FIRST_SIGHT_S = 0.1
"""What has been in motion since the first frame is a person, and what they hid then is not known."""
FAINTEST, DARK = 0.2, 20
"""A difference under this share of the light is shade, which looks sharp where the view is pieced together."""
LEAST_AREA, LEAST_CELLS, FINEST_RADIUS = 0.1, 4, 12
"""In palm radii squared: a pen's tip in a mug. A palm of more cells than the last is taken to have that many."""
PALMS_IN_VIEW = 14
"""Along the picture's short side, in radii, until a hand has been seen."""
MOST_LAYERS, MOST_VERDICTS = 6, 3
"""In one step."""
MOST_UNSEEN, PATIENCE_S = 0.03, 3.5
"""The share of a region and its rim that need not be seen again; and how long the rest is waited for."""
A_THING, A_THING_BY_SOMEONE = 0.5, 0.8
"""The chance that is asked for: of a region by itself, and of one that is joined to an arm or to the picture's edge."""


class Region(NamedTuple):
    """Cells that lie together, and that can all have changed at one instant."""

    box: Box
    """With a rim of one cell."""
    around: Box
    cells: Array
    padded: Image
    """Masks of `around`: the cells themselves, and those with their rim."""
    angle: float


def _quantile(values: Array, share: float) -> float:
    return float(np.sort(values)[int(share * len(values))])


class Displacements:
    def __init__(self, grid: Grid, background: Background, t: float) -> None:
        self._grid, self._view, self._blobs = grid, ClearView(grid, background, t), Blobs(grid.shape)
        self._layer = np.zeros(grid.shape, np.uint8)
        self._started = self._due = t
        self._attached: Array | None = None

    def step(self, hands: Sequence[Hand], t: float, palm_radius: float) -> list[Displacement]:
        """`palm_radius` is the usual one in cells, or zero."""
        self._view.note_first_hands(hands, t)
        if t < self._due:
            return []
        self._due, self._attached = t + EVERY_S, None
        radius = palm_radius or min(self._grid.rows, self._grid.columns) / PALMS_IN_VIEW
        least, found, verdicts = max(LEAST_AREA * min(radius, FINEST_RADIUS) ** 2, LEAST_CELLS), [], 0
        for region in self._regions(least) if self._view.step(hands, t) >= least else ():
            if verdicts < MOST_VERDICTS and self._is_whole(region, t):
                verdicts += 1
                found += self._judge(region)
            else:
                self._view.plate.keep(region.around)
        return found

    def _regions(self, least: float) -> Iterator[Region]:
        """Neighbours that changed at different times are different things, such as a mug and the pens beside it."""
        plate = self._view.plate
        for _ in range(MOST_LAYERS):
            if plate.next_layer(self._layer) < least:
                return
            # A thing's parts are joined, since some of it may have the colour of what it lies on.
            self._blobs.label(np.asarray(cv2.dilate(self._layer, SQUARE)), 1)
            for index in np.flatnonzero(self._blobs.stats[:, 0] > least + 8).tolist():
                area, left, top, right, bottom, x, y, xx, xy, yy = self._blobs.stats[index].tolist()
                box = Box(left, top, right, bottom).intersection(self._grid.bounds)
                around = box.grown(2).intersection(self._grid.bounds)
                padded, part = self._blobs.mask(index, around), around.slices()
                cells = (padded & self._layer[part] != 0) & (plate.states[part] & PENDING != 0)
                if np.count_nonzero(cells) >= least:
                    angle = 0.5 * math.atan2(2 * (xy - x * y / area), xx - yy - (x * x - y * y) / area)
                    yield Region(box, around, cells, padded, level_angle(angle))

    def _is_whole(self, region: Region, t: float) -> bool:
        """Whether the region and its rim were seen since it last altered. What an arm touches can wait for ever."""
        plate, part = self._view.plate, region.around.slices()
        hidden = plate.states[part] & HIDDEN != 0
        if 2 * np.count_nonzero(hidden & region.cells) > np.count_nonzero(region.cells):
            return False  # it may be a thumb that has just begun to leave
        if (altered := _quantile(plate.altered[part][region.cells], 0.9)) >= t:
            return False
        rim = cv2.dilate(region.padded, SQUARE) != 0
        unseen = rim & hidden & (plate.seen[part] <= altered)
        if np.count_nonzero(unseen) <= MOST_UNSEEN * np.count_nonzero(rim):
            return True
        return t - altered > PATIENCE_S and not self._view.limbs[part][rim].any()

    def _judge(self, region: Region) -> list[Displacement]:
        grid, plate, part = self._grid, self._view.plate, region.around.slices()
        times = [_quantile(each[part][region.cells], 0.5) for each in (plate.first_since, plate.since, plate.came)]
        if times[0] < self._started + FIRST_SIGHT_S:
            self._accept(region)
            return []
        if (said := self._chances_of_a_thing(region)) is None:
            plate.states[part][region.cells] |= DISMISSED
            return []
        self._accept(region)
        box, area = region.box.grown(-1).scaled(grid.cell), int(region.cells.sum()) * grid.cell**2
        return [Displacement(box, region.angle, area, *times, *said)]

    def _accept(self, region: Region) -> None:
        """With a margin, and with its inside, which in a plain grey thing passes for shade."""
        inside: Image = np.zeros_like(region.padded)
        cv2.fillConvexPoly(inside, cv2.convexHull(cv2.findNonZero(region.padded)), (1,))
        inside &= self._view.plate.states[region.around.slices()] & (PENDING | DISMISSED) == 0
        self._view.accept(region.around, inside | np.asarray(cv2.dilate(region.padded, SQUARE, iterations=2)))

    def _chances_of_a_thing(self, region: Region) -> list[float] | None:
        """That one was added, taken or moved. None if it is rather light, or a person."""
        grid, plate, part = self._grid, self._view.plate, region.around.slices()
        new, old = (picture[:, *part][:, region.cells].astype(np.int16) for picture in (plate.picture, plate.reference))
        if _quantile(np.abs(new - old).sum(axis=0) / (np.maximum(new[0], old[0]) + DARK), 0.8) < FAINTEST:
            return None
        said = chances(*windows(plate.reference, plate.picture, grid.columns, grid.black, region.box))
        things: list[float] = said[[Happening.ADDED, Happening.TAKEN, Happening.MOVED]].tolist()
        is_thing = sum(things) > A_THING_BY_SOMEONE or (sum(things) > A_THING and not self._is_attached(region))
        return things if is_thing else None

    def _is_attached(self, region: Region) -> bool:
        """To an arm or to the picture's edge, by cells that differ or are hidden."""
        if self._attached is None:
            self._attached = _joined_to_people(self._view.plate, self._view.limbs, self._grid.columns)
        return bool(self._attached[region.around.slices()][region.padded != 0].any())


def _joined_to_people(plate: Plate, limbs: Image, columns: int) -> Array:
    unsettled = (plate.states[:, :columns] & (PENDING | DISMISSED | HIDDEN) != 0).view(np.uint8)
    labels = np.empty(unsettled.shape, np.int32)
    count, _ = cv2.connectedComponents(cv2.dilate(unsettled, SQUARE), labels)
    joined = np.zeros(count, bool)
    for seeds in (labels[limbs[:, :columns] != 0], labels[[0, -1]], labels[:, [0, -1]]):
        joined[seeds] = True
    joined[0] = False
    return np.asarray(joined[labels])
