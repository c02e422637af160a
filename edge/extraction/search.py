"""Looks for hands that are not yet tracked, a few guesses a frame."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import cycle, islice

import cv2
import numpy as np

from edge.extraction.grid import Grid
from edge.extraction.guesses import Guesser
from edge.extraction.palms import Palm
from edge.extraction.track import Track
from edge.extraction.tracker import Tracker
from edge.geometry import Image
from edge.native.arms import share
from edge.native.marks import CHANGED, CLAIMED, MOVING, SHADED, SKIN

GUESSES_A_FRAME = 3
MOST_GUESSES = 10
GUESSES_AT_START = 16
EVERY_S = 0.08
RETRY_S = 0.5
PALM_A_DEPTH = 1.2  # a palm's rim is dark or blurred, so its blob is a little thinner than it is
GROWTHS = PALM_A_DEPTH, 1.9, 3.0  # until a hand has been seen, in case its blob is full of holes
GROWTHS_AT_START = PALM_A_DEPTH, 1.9, 0.8
UNLIKE_THE_TABLE = 14  # levels of chroma


class Search:
    def __init__(self, grid: Grid, marks: Image, tracker: Tracker) -> None:
        self._grid, self._marks, self._tracker = grid, marks, tracker
        self._guesser = Guesser(grid)
        self._tried: deque[tuple[float, complex, float]] = deque()
        """When, where and how large."""
        self._due = -math.inf
        self._growths = cycle(GROWTHS)
        self._kinds = cycle((SKIN, CHANGED | SHADED | MOVING, SKIN, CHANGED))

    def among_changes(self, t: float) -> Iterator[Track]:
        """By turns in what has a known skin colour and in all that differs, which finds a new colour of glove."""
        usual = self._tracker.usual_radius
        if t < self._due and usual and not self._tracker.has_just_lost_one(t):
            return
        self._due = t + EVERY_S
        while self._tried and not 0 <= t - self._tried[0][0] < RETRY_S:
            self._tried.popleft()
        for guess in islice(filter(self._is_new, sorted(self._guesses(usual), key=self._is_still)), GUESSES_A_FRAME):
            self._tried.append((t, guess.centre, guess.radius))
            if track := self._tracker.try_guess(guess, t):
                yield track

    def in_first_frame(self, t: float) -> Iterator[Track]:
        """A hand that is there from the start is part of the background, but unlike the table's main colour."""
        chroma = self._grid.now[1:, :, : self._grid.columns]
        u, v = (cv2.absdiff(plane, np.full_like(plane, np.median(plane[::4, ::4]))) for plane in chroma)
        unlike = np.zeros_like(self._marks)
        unlike[:, : self._grid.columns] = cv2.add(u, v) > UNLIKE_THE_TABLE
        for peak in islice(self._guesser.guess(unlike, 1, 0), GUESSES_AT_START):
            for growth in GROWTHS_AT_START:
                if track := self._tracker.try_guess(Palm(peak.centre, peak.axis * growth), t):
                    yield track

    def _guesses(self, usual: float) -> Iterator[Palm]:
        growth = PALM_A_DEPTH if usual else next(self._growths)
        kinds = islice(self._kinds, 2)
        found = (list(islice(self._guesser.guess(self._marks, kind, CLAIMED, usual), MOST_GUESSES)) for kind in kinds)
        for centre, axis, *_ in next(filter(None, found), []):
            yield Palm(centre, axis * (usual / abs(axis) if 0 < abs(axis) < 1.4 * usual else growth))

    def _is_still(self, guess: Palm) -> bool:
        return share(self._marks, guess.centre, guess.radius, MOVING) < 0.05

    def _is_new(self, guess: Palm) -> bool:
        centre, radius = guess.centre, guess.radius
        for _, place, size in self._tried:
            if abs(place - centre) < 0.7 * radius and 0.75 < size / radius < 1.33:
                return False
        return not self._tracker.has_hand_at(guess)
