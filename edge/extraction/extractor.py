"""Frames in, sights out."""

from collections.abc import Sequence
from itertools import count

from edge.camera.frame import Frame
from edge.extraction.grid import layout_of
from edge.extraction.hands.nets import shipped_nets
from edge.extraction.pipeline import Pipeline
from edge.extraction.sight import Sight
from edge.extraction.skin import Skin
from edge.geometry import Point


class Extractor:
    def __init__(self, skin: Skin | None = None, table: Sequence[Point] = (), things: bool = False) -> None:
        """Hands and changes well outside `table`, a polygon in fractions of the picture, are left out.

        With `things`, sights also tell what has come and gone.
        """
        self._table, self._things = table, things
        self.skin = skin or Skin()
        self._ids = count(1)
        shipped_nets()  # now, so that no frame waits for them
        self._pipeline: Pipeline | None = None

    def step(self, frame: Frame) -> Sight:
        if self._pipeline is None or self._pipeline.grid.layout != layout_of(frame):
            self._pipeline = Pipeline(frame, self.skin, self._ids, self._table, self._things)
            return self._pipeline.first(frame)
        return self._pipeline.next(frame)

    def expect(self, hand: int, shift: complex) -> None:
        """In the next frame, a hidden hand may also turn up this many pixels from where it was last seen."""
        if self._pipeline:
            self._pipeline.hands.expect(hand, shift)

    def relearn(self) -> None:
        """The next frame becomes the background, and the skin table starts from its prior."""
        self._pipeline, self.skin = None, Skin()
