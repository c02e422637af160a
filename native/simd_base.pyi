from native.arrays import Array, Image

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
def mark_skin(cells: Image, table: Image, black: int, marks: Image) -> None: ...
def pack(now: Image, background: Image, marks: Image, out: Array) -> None: ...
def halve(packed: Array, out: Array) -> None: ...
def crop(packed: Array, columns: int, black: int, centre: complex, step: complex, out: Array) -> None: ...
def resample(
    plane: Image,
    left: float,
    top: float,
    right: float,
    bottom: float,
    samples: int,
    outside: int,
    out: Image,
    channel: int,
) -> None: ...
def widen(picture: Image, gain: float, offset: float, out: Array) -> None: ...
def forward(layers: Array, weights: Array, biases: Array, picture: Array, out: Array) -> None: ...
