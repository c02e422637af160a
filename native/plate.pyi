from native.arrays import Array, Image
from native.boxes import Box

HIDDEN: int
PENDING: int
DISMISSED: int

class Plate:
    picture: Image
    reference: Image
    states: Image
    seen: Array
    since: Array
    came: Array
    altered: Array
    first_since: Array

    def __init__(self, picture: Image, reference: Image, t: float) -> None: ...
    def refresh(self, now: Image, marks: Image, hidden: Image, t: float) -> None: ...
    def note(self, marks: Image, sink_s: float, kept: Image) -> tuple[int, int]: ...
    def next_layer(self, layer: Image) -> int: ...
    def keep(self, box: Box) -> None: ...
    def accept(self, box: Box, which: Image) -> None: ...
