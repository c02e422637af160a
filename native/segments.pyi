from native.arrays import Array, Point

MEAN: int
CHANGE: int
BEFORE: int
AFTER: int
FIRST: int
SINCE: int
PALM: int
TIP: int
ENTRY: int
ARM_SEEN: int
ARM_FIELDS: int
HALF_WIDTH: int
HALF_HEIGHT: int
THING_SEEN: int
THING_FIELDS: int
HAND_SIGNALS: int
BODY_SIGNALS: int
THING_SIGNALS: int
REACH_SIGNALS: int
PAIR_SIGNALS: int
PERSON_SIGNALS: int

class Measurer:
    def __init__(self, arms: Array, head: Array, things: Array, radius: float, facing: Point) -> None: ...
    def fill(self, travel: Array, person: Array, own: Array, reach: Array, pairs: Array) -> None: ...

def merge(weights: Array, order: Array, scale: float, least: int, most: int, bounds: Array) -> int: ...
def summarise(signals: Array, bounds: Array, kinds: Array, context: int, out: Array) -> None: ...
