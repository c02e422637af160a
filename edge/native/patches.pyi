from edge.geometry import Array, Image

def settle(
    now: Image,
    clocks: Image,
    runs: Array,
    blobs: Array,
    columns: int,
    palm: int,
    background: Image,
    marks: Image,
    patches: Array,
    settled: Array,
) -> int: ...
