from enum import IntEnum

from native.arrays import Array

_Rows = tuple[Array, Array, Array, Array]

class Move(IntEnum):
    MISSED = -1
    WHOLE = -2
    BEGUN = -3
    CLOSE = -4

class Automaton:
    def __init__(
        self,
        terminals: dict[str, int],
        arcs: _Rows,
        nested: Array,
        target: Array,
        endings: tuple[Array, Array],
        corners: _Rows,
        units: _Rows,
    ) -> None: ...

class Chart:
    @property
    def full(self) -> bool: ...
    def __init__(self, grammar: Automaton, missed: dict[str, float], gap: int, beam: float, memory: int) -> None: ...
    def reset(self) -> None: ...
    def step(self, likelihoods: dict[str, float], spurious: float, floor: float) -> bool: ...
    def log_probability(self) -> float: ...
    def marks(self) -> list[float]: ...
    def expected(self) -> list[float]: ...
    def derivation(self) -> tuple[float, list[tuple[int, int]]]: ...
