from edge.geometry import Array, Image

SIDE: int
CHANNELS: int

def crop(
    now: Image,
    background: Image,
    marks: Image,
    skin: Image,
    columns: int,
    black: int,
    centre: complex,
    step: complex,
    out: Array,
) -> None: ...
