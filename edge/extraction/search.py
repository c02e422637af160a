"""Looks for hands that are not yet tracked, a few guesses a frame."""

import math
from collections.abc import Iterator
from itertools import cycle

import cv2
import numpy as np

from edge.extraction.grid import Grid
from edge.extraction.guesses import Guesser
from edge.extraction.palms import Palm
from edge.extraction.tracker import Track, Tracker
from edge.geometry import Image
from edge.native.marks import CHANGED, CLAIMED, SHADED, SKIN

GUESSES_A_FRAME = 3
GUESSES_AT_START = 16
EVERY_S = 0.08
RETRY_S = 0.5
PALM_A_DEPTH = 1.2  # a palm's rim is dark or blurred, so its blob is a little thinner than it is
GROWTHS = PALM_A_DEPTH, 1.9, 3.0  # until a hand has been seen, in case its blob is full of holes
UNLIKE_THE_TABLE = 14  # levels of chroma


class Search:
    def __init__(self, grid: Grid, marks: Image, tracker: Tracker) -> None:
        self._grid, self._marks, self._tracker = grid, marks, tracker
        self._guesser = Guesser(grid)
        self._tried: list[tuple[float, Palm]] = []
        self._due = -math.inf
        self._growths = cycle(GROWTHS)
        self._kinds = cycle((SKIN, CHANGED, SKIN, CHANGED | SHADED))

    def among_changes(self, t: float) -> Iterator[Track]:
        """By turns in what has a known skin colour and in all that has changed, which finds a new colour of glove."""
        if t < self._due and self._tracker.usual_radius and not self._tracker.has_lost_one:
            return
        self._due = t + EVERY_S
        self._tried = [(when, guess) for when, guess in self._tried if 0 <= t - when < RETRY_S]
        usual, tries = self._tracker.usual_radius, 0
        growth = PALM_A_DEPTH if usual else next(self._growths)
        for peak in self._guesser.guess(self._marks, next(self._kinds), CLAIMED, usual):
            radius = usual if 0.3 * usual < peak.radius < 1.4 * usual else peak.radius * growth
            guess = Palm(peak.centre, peak.axis * radius / peak.radius)
            if self._was_tried(guess) or self._tracker.has_hand_at(guess):
                continue
            self._tried.append((t, guess))
            if track := self._tracker.try_guess(guess, t):
                yield track
            if (tries := tries + 1) == GUESSES_A_FRAME:
                return

    def in_first_frame(self, t: float) -> Iterator[Track]:
        """A hand that is there from the start is part of the background, but unlike the table's main colour."""
        chroma = self._grid.now[1:, :, : self._grid.columns]
        u, v = (cv2.absdiff(plane, np.full_like(plane, np.median(plane[::4, ::4]))) for plane in chroma)
        unlike = np.zeros_like(self._marks)
        unlike[:, : self._grid.columns] = cv2.add(u, v) > UNLIKE_THE_TABLE
        for peak in self._guesser.guess(unlike, 1, 0)[:GUESSES_AT_START]:
            for growth in GROWTHS[:2]:
                if track := self._tracker.try_guess(Palm(peak.centre, peak.axis * growth), t):
                    yield track

    def _was_tried(self, guess: Palm) -> bool:
        return any(
            abs(old.centre - guess.centre) < 0.7 * guess.radius and 0.75 < old.radius / guess.radius < 1.33
            for _, old in self._tried
        )
