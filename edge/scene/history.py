"""Where every hand has lately been, and which of them changed a place."""

from collections import deque
from math import inf

from edge.extraction.sight import Displacement, Hand
from edge.geometry import Box
from edge.scene.handling import BELIEVED, Act, Verdict, Visit, shipped_handling, visits

PAST_S = 20.0
FLICKER_S = 0.12
REACHES = {0.0: 1.0, 2.0: 0.3, 4.0: 0.1}
"""How many palm radii beyond the fingertip a hand may act, with the prior odds of each. Tongs are 15 cm long."""


class HandHistory:
    def __init__(self) -> None:
        self._handling = shipped_handling()
        self._past: deque[tuple[float, list[Hand]]] = deque()
        self._spans: dict[int, tuple[float, float]] = {}

    def add(self, t: float, hands: list[Hand]) -> None:
        if hands:
            self._past.append((t, hands))
        for hand in hands:
            self._spans[hand.id] = self._spans.get(hand.id, (t, t))[0], t
        while self._past and t - self._past[0][0] > PAST_S:
            for hand in self._past.popleft()[1]:
                if hand.id in self._spans and t - self._spans[hand.id][1] > PAST_S:
                    del self._spans[hand.id]

    def may_be_same(self, hand: int, earlier: int, t: float) -> bool:
        """Whether `hand`, at time `t`, may be the one that was called `earlier`. A hand that is lost gets a new id."""
        return hand == earlier or self._spans.get(earlier, (0, 0))[1] < t

    def who_changed(self, place: Displacement, act: Act) -> Verdict | None:
        """The likeliest visit while the place was last hidden or, failing that, since it first differed."""
        for since in dict.fromkeys((place.since, place.first_since)):
            verdicts = [
                verdict._replace(belief=odds * verdict.belief)
                for reach, odds in REACHES.items()
                if (verdict := self._handling.likeliest(act, self.visits(place.box, since, place.until, reach)))
            ]
            if best := max(
                (each for each in verdicts if each.belief >= BELIEVED[act]),
                key=lambda verdict: verdict.belief,
                default=None,
            ):
                return best
        return None

    def visits(self, box: Box, since: float, until: float = inf, reach: float = 0) -> list[Visit]:
        """Not those of a hand that was seen for only a moment in all, which is a flicker of light."""
        there = visits(self._past, box, since, until, reach)
        return [visit for visit in there if self._spans[visit.hand][1] - self._spans[visit.hand][0] > FLICKER_S]
