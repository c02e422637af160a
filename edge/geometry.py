"""Points and boxes.

Inside Catwalk, positions are pixels of the upright frame, origin top left. Configs and events use fractions
of the picture; `Frame.fraction` and `Zone.pixels` convert at those two edges.
"""

import math

from native.arrays import Array as Array
from native.arrays import Image as Image
from native.arrays import Point as Point
from native.boxes import Box as Box


def level_angle(radians: float) -> float:
    """The direction of a line, from -45 up to 135 degrees, so that no level or upright thing is near the wrap."""
    return (radians + math.pi / 4) % math.pi - math.pi / 4
