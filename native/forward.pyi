from native.arrays import Array

STATES: int
FEATURES: int
FRACTION: int
TABLE_STEP: int
TABLE_SIZE: int
NEVER: int
GREATEST_COST: int
TOTAL_BITS: int

class Forward:
    def __init__(
        self,
        start: Array,
        arrivals: Array,
        forwards: Array,
        end: Array,
        means: Array,
        sharpness: Array,
        peak: Array,
        table: Array,
        states: Array,
        totals: Array,
    ) -> None: ...
    def reset(self) -> None: ...
    def push(self, observations: Array) -> None: ...
    def scores(self, out: Array) -> None: ...
