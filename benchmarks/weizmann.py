"""Silhouette covariance on the Weizmann actions of Gorelick, Blank, Shechtman, Irani and Basri."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from pyriemann.utils.base import logm

from benchmarks._shapes import silhouettes
from benchmarks._shapes.bodies import replayed
from benchmarks._support import cpu_seconds, data, show
from edge.geometry import Array
from edge.models.covariance import SHAPE, Segments, descriptors, riemannian
from edge.models.covariance_changes import Peaks, least_outlier
from edge.models.covariance_gallery import Gallery, majority
from native.tunnel import FEATURES, FRAMES

REPEATS = "lena_run2", "lena_skip2", "lena_walk2"
VIDEOS = "eli_jack", "ido_walk", "lyova_walk"
STRIDE, KEPT = 4, 2
"""Every fourth segment is tested, as in the paper, and every second is kept in the gallery."""
REACH, CONFIDENCE = 22, 0.8


class Clip(NamedTuple):
    person: str
    action: str
    masks: Array
    described: Array


def run(arguments: list[str]) -> dict[str, Any]:
    clips = _clips()
    figures: dict[str, Any] = {}
    figures["segments"], figures["clips"] = _recognition(clips, lambda one, other: one is other)
    figures["person_segments"], figures["person_clips"] = _recognition(clips, lambda a, b: a.person == b.person)
    figures |= _papers_rule(clips) | _changes(clips) | _speed(clips) | _videos(clips)
    show("Weizmann, 8-frame segments", ["measure", "figure"], figures.items())
    return figures


def _clips() -> list[Clip]:
    with np.load(data("weizmann/masks.npz")) as file:
        masks = {key: np.ascontiguousarray(file[key]).view(np.uint8) for key in sorted(file) if key not in REPEATS}
    names = [(key.removesuffix("1") if key[:-1] + "2" in REPEATS else key).split("_") for key in masks]
    return [Clip(who, what, each, descriptors(each)) for (who, what), each in zip(names, masks.values(), strict=True)]


def _gallery(clips: list[Clip]) -> Gallery:
    return Gallery([clip.action for clip in clips], [clip.described[::KEPT] for clip in clips])


def _recognition(clips: list[Clip], left_out: Callable[[Clip, Clip], bool]) -> tuple[float, float]:
    votes = []
    for clip in clips:
        gallery = _gallery([other for other in clips if not left_out(clip, other)])
        votes.append([gallery.nearest(descriptor)[0] for descriptor in clip.described[::STRIDE]])
    right = sum(each.count(clip.action) for clip, each in zip(clips, votes, strict=True))
    won = sum(majority(each) == clip.action for clip, each in zip(clips, votes, strict=True))
    return right / sum(map(len, votes)), won / len(clips)


def _papers_rule(clips: list[Clip]) -> dict[str, float]:
    """The covariance alone and the single nearest segment. The Riemannian metric ranks the 30 nearest."""
    matrices = [_covariances(clip.masks)[::STRIDE] for clip in clips]
    owners = np.repeat(np.arange(len(clips)), list(map(len, matrices)))
    actions, stack = np.array([clip.action for clip in clips])[owners], np.array([m for ms in matrices for m in ms])
    logs = np.vstack([clip.described[::STRIDE, :SHAPE] for clip in clips])
    near = np.where(owners[:, None] == owners, np.inf, np.square(logs).sum(axis=1) - 2 * logs @ logs.T).argsort()[
        :, :30
    ]
    nearest = [some[riemannian(matrix, stack[some]).argmin()] for matrix, some in zip(stack, near, strict=True)]
    return {
        "plain_log_euclidean": float(np.mean(actions[near[:, 0]] == actions)),
        "plain_riemannian": float(np.mean(actions[nearest] == actions)),
    }


def _covariances(masks: Array) -> list[Array]:
    segments = Segments()
    return [segments.covariance()[0] for mask in masks if segments.push(mask)]


def _peaks(described: Iterable[Array]) -> dict[int, float]:
    """Scores by frame."""
    peaks = Peaks(REACH)
    found = ((frame, peaks.push(descriptor)) for frame, descriptor in enumerate(described, FRAMES - 1))
    return {frame - peak.age: peak.score for frame, peak in found if peak}


def _changes(clips: list[Clip]) -> dict[str, float]:
    """A change counts only in the very 8 frames that hold it. What is usual is learned from the other people."""
    usual = [(clip.person, score) for clip in clips for score in _peaks(_held(clip.described)).values()]
    missed = false = changes = segments = 0
    for person in {clip.person for clip in clips}:
        own = [clip.masks for clip in clips if clip.person == person]
        least = least_outlier([score for who, score in usual if who != person], CONFIDENCE)
        peaks = _peaks(_held(descriptors(np.concatenate(own))))
        found = {frame // FRAMES for frame, score in peaks.items() if score > least}
        *true, end = (np.cumsum(list(map(len, own))) // FRAMES).tolist()
        missed, false = missed + len(set(true) - found), false + len(found - set(true))
        changes, segments = changes + len(true), segments + end
    return {"changes": changes, "changes_missed": missed / changes, "changes_false": false / (segments - changes)}


def _held(described: Array) -> Array:
    """With the last segment repeated for as long as a peak waits to be told."""
    return np.pad(described, ((0, REACH), (0, 0)), "edge")


def _speed(clips: list[Clip]) -> dict[str, float]:
    """Microseconds to describe and match a segment. The peer has the same gallery, with its logarithms ready."""
    gallery, tests = _gallery(clips), [clip.masks for clip in clips[::11]]
    logs = np.vstack([clip.described[::KEPT, :SHAPE] for clip in clips] * 2)
    squares, upper = np.square(logs).sum(axis=1), np.triu_indices(FEATURES)
    segments, nobody = Segments(), np.zeros((1, 1), np.uint8)

    def ours() -> list[object]:
        found: list[object] = []
        for masks in tests:
            segments.push(nobody)
            ready = (segments.push(mask) and (frame + 1) % STRIDE == 0 for frame, mask in enumerate(masks))
            found += [gallery.nearest(segments.descriptor()) for is_ready in ready if is_ready]
        return found

    def peer() -> list[object]:
        parts = (masks[at : at + FRAMES] for masks in tests for at in range(0, len(masks) - FRAMES + 1, STRIDE))
        found = (logm(silhouettes.covariance(part.view(bool)))[upper].astype(np.float32) for part in parts)
        return [(squares - logs @ (2 * each)).argmin() for each in found]

    ours_us, peer_us = (1e6 * cpu_seconds(work) / len(work()) for work in (ours, peer))
    return {"segment_us": ours_us, "peer_us": peer_us, "speedup": peer_us / ours_us}


def _videos(clips: list[Clip]) -> dict[str, Any]:
    seen = {name.split("_")[0] for name in VIDEOS}
    lessons = [(clip.action, clip.masks) for clip in clips if clip.person not in seen]
    told = dict(zip(VIDEOS, replayed(lessons, [data(f"weizmann/{name}.avi") for name in VIDEOS]), strict=True))
    return {"videos": sum(set(names) == {video.split("_")[1]} for video, names in told.items()), "videos_told": told}
