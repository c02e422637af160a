"""Names a segment by its nearest neighbours among examples."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from edge.geometry import Array
from edge.models.covariance import SIZE, mirrored

NEIGHBOURS = 3
"""One example can be near by build or clothes alone, so a name is judged by its nearest few."""
# Mirroring keeps some axes and negates the others, so one pass over the examples serves their mirror images too.
_SIGNS, _AXES = np.linalg.eigh(mirrored(np.eye(SIZE, dtype=np.float32)))
_EVEN, _ODD = _AXES.T[_SIGNS > 0], _AXES.T[_SIGNS < 0]


class Gallery:
    def __init__(self, names: Sequence[str], examples: Sequence[Array]) -> None:
        """An example is the descriptors of one performance. Its mirror image counts as the same example."""
        self.names = sorted(set(names))
        points = np.vstack(examples, dtype=np.float32)
        self._even, self._odd = _EVEN @ points.T, _ODD @ points.T
        self._halves = np.square(points).sum(axis=1) / 2
        self._starts = np.cumsum([0, *map(len, examples[:-1])])
        self._owners = np.array([[0 if name == each else np.inf for name in names] for each in self.names])
        self._neighbours = min(NEIGHBOURS, *Counter(names).values())

    def nearest(self, descriptor: Array) -> tuple[str, float]:
        """The name, and the mean distance to its nearest examples."""
        products = _EVEN @ descriptor @ self._even + np.abs(_ODD @ descriptor @ self._odd)
        squares = 2 * np.minimum.reduceat(self._halves - products, self._starts)
        by_name = np.sqrt(np.maximum(squares + descriptor @ descriptor, 0)) + self._owners
        by_name.sort(axis=1)
        sums = by_name[:, : self._neighbours].sum(axis=1)
        return self.names[sums.argmin()], float(sums.min()) / self._neighbours


def majority(votes: Iterable[str]) -> str:
    return Counter(votes).most_common(1)[0][0]
