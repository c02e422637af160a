"""Finds the places where actions are repeated although no article is known to be there."""

from collections import deque
from functools import reduce

from edge.geometry import Box
from edge.scene.events import ActionEvent

REPEATS = 3
WITHIN_S = 300.0
MAX_LOOSE = 64


class ActivityZones:
    def __init__(self) -> None:
        self._loose: deque[tuple[ActionEvent, Box]] = deque(maxlen=MAX_LOOSE)

    def add(self, action: ActionEvent, ground: Box) -> tuple[Box, list[ActionEvent]] | None:
        """`ground` is what the fingers covered. Once there is a zone, returns its box and the actions that made it."""
        self._loose.append((action, ground))
        near = [(other, box) for other, box in self._loose if action.t - other.t < WITHIN_S and box.overlaps(ground)]
        if len(near) < REPEATS:
            return None
        for each in near:
            self._loose.remove(each)
        return reduce(Box.union, (box for _, box in near)), [other for other, _ in near]
