"""Has MediaPipe Hands label the real pictures."""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from benchmarks._speed.peers import python_with_mediapipe
from edge.extraction.hands.palm import Palm
from edge.geometry import Array
from training.sources import WORK, sources

FOLDER = WORK / "real"
LONGEST_SIDE = 480
WRIST, FOREFINGER, KNUCKLES = 0, slice(6, 9), [5, 9, 9, 13]  # of MediaPipe's 21 points


class Photo(NamedTuple):
    path: Path
    use: str
    palms: list[Palm]
    """Those that the teacher is sure of, in pixels."""
    doubtful: list[Palm]
    joints: list[Array]
    """The 21 points of each of `palms`, as complex numbers."""


def _palm(hand: dict[str, Any]) -> Palm:
    pixels, metres = np.array(hand["pixels"]) @ (1, 1j), np.array(hand["metres"])
    wrist, knuckle, pointing = pixels[WRIST], pixels[KNUCKLES].mean(), metres[KNUCKLES].mean(axis=0) - metres[WRIST]
    scale = np.std(pixels) / np.std(metres[:, :2] @ (1, 1j))
    axis = (knuckle - wrist) / abs(knuckle - wrist) * 0.46 * scale * np.linalg.norm(pointing)
    tip = max(pixels[FOREFINGER], key=lambda point: (point / axis).real)
    return Palm(wrist + 0.62 * (knuckle - wrist), axis, tip, axis)


def _label() -> str:
    FOLDER.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, source in enumerate(sources()):
        for index, picture in enumerate(source.pictures()):
            scale = min(LONGEST_SIDE / max(picture.shape), 1)
            paths.append(FOLDER / f"{source.use}-{number:02}-{index:04}.jpg")
            cv2.imwrite(str(paths[-1]), cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    guest = [str(python_with_mediapipe()), "-I", str(Path(__file__).with_name("teacher_guest.py"))]
    lines = subprocess.run(
        guest, input="\n".join(map(str, paths)), stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    return json.dumps({path.name: json.loads(line) for path, line in zip(paths, lines.splitlines(), strict=True)})


def photos() -> list[Photo]:
    labels = FOLDER / "labels.json"
    if not labels.exists():
        labels.write_text(_label(), encoding="utf-8")
    found = []
    for name, hands in json.loads(labels.read_text(encoding="utf-8")).items():
        sure = [_palm(hand) for hand in hands if hand["sure"]]
        others = [_palm(hand) for hand in hands if not hand["sure"]]
        others = [other for other in others if all(abs(other.centre - palm.centre) > palm.radius for palm in sure)]
        joints = [np.array(hand["pixels"]) @ (1, 1j) for hand in hands if hand["sure"]]
        found.append(Photo(FOLDER / name, name.partition("-")[0], sure, others, joints))
    return found
