from edge.geometry import Array, Image

STEP: int

def find_peaks(luma: Image, runs: Array, least: int, depths: Array, peaks: Array) -> int: ...
