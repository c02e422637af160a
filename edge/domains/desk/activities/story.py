"""What one person has done so far, settled from one labelled window after another."""

from collections import deque
from dataclasses import dataclass, field
from itertools import groupby
from math import exp
from operator import itemgetter

import numpy as np

from edge.domains.desk.activities.labelling import NOTHING, Reading
from edge.domains.desk.activities.tracks import GAP, LAG, MAX_THINGS, RATE, Tracks
from edge.geometry import Array
from edge.models.mrf_activity import histogram
from native.segments import PERSON_SIGNALS, REACH_SIGNALS, THING_SIGNALS

LEAST_RUN = 3
MAX_RUNS = 64
FADING = 8 * RATE
GLANCES = (3, 10, 20, 40)
"""The outlook has the labels between each of these ages and the one before."""
ROLES = 5
"""Any thing; the one last used; one used before; one in use; the nearest."""


@dataclass(slots=True)
class Run:
    """Steps with one sub-activity."""

    label: int
    start: int
    end: int
    seen_to: int = 0
    """Its end, counting the steps that are still open."""
    uses: dict[str, int] = field(default_factory=dict)
    """The affordance of each thing in use. The thing in hand is first."""
    sums: Array | float = 0.0
    """Of the person's signals."""

    @property
    def thing(self) -> str | None:
        return next(iter(self.uses), None)


class Story:
    def __init__(self, counts: tuple[int, int]) -> None:
        """`counts` are how many sub-activities and affordances there are."""
        self._counts, self.end = counts, 0
        self.runs: deque[Run] = deque(maxlen=MAX_RUNS)

    def add(self, reading: Reading) -> list[Run]:
        """Settles all but the newest steps, and returns the runs that have begun or grown."""
        tracks, touched = reading.tracks, list[Run]()
        row, settled = max(self.end - tracks.first, 0), len(tracks.arms) - (0 if tracks.last else LAG)
        for label, group in groupby(reading.labels[row:].tolist(), key=itemgetter(0)):
            if row >= settled:
                break
            rows = list(group)
            run, stop = self._run(label, tracks.first + row, len(rows)), min(row + len(rows), settled)
            run.end = self.end = tracks.first + stop
            run.seen_to = tracks.first + row + len(rows)
            if run.label != NOTHING:
                run.sums = run.sums + reading.signals.person[row:stop, 0].sum(axis=0)
                run.uses = run.uses or (_uses(tracks, rows) if label == run.label else {})
            touched += [] if touched and touched[-1] is run else [run]
            row += len(rows)
        return touched

    def recent(self, horizon: int) -> list[Run]:
        return [run for run in self.runs if run.label != NOTHING and run.end > self.end - horizon]

    def profile(self, runs: list[Run]) -> Array:
        """What an activity is told by: histograms of the labels, how lately each was seen, and the signals."""
        rows = [[run.label, *run.uses.values(), *[-1] * (MAX_THINGS - len(run.uses))] for run in runs]
        labels = np.array(rows, int).reshape(-1, 1 + MAX_THINGS)
        lengths = np.array([run.end - run.start for run in runs])
        seconds = np.bincount(labels[:, 0], lengths, self._counts[0]) / RATE
        things = len({run.thing for run in runs} - {None})
        parts = histogram(labels, *self._counts), np.log1p(seconds), self._freshness(), [things]
        return np.concatenate([*parts, *_course(runs, lengths)])

    def outlook(self, reading: Reading) -> Array:
        """What the next sub-activity is foreseen from. It takes in the steps that are still open."""
        count, newest = self._counts[0], reading.labels[::-1, 0].tolist()
        shares = [0.0] * (len(GLANCES) * count)
        for index, (young, old) in enumerate(zip((0, *GLANCES), GLANCES, strict=False)):
            for label in newest[young:old]:
                shares[index * count + label] += 1 / (old - young)
        return np.concatenate([shares, self._freshness(), reading.signals.person[-2, 0]])

    def prospects(self, reading: Reading, coming: int) -> Array:
        """For each thing, what says whether the `coming` sub-activity will be about it."""
        tracks, signals = reading.tracks, reading.signals
        in_use = _uses(tracks, reading.labels[-GLANCES[0] :].tolist())
        used = [name for name in (*in_use, *(run.thing for run in reversed(self.runs))) if name]
        gaps, rows = signals.reach[-1, :, GAP].tolist(), np.zeros((len(tracks.names), self._counts[0], ROLES))
        for row, name, gap in zip(rows, tracks.names, gaps, strict=True):
            row[coming] = row[NOTHING] = 1, name in used[:1], name in used, name in in_use, gap == min(gaps)
        return np.column_stack(
            [rows.reshape(len(rows), self._counts[0] * ROLES), signals.reach[-2], signals.things[-2]]
        )

    def _run(self, label: int, start: int, length: int) -> Run:
        """A flicker is added to the run before it."""
        if not self.runs or self.runs[-1].end < start or (label != self.runs[-1].label and length >= LEAST_RUN):
            self.runs.append(Run(label if length >= LEAST_RUN else NOTHING, start, start))
        return self.runs[-1]

    def _freshness(self) -> list[float]:
        ends = {run.label: run.end for run in self.runs}
        return [exp((ends[label] - self.end) / FADING) if label in ends else 0 for label in range(self._counts[0])]


def profile_size(counts: tuple[int, int]) -> int:
    return len(Story(counts).profile([]))


def outlook_size(counts: tuple[int, int]) -> int:
    return (len(GLANCES) + 1) * counts[0] + PERSON_SIGNALS


def prospect_size(counts: tuple[int, int]) -> int:
    return counts[0] * ROLES + REACH_SIGNALS + THING_SIGNALS


def _course(runs: list[Run], lengths: Array) -> Array:
    """Each signal's mean and trend, and its least and greatest mean in one run."""
    if not runs:
        return np.zeros((4, PERSON_SIGNALS))
    sums, steps = np.array([run.sums for run in runs]), lengths.sum()
    means, lateness = sums / lengths[:, None], (lengths.cumsum() - lengths / 2) / steps - 0.5
    return np.array([sums.sum(axis=0) / steps, lateness @ sums / steps, means.min(axis=0), means.max(axis=0)])


def _uses(tracks: Tracks, rows: list[list[int]]) -> dict[str, int]:
    """The affordances of things in hand have the lower numbers."""
    columns = list(zip(*rows, strict=True))[1:]
    commonest = ((max(set(column), key=column.count), name) for name, column in zip(tracks.names, columns, strict=True))
    return {name: label for label, name in sorted(commonest) if label != NOTHING}
