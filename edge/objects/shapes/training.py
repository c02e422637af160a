"""Learns actions by shape from the segments seen during spans of time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from edge.errors import InputError
from edge.models.covariance_gallery import NEIGHBOURS
from edge.objects.actions.training import Span
from edge.objects.shapes import Subjects
from edge.objects.shapes.library import OTHER, Example, Shapes
from edge.objects.shapes.silhouettes import Segment
from edge.objects.shapes.tracker import ShapeTracker, Shown

SEGMENTS_AN_EXAMPLE, OTHER_SEGMENTS = 32, 900
SLACK = 0.15
"""Seconds by which a segment may overhang its span."""


def learn_shapes(segments: Sequence[Segment], spans: Sequence[Span], subjects: Subjects, known: Shapes) -> Shapes:
    """`segments` are in order of time. Those outside the spans and the known actions teach what to reject."""
    examples = []
    for span in spans:
        near = _between(segments, span.start - SLACK, span.end + SLACK)
        inside = [each for each in near if span.start - SLACK <= each.start and each.end <= span.end + SLACK]
        if not inside:
            raise InputError(f"{span}: no {subjects} are in view for long enough. A span needs half a second or more.")
        examples.append(_example(span.name, subjects, span.end - span.start, _liveliest(inside), SEGMENTS_AN_EXAMPLE))
    busy: list[Span | Shown] = [*spans, *(shown(segments, known) if known.names else ())]
    taken = {id(each) for part in busy for each in _between(segments, part.start - SLACK, part.end + SLACK)}
    others = [each for each in segments if id(each) not in taken]
    if len(others) >= NEIGHBOURS:
        parts = [others[part::NEIGHBOURS] for part in range(NEIGHBOURS)]
        examples += [_example(OTHER, subjects, 1, part, OTHER_SEGMENTS // NEIGHBOURS) for part in parts]
    return Shapes(examples=tuple(examples))


def shown(segments: Sequence[Segment], shapes: Shapes) -> list[Shown]:
    """What the shapes find among the segments."""
    tracker = ShapeTracker(shapes)
    return [run for t, each in groupby(segments, attrgetter("end")) for run in tracker.step(t, each)] + tracker.finish()


def _between(segments: Sequence[Segment], start: float, end: float) -> Sequence[Segment]:
    def middle(segment: Segment) -> float:
        return (segment.start + segment.end) / 2

    return segments[bisect_left(segments, start, key=middle) : bisect_right(segments, end, key=middle)]


def _liveliest(segments: list[Segment]) -> list[Segment]:
    """Those of the subject whose shape varies most."""
    groups = [[each for each in segments if each.subject == one] for one in sorted({each.subject for each in segments})]
    return max(groups, key=lambda group: len(group) * np.var([each.descriptor for each in group], axis=0).sum())


def _example(name: str, subjects: Subjects, seconds: float, segments: list[Segment], most: int) -> Example:
    kept = np.array([each.descriptor for each in segments[:: -(-len(segments) // most)]], float)
    return Example(name=name, subjects=subjects, seconds=round(seconds, 3), segments=kept.round(3).tolist())
