import cv2
import numpy as np
import pytest

from benchmarks._shapes.silhouettes import covariance
from edge.models.covariance import SHAPE, Segments, descriptors, logarithm, mirrored, riemannian
from edge.models.covariance_changes import Peaks, least_outlier
from edge.models.covariance_gallery import Gallery


def swinging(frames, swing, scale=1, phase=0.0, lean=0.0):
    """A trunk and one limb, which swings about `lean` radians."""
    masks = np.zeros((frames, 60 * scale, 61 * scale), np.uint8)
    for t, mask in enumerate(masks):
        end = scale * (30 + 20j + 20 * np.exp(1j * (lean + swing * np.sin(t / 2 + phase))))
        cv2.rectangle(mask, (26 * scale, 15 * scale), (34 * scale, 55 * scale), 1, -1)
        cv2.line(mask, (30 * scale, 20 * scale), (round(end.real), round(end.imag)), 1, 4 * scale)
    return masks


def matrix(masks):
    segments = Segments()
    assert [segments.push(mask) for mask in masks][-1]
    return segments.covariance()[0]


@pytest.mark.parametrize(("shape", "fill"), [((20, 23), 0.7), ((9, 5), 0.5), ((128, 128), 1.0), ((3, 100), 0.3)])
def test_the_kernel_agrees_with_numpy_after_any_history(shape, fill):
    masks = (np.random.default_rng(0).random((13, *shape)) < fill).view(np.uint8)
    masks[..., -1] = 0 if fill == 1 else masks[..., -1]  # An even width would put the centroid on a tie.
    masks[:, -1] = 0 if fill == 1 else masks[:, -1]
    assert matrix(masks) == pytest.approx(covariance(masks[-8:]), abs=1e-9)


@pytest.mark.parametrize("shape", [(5, 0), (0, 5), (129, 3), (3, 129), (300, 300)])
def test_an_empty_or_oversized_silhouette_breaks_the_run_and_leaves_no_trace(shape):
    masks, segments = swinging(16, 1), Segments()
    ready = [segments.push(mask) for mask in [*masks[:8], np.ones(shape, np.uint8), *masks[8:]]]
    assert np.flatnonzero(ready).tolist() == [7, 16]
    assert segments.covariance()[0] == pytest.approx(matrix(masks[8:]))


def test_size_matters_less_than_the_action_and_place_not_at_all():
    one, larger, other = (descriptors(masks)[0] for masks in (swinging(8, 1), swinging(8, 1, 2), swinging(8, 0.1)))
    assert np.linalg.norm(one - larger) < np.linalg.norm(one - other) / 2
    assert descriptors(np.pad(swinging(8, 1), ((0, 0), (7, 0), (200, 3))))[0] == pytest.approx(one, abs=1e-5)


def test_mirroring_a_descriptor_is_mirroring_the_silhouettes():
    masks = swinging(10, 1)
    assert mirrored(descriptors(masks)) == pytest.approx(descriptors(masks[:, :, ::-1].copy()), abs=1e-4)


def test_the_metrics():
    one, other = matrix(swinging(8, 1)), matrix(swinging(8, 0.3))
    change = np.random.default_rng(0).normal(size=one.shape)
    assert riemannian(change @ one @ change.T, change @ other @ change.T) == pytest.approx(riemannian(one, other))
    assert riemannian(one, np.e * one) == pytest.approx(13**0.5)
    assert np.linalg.norm(logarithm(one) - logarithm(np.e * one)) == pytest.approx(13**0.5)
    assert descriptors(swinging(8, 1))[0, :SHAPE] == pytest.approx(logarithm(one), abs=1e-5)


def test_a_gallery_knows_mirror_images_and_is_not_swayed_by_one_example():
    wide, narrow = ([descriptors(swinging(20, swing, phase=k)) for k in range(3)] for swing in (1, 0.2))
    query = descriptors(swinging(8, 1, phase=0.4))
    gallery = Gallery(["wide"] * 3 + ["narrow"] * 4, [*wide, *narrow, query])
    name, distance = gallery.nearest(query[0])
    assert name == "wide"
    assert distance == pytest.approx(np.mean([np.linalg.norm(each - query, axis=1).min() for each in wide]), abs=0.01)
    assert gallery.nearest(mirrored(query[0])) == (name, pytest.approx(distance, abs=0.01))


def test_a_change_is_the_outlier_among_the_peaks():
    def peaks(masks):
        finder = Peaks(13)
        found = enumerate(map(finder.push, descriptors(masks)), 7)
        return {frame - peak.age: peak.score for frame, peak in found if peak}

    least = 2 * least_outlier(list(peaks(swinging(150, 0.8)).values()), 0.9)
    joined = peaks(np.concatenate([swinging(60, 0.8), swinging(60, 0.4, lean=-1.2)]))
    assert [frame for frame, score in joined.items() if score > least] == [60]
