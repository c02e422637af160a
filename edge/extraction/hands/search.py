"""Looks for hands that are not yet tracked, a few guesses a frame."""

from collections import deque
from itertools import cycle
from math import inf

from edge.extraction.grid import Grid
from edge.extraction.hands.arms import trace_arm
from edge.extraction.hands.guesses import BlobGuesser
from edge.extraction.hands.nets import FINDER_RADIUS, find_hands
from edge.extraction.hands.palm import Palm
from edge.extraction.hands.tracker import HandTracker
from edge.extraction.pyramid import Pyramid
from edge.models.net import Net
from native.marks import CHANGED, CLAIMED, MOVING, SHADED, SKIN, Marks

GUESSES_A_FRAME, MOST_GUESSES, FINDS_A_SWEEP, FINDS_AT_START = 3, 10, 4, 16
EVERY_S, RETRY_S = 0.08, 0.5
PALM_A_DEPTH = 1.2  # a palm's rim is dark or blurred, so its blob is a little thinner than it is
GROWTHS = PALM_A_DEPTH, 1.9, 3.0  # until a hand has been seen, in case its blob is full of holes
SWEEP_S = 0.4  # the finder goes over the picture at every size in this time
FOUND, FOUND_STILL = -3.2, 0  # the finder's odds that are looked into: where the picture changed, and where not
TOO_FINE = 1.6  # a size is left out once the usual hand is so many times as large
FEWEST_SAMPLES = 12  # along the picture's short side


class HandSearch:
    def __init__(self, grid: Grid, marks: Marks, pyramid: Pyramid, finder: Net, tracker: HandTracker) -> None:
        self._marks, self._pyramid, self._finder, self._tracker = marks, pyramid, finder, tracker
        self._guesser = BlobGuesser(grid)
        self._steps = [1]
        """Cells a sample, for each size of hand."""
        while min(grid.rows, grid.columns) / (2 * self._steps[-1]) >= FEWEST_SAMPLES:
            self._steps.append(2 * self._steps[-1])
        self._tried: deque[tuple[float, Palm]] = deque()
        self._due, self._sweep_due, self._sweeps = -inf, 0.0, 0
        self._growths, self._kinds = cycle(GROWTHS), cycle((SKIN, CHANGED | SHADED | MOVING, SKIN, CHANGED))

    def among_changes(self, t: float) -> None:
        """By turns in what has a known skin colour and in all that differs, which finds a new colour of glove."""
        if t < self._due and self._tracker.usual_radius and not self._tracker.has_just_lost_one():
            return
        self._due, tries = t + EVERY_S, 0
        while self._tried and not 0 <= t - self._tried[0][0] < RETRY_S:
            self._tried.popleft()
        for guess in self._guesses():
            if tries < GUESSES_A_FRAME and self._is_new(guess):
                tries += 1
                self._tried.append((t, guess))
                self._try(guess, is_rough=True)

    def in_first_frame(self, t: float) -> None:
        self._sweep_due = t + SWEEP_S / len(self._steps)
        for step in reversed(self._steps):
            self._sweep(step, FINDS_AT_START)

    def by_looks(self, t: float) -> None:
        """One size at a time, so that no frame pays for all."""
        if t >= self._sweep_due:
            self._sweep_due, self._sweeps = t + SWEEP_S / len(self._steps), self._sweeps + 1
            self._sweep(self._steps[self._sweeps % len(self._steps)], FINDS_A_SWEEP)

    def _sweep(self, step: float, most: int) -> None:
        if self._tracker.usual_radius > TOO_FINE * FINDER_RADIUS * step:
            return
        for guess in find_hands(self._pyramid, self._finder, step, FOUND):
            promising = guess.odds > FOUND_STILL or self._tracker.differs(guess)
            if most and promising and not self._tracker.is_taken(guess, guess.odds + 1):
                most -= 1
                self._try(guess, is_rough=False)

    def _try(self, guess: Palm, is_rough: bool) -> None:
        if track := self._tracker.try_guess(guess, is_rough):
            track.entry = trace_arm(self._marks, track.palm)

    def _guesses(self) -> list[Palm]:
        """At the size of a palm, and those that move first."""
        usual = self._tracker.usual_radius
        growth = PALM_A_DEPTH if usual else next(self._growths)
        guesses = [
            Palm(peak.centre, peak.axis * (usual / peak.radius if peak.radius < 1.4 * usual else growth))
            for peak in self._peaks() or self._peaks()
        ]
        return sorted(guesses, key=lambda guess: self._marks.share(guess.centre, guess.radius, MOVING) < 0.05)

    def _peaks(self) -> list[Palm]:
        """In the next kind of blob."""
        usual = self._tracker.usual_radius
        return self._guesser.guess(self._marks.array, next(self._kinds), CLAIMED, usual, MOST_GUESSES)

    def _is_new(self, guess: Palm) -> bool:
        for _, old in self._tried:
            if abs(old.centre - guess.centre) < 0.7 * guess.radius and 0.75 < old.radius / guess.radius < 1.33:
                return False
        return not self._tracker.is_taken(guess, -inf)
