import base64
import itertools
import json

import numpy as np
import pytest

from benchmarks._cad120.videos import AFFORDANCES, BINS, SUB_ACTIVITIES, read_videos
from edge.errors import InputError
from edge.formats.stored import parse_stored
from edge.models.mrf import Mrf, label_shapes
from edge.models.mrf_activity import Classifier, histogram
from edge.models.mrf_bins import Bins
from edge.models.mrf_exact import solve_exactly
from edge.models.mrf_file import StoredMrf
from edge.models.mrf_fusion import fuse, learn_trust
from edge.models.mrf_graph import Clip, Terms
from edge.models.mrf_learning import Example, Training, train

OBJECT_AXES = (0, 1, 2, 1, 0, 1)
VALUES = (3, 2, 2, 1, 2, 1)


def random_clip(random, segments, objects, presence=0.8):
    shapes = [(segments, *[objects] * axes, values) for axes, values in zip(OBJECT_AXES, VALUES, strict=True)]
    features = Terms(*(random.normal(size=shape).astype(np.float32) for shape in shapes))
    return Clip(features, random.random((segments, objects)) < presence)


def random_mrf(random, counts=(3, 4), coupling=0.3):
    bins = Bins.fit([random_clip(random, 20, 3)], 4)
    weights = [
        random.normal(size=(thresholds.size + 1, *shape)) * (coupling if len(shape) == 2 else 1)
        for thresholds, shape in zip(bins.thresholds, label_shapes(*counts), strict=True)
    ]
    return Mrf(bins, Terms(*(each.astype(np.float32) for each in weights)))


def energy(mrf, clip, labels):
    """The paper's sum, written out term by term."""

    def term(index, at, *chosen):
        bits = clip.features[index][at][:, None] > mrf.bins.thresholds[index]
        return np.append(bits, 1) @ mrf.weights[index][:, *chosen]

    total = 0
    for step, (doing, *uses) in enumerate(labels):
        here = np.flatnonzero(clip.present[step])
        total += term(0, step, doing) + (term(4, step, labels[step - 1, 0], doing) if step else 0)
        total += sum(term(2, (step, a, b), uses[a], uses[b]) for a, b in itertools.permutations(here, 2))
        for one in here:
            total += term(1, (step, one), uses[one]) + term(3, (step, one), doing, uses[one])
            if step and clip.present[step - 1, one]:
                total += term(5, (step, one), labels[step - 1, 1 + one], uses[one])
    return total


@pytest.mark.parametrize(("segments", "objects"), [(1, 0), (5, 0), (1, 3), (6, 4), (3, 16)])
def test_the_field_and_the_kernel_both_hold_all_six_terms(segments, objects):
    random = np.random.default_rng(segments + objects)
    mrf, clip = random_mrf(random, coupling=0.1), random_clip(random, segments, objects)
    clip.features.person[0, 0] = np.nan
    field, labels, anything = mrf.field(clip), mrf.label(clip), random.integers(3, size=(segments, 1 + objects))
    assert field.score(anything[clip.has_node()]) == pytest.approx(energy(mrf, clip, anything), abs=1e-3)
    assert np.array_equal(labels >= 0, clip.has_node())
    assert np.array_equal(labels[labels >= 0], field.solve())


@pytest.mark.parametrize("seed", range(8))
def test_the_exact_solver_finds_what_enumeration_does(seed):
    random = np.random.default_rng(seed)
    field = random_mrf(random, (2, 3), coupling=3).field(random_clip(random, 2, 3))
    best = max(map(np.array, itertools.product(*map(range, field.sizes))), key=field.score)
    assert np.array_equal(solve_exactly(field), best)


@pytest.mark.parametrize("seed", range(8))
def test_the_approximate_solver_is_exact_on_a_chain(seed):
    random = np.random.default_rng(seed)
    mrf, clip = random_mrf(random, coupling=3), random_clip(random, 6, 0)
    best = max(map(np.array, itertools.product(range(3), repeat=6)), key=mrf.field(clip).score)
    assert np.array_equal(mrf.label(clip)[:, 0], best)


def test_the_approximate_solver_agrees_with_the_exact_one_where_nodes_alone_do_not():
    random, agreed, alone = np.random.default_rng(0), [], []
    for _ in range(30):
        mrf, clip = random_mrf(random, (5, 4)), random_clip(random, 6, 3)
        field = mrf.field(clip)
        exact = solve_exactly(field)
        agreed.extend(mrf.label(clip)[clip.has_node()] == exact)
        alone.extend(field._replace(tables=0 * field.tables).solve() == exact)
    assert np.mean(agreed) >= 0.99 > 0.8 > np.mean(alone)


def test_a_call_is_not_swayed_by_those_before_it():
    random = np.random.default_rng(0)
    mrf, clip = random_mrf(random, coupling=2), random_clip(random, 4, 2)
    first = mrf.label(clip)
    kept = first.copy()
    assert mrf.label(clip.part(0, 0)).shape == (0, 3)
    mrf.label(random_clip(random, 30, 16))
    assert np.array_equal(mrf.label(clip), kept)
    assert np.array_equal(first, kept)


@pytest.mark.parametrize("name", Terms._fields)
def test_measurements_of_the_wrong_shape_are_refused(name):
    random = np.random.default_rng(0)
    mrf, clip = random_mrf(random), random_clip(random, 3, 2)
    values = getattr(clip.features, name)
    for axis in range(values.ndim):
        wrong = clip.features._replace(**{name: np.delete(values, 0, axis)})
        with pytest.raises(ValueError, match="should have 3 segments, 2 objects"):
            mrf.label(Clip(wrong, clip.present))


