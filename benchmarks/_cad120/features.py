"""The field on the paper's features: each subject left out in turn, with settings chosen among the other three."""

import time
from collections.abc import Collection, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from benchmarks._cad120.videos import ACTIVITIES, AFFORDANCES, BINS, SUB_ACTIVITIES, Video, read_videos
from benchmarks._support import cpu_seconds, show
from edge.geometry import Array
from edge.models.mrf import Mrf
from edge.models.mrf_activity import Classifier, histogram
from edge.models.mrf_exact import solve_exactly
from edge.models.mrf_graph import Clip
from edge.models.mrf_learning import Training, train

FOLDS = (1, 2, 3, 4)
CANDIDATES = [
    Training(cost=cost, bias=bias, shared=shared)
    for cost, bias, shared in product((0.003, 0.01, 0.03), (1, 10), (0, 0.3))
]
ABLATIONS = {
    "no_object_context": ("reach",),
    "no_object_object": ("pairs",),
    "no_temporal": ("person_change", "object_changes"),
    "no_edges": ("pairs", "reach", "person_change", "object_changes"),
}
"""Without `reach` the person and the objects are labelled apart, so neither has the other's context."""
WINDOW = 8


class Scores(NamedTuple):
    """Shares that are right, of all nodes or videos."""

    affordance: float
    sub_activity: float


def measure() -> dict[str, Any]:
    videos, start = read_videos(), time.process_time()
    chosen = _choose(videos)
    models = {fold: _train(videos, _others(fold), chosen[fold]) for fold in FOLDS}
    seconds = time.process_time() - start
    labels = _label(videos, models)
    _show_folds(videos, labels, chosen)
    figures = {
        **_scores(videos, labels)._asdict(),
        "activity": _activity(videos, labels, occlusion=True),
        "activity_without_occlusion": _activity(videos, labels, occlusion=False),
        "training_seconds": seconds,
        **_by_class(videos, labels),
        **_against_exact(videos, labels, models),
    }
    show("On the paper's features", ("Measure", "Figure"), figures.items())
    variants = _ablations(videos, chosen) | _windows(videos, models)
    show("With less to go on", ("", "Affordance", "Sub-activity"), [(name, *row) for name, row in variants.items()])
    return figures | {name: scores._asdict() for name, scores in variants.items()}


def _others(fold: int) -> set[int]:
    return set(FOLDS) - {fold}


def _train(videos: Sequence[Video], folds: Collection[int], training: Training) -> Mrf:
    examples = [video.example for video in videos if video.fold in folds]
    return train(examples, BINS, SUB_ACTIVITIES, AFFORDANCES, training)


def _label(videos: Sequence[Video], models: dict[int, Mrf]) -> list[Array]:
    return [models[video.fold].label(video.example.clip) for video in videos]


def _scores(videos: Sequence[Video], labels: Sequence[Array]) -> Scores:
    truth = _split([video.example.labels for video in videos])
    return Scores(*(float(np.mean(true == found)) for true, found in zip(truth, _split(labels), strict=True)))


def _split(labels: Sequence[Array]) -> tuple[Array, Array]:
    """All the affordances, and all the sub-activities."""
    return np.concatenate([each[:, 1:].ravel() for each in labels]), np.concatenate([each[:, 0] for each in labels])


def _choose(videos: Sequence[Video]) -> dict[int, Training]:
    merits = {training: _validate(videos, training) for training in CANDIDATES}
    return {fold: CANDIDATES[np.argmax([merits[training][fold] for training in CANDIDATES])] for fold in FOLDS}


def _validate(videos: Sequence[Video], training: Training) -> dict[int, float]:
    """For each test subject, the mean score on each of the other three after training on the remaining two."""
    models = {frozenset(pair): _train(videos, pair, training) for pair in combinations(FOLDS, 2)}
    merits = {}
    for fold in FOLDS:
        inner = [video for video in videos if video.fold != fold]
        labels = _label(inner, {held: models[frozenset(_others(fold) - {held})] for held in _others(fold)})
        merits[fold] = float(np.mean(_scores(inner, labels)))
    return merits


def _show_folds(videos: Sequence[Video], labels: Sequence[Array], chosen: dict[int, Training]) -> None:
    rows = []
    for fold, training in chosen.items():
        tested = [index for index, video in enumerate(videos) if video.fold == fold]
        scores = _scores([videos[index] for index in tested], [labels[index] for index in tested])
        rows.append((fold, training.cost, training.bias, training.shared, *scores))
    show("Each fold", ("Fold", "Cost", "Bias", "Shared", "Affordance", "Sub-activity"), rows)


def _activity(videos: Sequence[Video], labels: Sequence[Array], occlusion: bool) -> float:
    """The classifier learns from the training subjects' true labels, and is tested on the field's."""

    def describe(video: Video, labels: Array) -> Array:
        return np.concatenate([histogram(labels, SUB_ACTIVITIES, AFFORDANCES), video.occlusion * occlusion])

    true = np.array([describe(video, video.example.labels) for video in videos])
    found = np.array(list(map(describe, videos, labels)))
    activities, folds = np.array([(video.activity, video.fold) for video in videos]).T
    right = 0
    for fold in FOLDS:
        classifier = Classifier.fit(true[folds != fold], activities[folds != fold], ACTIVITIES)
        right += int(np.sum(classifier.chances(found[folds == fold]).argmax(axis=1) == activities[folds == fold]))
    return right / len(videos)


def _by_class(videos: Sequence[Video], labels: Sequence[Array]) -> dict[str, float]:
    """F1 with every class counting alike, which rare classes pull down."""
    truth, figures = _split([video.example.labels for video in videos]), {}
    for name, true, found in zip(Scores._fields, truth, _split(labels), strict=True):
        right, either = (np.bincount(each, minlength=true.max() + 1) for each in (true[true == found], [*true, *found]))
        figures[f"{name}_macro_f1"] = float(np.mean(2 * right / either))
    return figures


def _against_exact(videos: Sequence[Video], labels: Sequence[Array], models: dict[int, Mrf]) -> dict[str, float]:
    """The exact solver is timed on ready scores, and the approximate one from the measurements."""
    fields, start = [models[video.fold].field(video.example.clip) for video in videos], time.process_time()
    exact = np.concatenate([solve_exactly(field) for field in fields])
    slow, fast = time.process_time() - start, cpu_seconds(lambda: _label(videos, models))
    return {
        "agreement": float(np.mean(exact == np.concatenate([each[each >= 0] for each in labels]))),
        "speedup": slow / fast,
        "exact_ms": 1000 * slow / len(videos),
        "approximate_ms": 1000 * fast / len(videos),
    }


def _ablations(videos: Sequence[Video], chosen: dict[int, Training]) -> dict[str, Scores]:
    scores = {}
    for name, terms in ABLATIONS.items():
        models = {fold: _train(videos, _others(fold), chosen[fold]._replace(without=terms)) for fold in FOLDS}
        scores[name] = _scores(videos, _label(videos, models))
    return scores


def _windows(videos: Sequence[Video], models: dict[int, Mrf]) -> dict[str, Scores]:
    return {
        f"window_lag_{lag}": _scores(videos, [_slide(models[each.fold], each.example.clip, lag) for each in videos])
        for lag in (0, 1, 2)
    }


def _slide(mrf: Mrf, clip: Clip, lag: int) -> Array:
    """Each segment's labels, as a sliding window gives them `lag` segments later."""
    starts = [max(step + 1 + lag - WINDOW, 0) for step in range(len(clip.present))]
    return np.array([mrf.label(clip.part(start, step + 1 + lag))[step - start] for step, start in enumerate(starts)])
