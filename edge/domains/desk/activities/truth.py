"""The labels to learn from. A table gives times and names, and the tracks show which thing each row is about."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from edge.domains.desk.activities.labelling import NOTHING, Reading
from edge.domains.desk.activities.model import MAX_NAMES, Vocabulary
from edge.domains.desk.activities.spans import Labelled
from edge.domains.desk.activities.tracks import APART, GAP, RATE, SPEED, Signals, Tracks
from edge.errors import InputError

IN_HAND_RADII = 1.5
BESIDE_RADII = 5.0
SOON_S = 2.0
"""After a longer wait, nothing is said to have come next."""
EPISODE_GAP_S = 5.0


class Episode(NamedTuple):
    """One doing of an activity."""

    name: str
    start: float
    end: float
    parts: list[str]


class Lesson(NamedTuple):
    """One clip."""

    windows: list[list[Tracks]]
    """A list for each history."""
    spans: Sequence[Labelled]
    """In order of time."""


def vocabulary(spans: Sequence[Labelled]) -> Vocabulary:
    def names(*columns: str) -> tuple[str, ...]:
        found = dict.fromkeys(filter(None, (getattr(span, column) for column in columns for span in spans)))
        if len(found) > MAX_NAMES:
            raise InputError(f"The {columns[0]} column has {len(found)} different names, and the limit is {MAX_NAMES}.")
        return tuple(found)

    affordances = names("affordance", "target")
    return Vocabulary(sub_activities=names("name"), affordances=affordances, activities=names("activity"))


def label_of(name: str, names: Sequence[str]) -> int:
    return names.index(name) + 1 if name in names else NOTHING


def episodes(spans: Sequence[Labelled]) -> list[Episode]:
    found: list[Episode] = []
    for span in (span for span in spans if span.activity):
        if not found or found[-1].name != span.activity or span.start - found[-1].end >= EPISODE_GAP_S:
            found.append(Episode(span.activity, span.start, span.end, []))
        found[-1] = found[-1]._replace(end=span.end)
        if found[-1].parts[-1:] != [span.name]:
            found[-1].parts.append(span.name)
    return found


def following(spans: Sequence[Labelled], t: float) -> Labelled | None:
    """The next sub-activity to begin after `t`."""
    current = [span for span in spans if span.start <= t < span.end]
    for span in (span for span in spans if span.start > t):
        if span.start - (current[-1].end if current else t) > SOON_S:
            break
        if not current or span.name != current[-1].name:
            return span
        current.append(span)
    return None


def true_reading(tracks: Tracks, spans: Sequence[Labelled], names: Vocabulary) -> Reading:
    signals, labels = Signals.of(tracks), np.full((len(tracks.arms), 1 + len(tracks.names)), NOTHING)
    for span in spans:
        if rows := _rows(tracks, span):
            labels[rows] = NOTHING
            labels[rows, 0] = label_of(span.name, names.sub_activities)
            for thing, use in zip(_things(signals, rows), (span.affordance, span.target), strict=False):
                labels[rows, 1 + thing] = label_of(use, names.affordances)
    return Reading(tracks, signals, labels)


def things_in_hand(lesson: Lesson) -> dict[Labelled, str]:
    """For each span, what the windows that saw the end of it take it to be about."""
    votes: dict[Labelled, Counter[str]] = {}
    for tracks in chain(*lesson.windows):
        signals = Signals.of(tracks)
        for span in (each for each in lesson.spans if each.affordance and tracks.first < each.end * RATE <= tracks.end):
            for thing in _things(signals, rows)[:1] if (rows := _rows(tracks, span)) else ():
                votes.setdefault(span, Counter())[tracks.names[thing]] += 1
    return {span: names.most_common(1)[0][0] for span, names in votes.items()}


def _rows(tracks: Tracks, span: Labelled) -> slice | None:
    start, end = max(round(span.start * RATE), tracks.first), min(round(span.end * RATE), tracks.end)
    return slice(start - tracks.first, end - tracks.first) if start < end else None


def _things(signals: Signals, rows: slice) -> list[int]:
    """The thing in hand, which moves most or is nearest the fingers in the end, and then the one beside it."""
    count = signals.things.shape[1]
    gaps = signals.reach[max((rows.start + rows.stop) // 2, rows.stop - RATE // 2) : rows.stop, :, GAP].min(axis=0)
    if not count or gaps.min() > IN_HAND_RADII:
        return []
    claims = RATE * signals.things[rows, :, SPEED].mean(axis=0) - gaps
    held = int(np.where(gaps <= IN_HAND_RADII, claims, -np.inf).argmax())
    apart = signals.pairs[rows, held * count : (held + 1) * count, APART].mean(axis=0)
    apart[held] = np.inf
    return [held, int(apart.argmin())] if apart.min() <= BESIDE_RADII else [held]
