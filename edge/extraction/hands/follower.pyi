from collections.abc import Iterator

from edge.extraction.background import Background
from edge.extraction.grid import Grid
from edge.extraction.sight import Hand
from edge.extraction.skin import Skin
from edge.geometry import Array, Image
from edge.models.net import Net

class Palm:
    centre: complex
    axis: complex
    tip: complex
    forearm: complex
    radius: float
    odds: float

    def __init__(self, centre: complex, axis: complex, tip: complex = 0, forearm: complex = 0) -> None: ...

def encode(guess: Palm, truth: Palm) -> list[float]: ...

class PalmNet:
    def __init__(self, grid: Grid, background: Background, skin: Image, net: Net | None = None) -> None: ...
    def cut(self, guess: Palm) -> Array: ...
    def look(self, guess: Palm) -> Palm: ...

class Guesser:
    def __init__(self, grid: Grid) -> None: ...
    def guess(self, marks: Image, wanted: int, barred: int, usual_radius: float = 0) -> list[Palm]: ...

class Follower:
    usual_radius: float

    def __init__(
        self, grid: Grid, background: Background, skin: Skin, off_table: Array, ids: Iterator[int]
    ) -> None: ...
    def first(self, t: float) -> list[Hand]: ...
    def next(self, t: float) -> list[Hand]: ...
    def expect(self, hand: int, shift: complex) -> None: ...
