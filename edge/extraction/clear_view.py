"""The table with nobody over it, pieced together cell by cell from whatever each frame leaves uncovered.

The background waits for a whole patch to rest. This does not, so it sees a place between two reaches of a quick hand.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.extraction.background import SQUARE, Background
from edge.extraction.grid import Grid
from edge.extraction.sight import Hand
from edge.geometry import Box, Image
from native import simd
from native.marks import CHANGED, MOVING, SHADED
from native.patches import measure_texture
from native.plate import HIDDEN, Plate

PALM, FINGERS, FOREARM = 1.2, 0.8, 1.1
"""Half of each one's width, in palm radii."""
MOVING_NEIGHBOURS = 3
"""Of nine. Fewer are noise."""
DRIFT_STEPS = 8
"""The reference follows slow changes by one level this often. Any faster, and a resting arm's shadow would get in."""
OPENING_S = 0.25
"""A hand that is found this soon was in the first frame."""
SURELY_WITHIN, CLEAR_OF = 1.7, 2.4
"""So many times as wide as a limb is drawn holds its thumb and sleeve; and also its rim of shadow."""
SINK_S = 4.0
"""A difference that is not a thing's, such as a shadow or a resting elbow, is forgotten after this."""


def _draw_limbs(mask: Image, hands: Sequence[Hand], cell: int, growth: float = 1) -> None:
    for hand in hands:
        centre, tip, entry = ((int(x / cell), int(y / cell)) for x, y in (hand.centre, hand.tip, hand.entry))
        radius = growth * hand.radius / cell
        cv2.circle(mask, centre, int(PALM * radius), (1,), cv2.FILLED)
        cv2.line(mask, centre, tip, (1,), int(2 * FINGERS * radius) + 1)
        cv2.line(mask, centre, entry, (1,), int(2 * FOREARM * radius) + 1)


class ClearView:
    def __init__(self, grid: Grid, background: Background, t: float) -> None:
        self._grid, self._background = grid, background
        self.plate = Plate(background.copy_in_same_light(), background.copy_in_same_light(), t)
        """Its reference is the table as it was last told."""
        self.limbs, self._near_limbs, self._marks, self._texture = np.zeros((4, *grid.shape), np.uint8)
        self._before, self._clocks, self._steps = grid.now.copy(), np.zeros((2, *grid.shape), np.uint8), 0
        self._started = t
        self._never_seen: Image | None = np.zeros(grid.shape, np.uint8)
        self._retexture(grid.bounds)

    def note_first_hands(self, hands: Sequence[Hand], t: float) -> None:
        """What they hide is no news when it is uncovered."""
        if self._never_seen is not None and t - self._started < OPENING_S:
            _draw_limbs(self._never_seen, hands, self._grid.cell, SURELY_WITHIN)

    def step(self, hands: Sequence[Hand], t: float) -> int:
        """Takes in the grid's newest frame. Returns how many cells now differ from the reference as things do."""
        grid, plate, self._steps = self._grid, self.plate, self._steps + 1
        self._compare(grid.now, self._before, plate.picture)
        self._before[:] = grid.now
        self.limbs[:] = self._near_limbs[:] = 0
        _draw_limbs(self._near_limbs, hands, grid.cell, CLEAR_OF)
        _draw_limbs(self.limbs, hands, grid.cell)
        self.limbs &= self._marks & (CHANGED | SHADED) != 0
        moving = cv2.boxFilter(self._marks & MOVING, -1, (3, 3), normalize=False) >= MOVING * MOVING_NEIGHBOURS
        plate.refresh(grid.now, self._marks, np.asarray(cv2.dilate(self.limbs | moving, SQUARE)), t)
        self._fill_in(t)
        self._compare(plate.picture, plate.picture, plate.reference, drift=self._steps % DRIFT_STEPS == 1)
        pending, sunk = plate.note(self._marks, SINK_S, self._near_limbs)
        if sunk:
            self._retexture(grid.bounds)
        return pending

    def accept(self, box: Box, which: Image) -> None:
        """Those cells of the box have been told."""
        self.plate.accept(box, which)
        self._retexture(box.grown(2))

    def _fill_in(self, t: float) -> None:
        if self._never_seen is None:
            return
        uncovered = self._never_seen & (self.plate.states & HIDDEN | self._near_limbs == 0)
        self._never_seen ^= uncovered
        self.accept(self._grid.bounds, uncovered[:, : self._grid.columns].copy())
        if t - self._started >= OPENING_S and not self._never_seen.any():
            self._never_seen = None

    def _compare(self, now: Image, before: Image, reference: Image, drift: bool = False) -> None:
        black, noise = self._grid.black, int(self._background.noise)
        simd.compare(now, before, reference, self._texture, self._clocks, self._marks, black, noise, 0, drift)

    def _retexture(self, cells: Box) -> None:
        measure_texture(self.plate.reference[0], cells.intersection(self._grid.bounds), self._texture)
