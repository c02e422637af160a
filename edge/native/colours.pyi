from edge.geometry import Array, Image

LEVELS: int
HUES: int
UNITY: int

def mark_skin(cells: Image, runs: Array, table: Image, black: int, marks: Image) -> None: ...
def count_colours(cells: Image, black: int, counts: Array) -> None: ...
def survey(
    now: Image, before: Image, background: Image, marks: Image, width: int, step: int, black: int
) -> tuple[int, int, int, int]: ...
