from native.arrays import Array, Image
from native.boxes import Box

LEVELS: int
HUES: int
UNITY: int

def count_colours(cells: Image, box: Box, step: int, black: int, counts: Array) -> None: ...
def survey(
    now: Image, before: Image, background: Image, marks: Image, width: int, step: int, black: int
) -> tuple[int, int, int, int]: ...
