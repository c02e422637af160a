"""The figure model following a walker in a real video, with switching dynamics learned from motion capture."""

from pathlib import Path

import cv2
import numpy as np

from benchmarks._dynamics.mocap import JOINTS, gait_model, side_view, skeleton, takes
from benchmarks._support import data
from edge.camera.frame import Frame
from edge.camera.source import open_source
from edge.geometry import Array, Image
from edge.models.figure import Figure, Link, posture_of
from edge.models.slds import Filter

CLIP = "ido_walk"
# The trunk, then each thigh and its shin. They were placed by a model, on the first frame only.
LINKS = [Link(None, 8), Link(None, 5), Link(1, 4), Link(None, 5), Link(3, 4)]
FIRST = posture_of(25 + 82j, [0.5 - 40j, 7 + 14j, 8 + 14j, -5 + 14j, -8 + 14j])
DOUBT = np.array([3, 1, 0.03, *[0.08] * 4, *[0.3] * 5])
LEGS, LENGTHS = slice(3, 7), slice(7, None)
HIPS_KNEES_ANKLES = [[2, 3, 4], [8, 9, 10]]
ZOOM = 2
COLOURS = (0, 255, 255), (60, 60, 255), (60, 60, 255), (255, 220, 0), (255, 220, 0)


def followed() -> tuple[list[Frame], Array]:
    """The frames, and the start and end of each link in each."""
    with open_source(data(f"weizmann/{CLIP}.avi")) as footage:
        frames = list(footage)
    legs = [np.array([_leg_angles(pose) for pose in take[:340:5, JOINTS]]) for take in takes("train/walking")[:8]]
    model = gait_model([*legs, *(each[:, [2, 3, 0, 1]] for each in legs)])[0]
    gait = Filter(model._replace(blur=0.05**2 * np.eye(4), mean=np.tile(FIRST[LEGS], 2), spread=1e-3 * np.eye(8)))
    figure, postures = Figure(LINKS, FIRST, frames[0].y), [FIRST, FIRST]
    for frame in frames[1:]:
        gait.step(postures[-1][LEGS])
        guess = postures[-1].copy()
        guess[0] += postures[-1][0] - postures[-2][0]
        guess[LEGS], guess[LENGTHS] = gait.forecast(), FIRST[LENGTHS]
        postures.append(figure.fit(frame.y, guess, DOUBT))
    return frames, np.array([figure.bones(posture) for posture in postures[1:]])


def legs_on_silhouette(bones: Array) -> tuple[float, float]:
    """The share of the legs' length that lies on the data set's silhouettes; and the same if the legs never moved."""
    masks = np.load(data("weizmann/masks.npz"))[CLIP]

    def share(ends: Array) -> float:
        points = np.linspace(ends[:, 0, 1:], ends[:, 1, 1:], 10).transpose(1, 0, 2).round()
        return float(np.mean([m[p.imag.astype(int), p.real.astype(int)] for m, p in zip(masks, points, strict=True)]))

    return share(bones), share(bones[0] + bones[:, :1, :1] - bones[0, 0, 0])


def draw_walker(path: Path, pictures: list[Image], bones: Array) -> None:
    tiles = []
    for behind, (starts, ends) in zip(pictures[::4], bones[::4], strict=True):
        picture = np.asarray(cv2.resize(behind, None, fx=ZOOM, fy=ZOOM), np.uint8)
        for start, end, colour in zip(starts, ends, COLOURS, strict=True):
            _line(picture, (start + 0.25 + 0.25j) * ZOOM, (end + 0.25 + 0.25j) * ZOOM, colour)
        left = ZOOM * min(max(round(starts[0].real) - 21, 0), behind.shape[1] - 42)
        tiles.append(picture[36 * ZOOM : 120 * ZOOM, left : left + 42 * ZOOM])
    cv2.imwrite(str(path), np.hstack(tiles))


def draw_gaits(path: Path, gaits: list[Array]) -> None:
    picture = np.full((130 * len(gaits), 920, 3), 255, np.uint8)
    for row, poses in enumerate(gaits):
        for column, pose in enumerate(poses[::3]):
            places = 3.8 * pose + complex(35 + 56 * column, 50 + 130 * row)
            for joint, parent in enumerate(skeleton()["parent"][1:], 1):
                _line(
                    picture, places[parent], places[joint], (40, 40, 200) if 6 < joint < 13 or joint > 28 else (0, 0, 0)
                )
    cv2.imwrite(str(path), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])


def _line(picture: Image, start: complex, end: complex, colour: tuple[int, int, int]) -> None:
    cv2.line(
        picture, (round(start.real), round(start.imag)), (round(end.real), round(end.imag)), colour, 1, cv2.LINE_AA
    )


def _leg_angles(pose: Array) -> Array:
    return np.asarray(np.angle(np.diff(side_view(pose)[HIPS_KNEES_ANKLES]) / 1j).ravel() + np.pi / 2)
