"""Learns a model from labelled clips: first the field, and then, from what the field makes of them, the rest."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from edge.domains.desk.activities.features import measure
from edge.domains.desk.activities.labelling import NOTHING, Reading, read, vote
from edge.domains.desk.activities.model import Model, Usual, Vocabulary
from edge.domains.desk.activities.segmentation import WAYS
from edge.domains.desk.activities.story import Story, prospect_size
from edge.domains.desk.activities.tracks import LAG, RATE, STRIDE
from edge.domains.desk.activities.truth import (
    Episode,
    Lesson,
    episodes,
    following,
    label_of,
    things_in_hand,
    true_reading,
    vocabulary,
)
from edge.geometry import Array
from edge.models.mrf import Mrf
from edge.models.mrf_activity import Classifier
from edge.models.mrf_bins import Bins
from edge.models.mrf_fusion import learn_trust
from edge.models.mrf_learning import Example, Training, train

BINS = 8
TRAINING = Training(cost=0.004, passes=10, bias=3)
MOST_WINDOWS = 6000
"""Windows overlap, so little is lost by leaving some out of a long training."""
PENALTY = 2.0
AFTERMATH_S = 2.0
"""An activity still counts as going on for this long."""
USUALLY = 0.2
"""What all but this share of the examples have is required."""
SHORTEST = 0.6
"""Of a sub-activity's usual length."""


class Moment(NamedTuple):
    """What the device would have known after one window, and what was true."""

    profile: Array
    activity: int
    outlook: Array
    next_label: int
    prospects: Array
    is_next: list[bool]
    """For each row of `prospects`."""


def learn(lessons: Sequence[Lesson]) -> Model:
    names = vocabulary([span for lesson in lessons for span in lesson.spans])
    done = [episode for lesson in lessons for episode in episodes(lesson.spans)]
    horizon = round(RATE * max((episode.end - episode.start for episode in done), default=0)) + STRIDE
    mrf, trust = _learn_field(lessons, names)
    moments = [moment for lesson in lessons for moment in _replay(lesson, names, mrf, trust, horizon)]
    profiles, activities, outlooks, labels, prospects, is_next = zip(*moments, strict=True)
    no_thing = np.zeros((1, prospect_size(names.counts)))  # so that there is a row even if nothing was ever moved
    return Model(
        names, mrf, trust, _usual(lessons, names), horizon, *_needs(done, lessons, names),
        fit_classifier(np.array(profiles), np.array(activities), len(names.activities) + 1),
        fit_classifier(np.array(outlooks), np.array(labels), names.counts[0]),
        fit_classifier(np.concatenate([no_thing, *prospects]), np.array([0, *chain(*is_next)]), 2),
    )  # fmt: skip


def fit_classifier(features: Array, classes: Array, count: int) -> Classifier:
    """Each feature is scaled to the same spread, since they come in many units."""
    spread = np.append(np.maximum(features.std(axis=0), 0.02), 1)
    return Classifier(Classifier.fit(features / spread[:-1], classes, count, PENALTY).weights / spread[:, None])


def _learn_field(lessons: Sequence[Lesson], names: Vocabulary) -> tuple[Mrf, Array]:
    """One field serves all the segmentations, and the windows take turns with them."""
    windows = [(tracks, lesson.spans) for lesson in lessons for history in lesson.windows for tracks in history]
    readings = [true_reading(*pair, names) for pair in windows[:: math.ceil(len(windows) / MOST_WINDOWS)]]
    examples = [_example(each, WAYS[n % len(WAYS)](each.signals.travel)) for n, each in enumerate(readings)]
    mrf = train(examples, Bins.fit([example.clip for example in examples], BINS), *names.counts, TRAINING)
    votes = [[vote(mrf, signals, way(signals.travel))[:, 0] for way in WAYS] for _, signals, _ in readings]
    truth = np.concatenate([reading.labels[:, 0] for reading in readings])
    return mrf, learn_trust(np.concatenate(votes, axis=1), truth, names.counts[0])


def _example(reading: Reading, bounds: Array) -> Example:
    """A segment has the labels of its middle step, and counts for its length."""
    lengths, middles = np.diff(bounds), (bounds[:-1] + bounds[1:]) // 2
    return Example(measure(reading.signals, bounds), reading.labels[middles], lengths / lengths.mean())


def _usual(lessons: Sequence[Lesson], names: Vocabulary) -> tuple[Usual, ...]:
    """No more steps can be asked for than are in sight when a run begins."""
    usual, held = [Usual(0, False)], [things_in_hand(lesson) for lesson in lessons]
    spans = [(span, span in things) for lesson, things in zip(lessons, held, strict=True) for span in lesson.spans]
    for name in names.sub_activities:
        lengths, has_thing = zip(
            *((span.end - span.start, has) for span, has in spans if span.name == name), strict=True
        )
        steps = round(SHORTEST * RATE * float(np.quantile(lengths, USUALLY)))
        usual.append(Usual(min(steps, LAG), bool(np.mean(has_thing) >= 1 - USUALLY)))
    return tuple(usual)


def _replay(lesson: Lesson, names: Vocabulary, mrf: Mrf, trust: Array, horizon: int) -> Iterator[Moment]:
    done, things = episodes(lesson.spans), things_in_hand(lesson)
    for history in lesson.windows:
        story, readings = Story(names.counts), [read(mrf, trust, tracks) for tracks in history]
        for reading in readings:
            story.add(reading)
            going = [each.name for each in done if each.start < story.end / RATE < each.end + AFTERMATH_S]
            coming = following(lesson.spans, reading.tracks.end / RATE)
            label = label_of(coming.name, names.sub_activities) if coming else NOTHING
            is_next = [name == things.get(coming) for name in reading.tracks.names] if coming else []
            yield Moment(
                story.profile(story.recent(horizon)), label_of(going[-1], names.activities) if going else NOTHING,
                story.outlook(reading), label, story.prospects(reading, label)[: len(is_next)], is_next,
            )  # fmt: skip


def _needs(done: Sequence[Episode], lessons: Sequence[Lesson], names: Vocabulary) -> tuple[Array, Array]:
    """Half of the usual number of each sub-activity is enough, since some are missed and help must come in time."""
    needs, telling = np.zeros((2, len(names.activities) + 1, names.counts[0]))
    everywhere = Counter(span.name for lesson in lessons for span in lesson.spans)
    for row, activity in enumerate(names.activities, 1):
        counts = [[each.parts.count(name) for name in names.sub_activities] for each in done if each.name == activity]
        needs[row, 1:] = np.ceil(np.quantile(counts, USUALLY, axis=0, method="lower") / 2)
        telling[row, 1:] = np.sum(counts, axis=0) / [everywhere[name] for name in names.sub_activities]
    return needs, telling * (needs > 0)
