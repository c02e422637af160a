from edge.geometry import Array, Image

instructions: str
avx2_runs_here: bool

def shrink(plane: Image, across: int, down: int, cells: Image, columns: int) -> None: ...
def compare(
    now: Image,
    before: Image,
    background: Image,
    texture: Image,
    clocks: Image,
    marks: Image,
    black: int,
    noise: int,
    ticks: int,
    drift: bool,
) -> None: ...
def forward(layers: Array, weights: Array, biases: Array, values: Array) -> int: ...
