"""CAD-120 as the paper's own binned features on the true segments."""

from typing import NamedTuple

import numpy as np

from benchmarks._support import data
from edge.geometry import Array
from edge.models.mrf_bins import Bins
from edge.models.mrf_graph import Clip, Terms
from edge.models.mrf_learning import Example

SUB_ACTIVITIES, AFFORDANCES, ACTIVITIES = 10, 12, 10
KEYS = ("skel", "obj", "obj_obj", "skel_obj", "skel_temporal", "obj_temporal")
BITS = 10
BINS = Bins(Terms(*(np.tile(np.arange(BITS, dtype=np.float32), (count, 1)) for count in (63, 18, 20, 40, 16, 4))))
"""A measurement is read as the number of its cumulative bits that are set, and these give the same bits back."""


class Video(NamedTuple):
    fold: int
    activity: int
    example: Example
    occlusion: Array
    """The paper's extra input to its activity classifier."""


def read_videos() -> list[Video]:
    with np.load(data("cad120") / "features.npz") as file:
        arrays = dict(file)
    kept, occlusions = np.flatnonzero(arrays["fold"] > 0).tolist(), _read_occlusions()
    activities = np.unique(arrays["activity"][kept], return_inverse=True)[1]
    return [
        Video(int(arrays["fold"][index]), int(activity), _example(arrays, index), occlusions[arrays["video_id"][index]])
        for index, activity in zip(kept, activities, strict=True)
    ]


def _read_occlusions() -> dict[str, Array]:
    lines = map(str.split, (data("cad120") / "occlusion_features.txt").read_text().splitlines())
    return {video: np.array([float(cell.split(":")[1]) for cell in cells]) for video, *cells in lines}


def _example(arrays: dict[str, Array], video: int) -> Example:
    rows, objects = slice(*arrays["offsets"][video : video + 2]), slice(arrays["n_objects"][video])
    bits = [arrays[key][rows, *[objects] * (arrays[key].ndim - 2)] for key in KEYS]
    features = Terms(*(each.reshape(*each.shape[:-1], -1, BITS).sum(axis=-1, dtype=np.float32) for each in bits))
    labels = np.column_stack([arrays["sub_activity"][rows], arrays["affordance"][rows, objects]])
    return Example(Clip(features, labels[:, 1:] >= 0), labels)
