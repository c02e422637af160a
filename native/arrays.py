"""The types that kernels take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]
Image = NDArray[np.uint8]
Array = NDArray[Any]
