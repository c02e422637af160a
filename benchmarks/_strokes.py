"""The pen strokes of Wobbrock, Wilson and Li (UIST 2007), without the first subject."""

import numpy as np

from benchmarks._support import data
from edge.geometry import Array


class Strokes:
    def __init__(self) -> None:
        with np.load(data("strokes/gestures.npz")) as file:
            kept = file["subject"] != file["subject"].min()
            points = file["points"]
            paths = np.split(points[:, 0] + 1j * points[:, 1], file["offsets"][1:-1])
            self.paths: list[Array] = [paths[index] for index in np.flatnonzero(kept)]
            self.person: Array = file["subject"][kept]
            self.label: Array = np.unique(file["label"][kept], return_inverse=True)[1]
        self.people: list[int] = np.unique(self.person).tolist()

    def examples(self, person: int, count: int) -> list[Array]:
        """For each class, the indices of a seeded choice of one person's strokes."""
        rng = np.random.default_rng(person)
        own = (np.flatnonzero((self.person == person) & (self.label == label)) for label in np.unique(self.label))
        return [rng.choice(indices, count, replace=False) for indices in own]
