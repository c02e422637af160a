from edge.geometry import Array

STEP: int

def find_peaks(runs: Array, least: int, depths: Array, peaks: Array) -> int: ...