def test_bins_are_cumulative_quantiles_and_keep_rare_flags():
    clip = random_clip(np.random.default_rng(0), 100, 0)
    clip.features.person[:] = np.c_[np.arange(100), np.arange(100) > 1, np.full(100, np.nan)]
    bits = Bins.fit([clip], 4).graph(clip).rows.person.reshape(100, 3, 4)
    assert bits.sum(axis=0).tolist() == [[100, 75, 50, 25], [100, 98, 0, 0], [0, 0, 0, 0]]


def toy(random, segments):
    """Sub-activities go round in order, and only every other one shows. An object reached for takes their label."""
    clip = random_clip(random, segments, 3)
    doing = (random.integers(3) + np.arange(segments)) % 3
    clip.features.person[:] = np.where(np.arange(segments)[:, None] % 2, np.nan, np.eye(3)[doing])
    clip.features.reach[:] = np.sign(clip.features.reach)
    uses = np.where(clip.features.reach[..., 0] > 0, doing[:, None], 3)
    return Example(clip, np.c_[doing, np.where(clip.present, uses, -1)])


def share_right(examples, **settings):
    mrf = train(examples, Bins.fit(each.clip for each in examples), 3, 4, Training(cost=1, bias=1, **settings))
    clip, labels, _ = toy(np.random.default_rng(1), 100)
    return np.mean((mrf.label(clip) == labels)[clip.has_node()])


def test_learning_finds_what_only_the_edges_can_tell():
    examples = [toy(np.random.default_rng(0), 300)]
    assert share_right(examples) > 0.98
    assert share_right(examples, without=("person_change", "object_changes")) < 0.85
    assert share_right(examples, without=("reach",)) < 0.85


@pytest.mark.usefixtures("data")
def test_a_new_person_is_labelled_as_well_as_in_the_paper():
    videos = read_videos()
    mrf = train([video.example for video in videos if video.fold > 1], BINS, SUB_ACTIVITIES, AFFORDANCES)
    right = [mrf.label(video.example.clip) == video.example.labels for video in videos if video.fold == 1]
    assert np.concatenate([each[:, 0] for each in right]).mean() > 0.86
    assert np.concatenate([each[:, 1:].ravel() for each in right]).mean() > 0.918


@pytest.mark.parametrize("favoured", [0, 1])
def test_importance_settles_a_dispute(favoured):
    clip = random_clip(np.random.default_rng(0), 1, 0)
    examples = [Example(clip, np.array([[label]]), np.array([3.0 if label == favoured else 1])) for label in (0, 1)]
    assert train(examples, Bins.fit([clip]), 2, 1, Training(cost=1)).label(clip).tolist() == [[favoured]]


def test_bad_examples_are_refused():
    clip, labels, _ = toy(np.random.default_rng(0), 5)
    for example, reason in [
        (Example(clip, labels[1:]), "shape"),
        (Example(clip, labels + 1), "out of range"),
        (Example(clip, labels - 1), "out of range"),
        (Example(clip.part(0, 0), labels[:0]), "no segment"),
    ]:
        with pytest.raises(ValueError, match=reason):
            train([example], Bins.fit([clip]), 3, 4)


def test_fusion_believes_each_segmentation_where_it_has_been_right():
    truth = np.array([0, 0, 1, 1, 2, 2] * 5)
    votes = np.array([np.where(truth == 2, 0, truth), np.where(truth == 1, 0, truth)])
    assert np.array_equal(fuse(votes, learn_trust(votes, truth, 3)), truth)
    assert fuse(np.array([[1, -1, -1], [2, 2, -1], [1, -1, -1]]), np.ones((3, 3))).tolist() == [1, 2, -1]


def test_the_classifier_tells_activities_apart_by_their_labels():
    random, activities = np.random.default_rng(0), np.arange(60) % 3
    clips = [np.c_[random.integers(3, size=9), random.choice([-1, 3, activity], (9, 2))] for activity in activities]
    features = np.array([histogram(labels, 3, 4) for labels in clips])
    chances = Classifier.fit(features[:30], activities[:30], 3).chances(features[30:])
    assert np.allclose(chances.sum(axis=1), 1)
    assert chances[np.arange(30), activities[30:]].min() > 0.8


def test_a_stored_field_gives_the_same_labels():
    random = np.random.default_rng(0)
    mrf, clip = random_mrf(random), random_clip(random, 9, 3)
    again = parse_stored(StoredMrf.of(mrf).dump(), StoredMrf, "field").mrf()
    assert np.array_equal(again.label(clip), mrf.label(clip))


def packed(array):
    return {"shape": list(array.shape), "numbers": base64.b64encode(array.astype("<f4").tobytes()).decode()}


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("version", 2, "Upgrade Catwalk"),
        ("weights", packed(np.full((13, 3), np.nan)), "not finite"),
        ("weights", packed(np.full((13, 3), 1e30)), "too large"),
        ("weights", packed(np.zeros((12, 3))), "do not fit"),
        ("weights", packed(np.zeros((13, 2))), "do not fit"),
        ("weights", packed(np.zeros((13, 0))), "1 to 64"),
        ("weights", {"shape": [13, 3], "numbers": "AAAA"}, "not an array of shape"),
        ("weights", {"shape": [], "numbers": ""}, "at least 1"),
        ("weights", {"shape": [13, 3], "numbers": "?"}, "base64"),
        ("thresholds", packed(np.zeros(12)), "do not fit"),
        ("thresholds", packed(-np.arange(12).reshape(3, 4)), "out of order"),
    ],
)
def test_a_bad_stored_field_is_refused(key, value, reason):
    stored = json.loads(StoredMrf.of(random_mrf(np.random.default_rng(0))).model_dump_json())
    stored[key] = value if key == "version" else [value, *stored[key][1:]]
    with pytest.raises(InputError, match=reason):
        parse_stored(json.dumps(stored).encode(), StoredMrf, "field")
