"""CAD-120 from 2-D tracks alone, through the appliance's own windows, segmentation, features and learning."""

import csv
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks._activities import anticipation_counts, shares
from benchmarks._desk.tracks import FPS, Video, centres, videos
from benchmarks._support import data, show
from edge.domains.desk.activities.labelling import Reading, read, vote
from edge.domains.desk.activities.learning import fit_classifier, learn
from edge.domains.desk.activities.model import Model
from edge.domains.desk.activities.segmentation import WAYS
from edge.domains.desk.activities.spans import Labelled
from edge.domains.desk.activities.story import Story
from edge.domains.desk.activities.tracks import GAP, MAX_THINGS, RATE, STRIDE, WINDOW, Signals, Tracks
from edge.domains.desk.activities.truth import Lesson, label_of
from edge.geometry import Array

EVERY = FPS // RATE
USES = {
    "reaching": ("reachable", ""),
    "moving": ("movable", ""),
    "placing": ("placeable", ""),
    "opening": ("openable", ""),
    "closing": ("closable", ""),
    "pouring": ("pourable", "pour_to"),
    "cleaning": ("cleaner", "cleanable"),
    "drinking": ("drinkable", ""),
    "eating": ("", ""),
}
"""What a user would write in the table. Which track each row is about is worked out from the tracks."""


class Take(NamedTuple):
    subject: str
    activity: str
    lesson: Lesson
    frames: list[tuple[int, str]]
    """Each labelled frame's number, from 0, and sub-activity."""


def measure() -> dict[str, float]:
    takes, counts = list(_takes()), dict[str, Counter[str]]()
    for subject in sorted({take.subject for take in takes}):
        training = [take for take in takes if take.subject != subject]
        counts[subject] = _fold(training, [take for take in takes if take.subject == subject])
    columns = {subject: shares(each) for subject, each in counts.items()}
    columns["all"] = shares(sum(counts.values(), Counter()))
    rows = ((key, *(column[key] for column in columns.values())) for key in columns["all"])
    show("CAD-120 from 2-D tracks, leaving one subject out", ["measure", *columns], rows)
    return {f"tracks_{key}": figure for key, figure in columns["all"].items()}


def _fold(training: list[Take], testing: list[Take]) -> Counter[str]:
    """As in the paper, the activity is that of a whole video, and one of the ten."""
    model, counts = learn([take.lesson for take in training]), Counter[str]()
    activities = model.names.activities
    profiles = np.array([_profile(model, _readings(model, take)) for take in training])
    classifier = fit_classifier(profiles, np.array([activities.index(t.activity) for t in training]), len(activities))
    for take in testing:
        readings = _readings(model, take)
        counts["sub_activity"] += _frames_right(model, take, readings)
        for way in WAYS:
            alone = [each._replace(labels=vote(model.mrf, each.signals, way(each.signals.travel))) for each in readings]
            counts[f"sub_activity_{way.__name__}"] += _frames_right(model, take, alone)
            counts[f"of sub_activity_{way.__name__}"] += len(take.frames)
        counts["activity"] += activities[classifier.chances(_profile(model, readings)).argmax()] == take.activity
        counts.update({"of sub_activity": len(take.frames), "of activity": 1})
        counts.update(anticipation_counts(model, readings, take.lesson.spans, [t.lesson.spans for t in training]))
    return counts


def _readings(model: Model, take: Take) -> list[Reading]:
    return [read(model.mrf, model.trust, tracks) for tracks in take.lesson.windows[0]]


def _profile(model: Model, readings: list[Reading]) -> Array:
    story = Story(model.names.counts)
    for reading in readings:
        story.add(reading)
    return story.profile(story.recent(story.end))


def _frames_right(model: Model, take: Take, readings: list[Reading]) -> int:
    story, labels = Story(model.names.counts), np.zeros(readings[-1].tracks.end + 1, int)
    for run in (run for reading in readings for run in story.add(reading)):
        labels[run.start : run.end + 1] = run.label
    return sum(int(labels[frame // EVERY]) == label_of(name, model.names.sub_activities) for frame, name in take.frames)


def _takes() -> Iterator[Take]:
    with (data("cad120") / "videos.csv").open() as file:
        activities = {row["video_id"]: row["activity"] for row in csv.DictReader(file) if row["fold"] != "-1"}
    with (data("cad120") / "labeling.txt").open() as file:
        rows = [(video, int(first) - 1, int(last), name) for video, first, last, name, *_ in csv.reader(file)]
    for video in (video for video in videos() if video.id in activities):
        own, activity = [row[1:] for row in rows if row[0] == video.id], activities[video.id]
        spans = [Labelled(name, a / FPS, b / FPS, activity, *USES[name]) for a, b, name in own if name != "null"]
        frames = [(frame, name) for first, end, name in own for frame in range(first, end)]
        yield Take(video.subject, activity, Lesson([list(_windows(_tracks(video)))], spans), frames)


def _tracks(video: Video) -> Tracks:
    """The person faces the bottom of the picture. A box has no fingertip, and the arms come from the head."""
    head, flat = centres(video.head), np.zeros(len(video.head))
    head = np.column_stack([head, flat])
    palms = [np.column_stack([centres(boxes), flat]) for boxes in video.hands]
    arms = [np.column_stack([at, at, head, seen]) for at, seen in zip(palms, video.hands_seen, strict=True)]
    things = [
        np.column_stack([centres(boxes), flat, (boxes[:, 2:] - boxes[:, :2]) / 2, seen])
        for boxes, seen in zip(video.objects, video.objects_seen, strict=True)
    ]
    stepped = (_stepped(each) for each in (np.stack((arms * 2)[:2], axis=1), head, np.stack(things, axis=1)))
    return Tracks(
        0, next(stepped), next(stepped), next(stepped), list(map(str, range(len(things)))), video.radius, (0, 1)
    )


def _stepped(frames: Array) -> Array:
    whole = frames[: len(frames) - len(frames) % EVERY]
    return np.asarray(whole.reshape(-1, EVERY, *frames.shape[1:]).mean(axis=1), np.float32)


def _windows(whole: Tracks) -> Iterator[Tracks]:
    """Each has the things that moved most in it or came nearest the hand."""
    for end in (*range(STRIDE, whole.end, STRIDE), whole.end):
        rows = slice(max(end - WINDOW, 0), end)
        window = whole._replace(
            first=rows.start, arms=whole.arms[rows], head=whole.head[rows], things=whole.things[rows]
        )
        moved = np.ptp(window.things[:, :, :2], axis=0).sum(axis=1) / whole.radius
        kept = np.argsort(Signals.of(window).reach[:, :, GAP].min(axis=0) - moved, kind="stable")[:MAX_THINGS]
        things = np.ascontiguousarray(window.things[:, kept])
        yield window._replace(things=things, names=[whole.names[index] for index in kept], last=end == whole.end)
