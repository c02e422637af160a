"""CAD-120 on the paper's own binned features and true segments."""

from typing import NamedTuple

import numpy as np

from benchmarks._support import data
from edge.geometry import Array
from edge.models.mrf_graph import Labels, Segment, Terms
from edge.models.mrf_learning import Example

SUB_ACTIVITIES, AFFORDANCES, ACTIVITIES = 10, 12, 10


class Video(NamedTuple):
    fold: int
    activity: int
    example: Example
    occlusion: Array
    """The paper's extra input to its activity classifier."""


def read_videos() -> list[Video]:
    with np.load(data("cad120") / "features.npz") as file:
        arrays = dict(file)
    kept, occlusions = np.flatnonzero(arrays["fold"] > 0), _read_occlusions()
    activities = np.unique(arrays["activity"][kept], return_inverse=True)[1]
    return [
        Video(int(arrays["fold"][index]), int(activity), _example(arrays, index), occlusions[arrays["video_id"][index]])
        for index, activity in zip(kept, activities, strict=True)
    ]


def _read_occlusions() -> dict[str, Array]:
    lines = map(str.split, (data("cad120") / "occlusion_features.txt").read_text().splitlines())
    return {video: np.array([float(cell.split(":")[1]) for cell in cells]) for video, *cells in lines}


def _example(arrays: dict[str, Array], video: int) -> Example:
    count, rows = arrays["n_objects"][video], range(*arrays["offsets"][video : video + 2])
    terms = (
        arrays["skel"],
        arrays["obj"][:, :count],
        arrays["obj_obj"][:, :count, :count],
        arrays["skel_obj"][:, :count],
        arrays["skel_temporal"],
        arrays["obj_temporal"][:, :count],
    )
    return Example(
        [Segment(range(count), Terms(*(term[row] for term in terms))) for row in rows],
        [Labels(int(arrays["sub_activity"][row]), arrays["affordance"][row, :count].tolist()) for row in rows],
    )
