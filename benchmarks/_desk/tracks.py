"""CAD-120's tracks, as the hands and displacements that the appliance works with."""

import json
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from benchmarks._support import data
from edge.extraction.sight import Hand
from edge.geometry import Array, Box, Point
from edge.scene.handling import Act, Span

FPS = 30
LAG = 4
"""Frames over which a velocity is taken. It looks back only."""
STILL_RADII, REST_FRAMES, MOVED_RADII, CLEAR_RADII = 0.2, 8, 1.5, 1.3
ACTS: dict[str, Act] = {"pick": "pickup", "place": "putdown"}


class Grip(NamedTuple):
    """A labelled change in whether a hand holds an object."""

    act: Act
    t: float
    hand: int
    object: int


class Change(NamedTuple):
    """An object has left its resting place or come to one. The hands are looked up between `since` and `t`."""

    act: Act
    object: int
    box: Box
    since: float
    t: float


class Video(NamedTuple):
    subject: str
    past: list[tuple[float, list[Hand]]]
    radius: float
    head: Array
    objects: list[Array]
    """Each of shape (frames, 4): left, top, right, bottom. They have no names."""
    types: list[str]
    spans: list[tuple[Act, Span]]
    grips: list[Grip]
    changes: list[Change]
    id: str
    hands: list[Array]
    hands_seen: list[Array]
    objects_seen: list[Array]


def videos() -> list[Video]:
    tracks: dict[str, dict[str, Array]] = {}
    with np.load(data("cad120-tracks/boxes.npz")) as boxes:
        for key in boxes.files:
            if boxes[key].any():
                tracks.setdefault(key.split("/")[0], {})[key.split("/")[1]] = boxes[key].astype(float)
    with zipfile.ZipFile(data("cad120-tracks/evar_annotations.zip")) as archive:
        clips = [line.split(", ") for line in archive.read("annotations/video_clips.txt").decode().splitlines()]
        names = [name for name in archive.namelist() if "/all/" in name and name.endswith(".json")]
        labels = (json.loads(archive.read(name)) for name in sorted(names))
        return [_video(tracks[each["video_id"]], each, clips) for each in labels]


def _video(tracks: dict[str, Array], labels: dict[str, Array], clips: list[list[str]]) -> Video:
    hands = {int(name[-1]): track for name, track in tracks.items() if name.startswith("hand")}
    names = [name for name in tracks if not name.startswith(("hand", "head"))]
    radius = float(np.median(np.concatenate([track[track[:, 2] > 0, 2:].mean(axis=1) for track in hands.values()]))) / 2
    past: list[tuple[float, list[Hand]]] = [(frame / FPS, []) for frame in range(len(tracks["head_1"]))]
    for id_, track in hands.items():
        path = centres(_filled(track))
        velocity = (path - path[np.maximum(np.arange(len(path)) - LAG, 0)]) * FPS / LAG
        for frame in np.flatnonzero(track[:, 2]).tolist():
            at = tuple(path[frame].tolist())
            past[frame][1].append(Hand(id_, at, at, radius, at, tuple(velocity[frame].tolist())))
    spans = [
        (ACTS[name], ((int(first) - 1) / FPS, (int(last) - 1) / FPS))
        for _, _, video, first, last, name in clips
        if video == labels["video_id"] and name in ACTS
    ]
    objects, types = [_filled(tracks[name]) for name in names], [name.rsplit("_", 1)[0] for name in names]
    grips = list(_grips(labels, names))
    video = Video(
        str(labels["person_id"]), past, radius, _filled(tracks["head_1"]), objects, types, spans, grips, [],
        str(labels["video_id"]), [_filled(track) for track in hands.values()],
        [track[:, 2] > 0 for track in hands.values()], [tracks[name][:, 2] > 0 for name in names],
    )  # fmt: skip
    return video._replace(changes=list(_changes(video)))


def _grips(labels: dict[str, Array], names: list[str]) -> Iterator[Grip]:
    for relation in labels["relations"]:
        hand, thing = relation["obj_ids"]
        if hand.startswith("hand") and thing in names:
            states = [(n, state) for n, state in enumerate(relation["rel_list"]) if state in ("holding", "not_holding")]
            for (last, before), (first, after) in pairwise(states):
                if before != after:
                    act: Act = "pickup" if after == "holding" else "putdown"
                    yield Grip(act, (last + first) / 2 / FPS, int(hand[-1]), names.index(thing))


def _filled(track: Array) -> Array:
    """As corners. An unseen thing is where it was last seen."""
    seen = track[:, 2] > 0
    held = track[np.maximum.accumulate(np.where(seen, np.arange(len(track)), seen.argmax()))]
    return np.column_stack([held[:, :2], held[:, :2] + held[:, 2:]])


def centres(boxes: Array) -> Array:
    return np.asarray((boxes[:, :2] + boxes[:, 2:]) / 2)


def _changes(video: Video) -> Iterator[Change]:
    """What the extraction layer would report. An object is found only when it is still, with no hand on it."""
    for index, boxes in enumerate(video.objects):
        still, clear = _still(boxes, video.radius), _clear(video, boxes)
        carried_in = _has_moved(boxes[0], boxes[min(FPS, len(boxes) - 1)], video.radius / 2) and not clear[0]
        seen = None if carried_in else 0
        for frame, box in enumerate(boxes):
            if seen is not None and _has_moved(boxes[seen], box, video.radius):
                yield Change("pickup", index, Box(*boxes[seen].tolist()), max(seen / FPS, frame / FPS - 2), frame / FPS)
                seen = None
            elif still[frame] and clear[frame]:
                if seen is None:
                    arrived = frame - int(np.argmin(still[frame::-1])) - REST_FRAMES
                    yield Change("putdown", index, Box(*box.tolist()), arrived / FPS, frame / FPS + 0.5)
                seen = frame


def _has_moved(one: Array, other: Array, radius: float) -> bool:
    """Both edges have, along some axis. A door that swings moves only one."""
    left, top, right, bottom = ((other - one) / (MOVED_RADII * radius)).tolist()
    return any(min(edges) > 1 or max(edges) < -1 for edges in ((left, right), (top, bottom)))


def _still(boxes: Array, radius: float) -> Array:
    path = centres(boxes)
    drift = np.linalg.norm(path - path[np.maximum(np.arange(len(path)) - REST_FRAMES, 0)], axis=1)
    return np.asarray((drift < STILL_RADII * radius) & (np.arange(len(path)) >= REST_FRAMES))


def _clear(video: Video, boxes: Array) -> Array:
    """No hand is on it. One that is out of sight is taken to be where it was."""
    clear, places = [], dict[int, Point]()
    for (_, hands), box in zip(video.past, boxes.tolist(), strict=True):
        places |= {hand.id: hand.centre for hand in hands}
        clear.append(not any(map(Box(*box).grown(CLEAR_RADII * video.radius).contains, places.values())))
    return np.array(clear)
