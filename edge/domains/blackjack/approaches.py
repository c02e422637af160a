"""From which side each betting spot was covered. It tells the dealer from a player where no hand was made out."""

from collections import deque
from typing import NamedTuple

import numpy as np

from edge.domains.blackjack.layout import Layout
from edge.extraction.sight import Sight
from edge.geometry import Array

FAN = np.exp(1j * np.radians(np.linspace(-60, 60, 9)))
MIDDLE = 0.15 * np.exp(1j * np.radians(np.arange(0, 360, 40)))
REACH = 0.8
"""In sizes of the bet zone, as is MIDDLE."""
LEAST_PROBES = 2
REMEMBERED = 50


class Approach(NamedTuple):
    by_dealer: bool
    at: float


class Approaches:
    def __init__(self, layout: Layout) -> None:
        self._seats = list(layout.bets)
        shape = np.array([MIDDLE, REACH * FAN, -REACH * FAN])
        self._probes = np.array(
            [
                complex(*area.centre) + area.size * complex(*layout.outward[seat]) * shape
                for seat, area in layout.bets.items()
            ]
        )
        self._cells: Array | None = None
        self._covers: deque[tuple[float, Array]] = deque(maxlen=REMEMBERED)

    def step(self, sight: Sight) -> None:
        if self._cells is None:
            y, x = (np.array([self._probes.imag, self._probes.real]) // sight.cell).astype(np.intp)
            self._cells = np.ravel_multi_index((y, x), sight.unsettled.shape, mode="clip")
        self._covers.append((sight.frame.t, sight.unsettled.take(self._cells)))

    def last(self, seat: int, since: float) -> Approach | None:
        """None if the spot has not been covered since then, or if it was from both sides."""
        place = self._seats.index(seat)
        covers = [(t, cover[place].tolist()) for t, cover in self._covers if t >= since]
        covered = [(t, _hits(behind), _hits(before)) for t, (middle, behind, before) in covers if _hits(middle)]
        from_dealer = [t for t, behind, before in covered if before and not behind]
        from_player = [t for t, behind, before in covered if behind and not before]
        if len(from_dealer) >= 2 and not from_player:
            return Approach(True, from_dealer[len(from_dealer) // 2])
        if len(from_player) >= 2 and not any(before for _, _, before in covered):
            return Approach(False, from_player[len(from_player) // 2])
        return None


def _hits(probes: list[int]) -> bool:
    return len(probes) - probes.count(0) >= LEAST_PROBES
