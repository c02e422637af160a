from native.arrays import Array, Image
from native.boxes import Box

def measure_texture(luma: Image, box: Box, texture: Image) -> None: ...
def select(marks: Image, first: int, second: int, masks: Image) -> None: ...
def settle(
    now: Image,
    clocks: Image,
    runs: Array,
    blobs: Array,
    columns: int,
    palm: int,
    noisy: bool,
    background: Image,
    marks: Image,
    patches: Array,
    rested: Array,
) -> int: ...
