"""One hand, as it has been followed so far."""

from math import exp

from edge.extraction.hands.cascade import CERTAIN, GONE, SHOW, UTMOST, VETO, PalmReading
from edge.extraction.hands.palm import Palm

UNMOVED = 4.0  # the odds against what is at rest: a room holds far more things than resting hands
# A hand stays one when it rests or takes an awkward shape: this share of its best odds counts, up to this much.
REMEMBERED, TRUST = 0.7, 1.2
PREDICTION_S, GRIP_S, SHAPE_S = 0.1, 0.1, 0.2
DOWN_AT_REST, SLIDING = 1.8, 5  # the odds that rest adds; radii a second at which it adds none
YOUNG = 3  # looks


class HandTrack:
    def __init__(self, id_: int, first: PalmReading, t: float) -> None:
        self.id, self.palm, self.looks = id_, first.palm, 1
        self._followed, self._verified = min(first.followed, UTMOST), min(first.verified or 0, UTMOST)
        self.odds = self.highest = first.odds()
        """The mean of both nets' recent odds, and that at its highest ever."""
        self._latest = self.best = 0.0
        """The odds at the last look; and at their highest since the track last failed to be believed."""
        self.holding, self._down = first.palm.holding, first.palm.down
        self._reach = first.palm.tip - first.palm.centre
        self.seen = self.moved = t
        self.looked = self.checked = t
        """When a net last saw it, and when the verifier did. A hand that has not moved is seen without a look."""
        self.is_lively = self.has_lived = False
        """It differs from the background and has just moved; and that was ever so."""
        self.velocity = self.entry = 0j
        self.shift: complex | None = None
        """How far it may have gone while hidden, by learned dynamics."""

    def is_young(self) -> bool:
        return self.looks <= YOUNG

    def prior(self) -> float:
        remembered = REMEMBERED * self.best - (0 if self.is_lively else UNMOVED)
        return remembered if remembered < TRUST else TRUST

    def belief(self) -> float:
        return self.odds + self.prior()

    def odds_with(self, reading: PalmReading) -> float:
        return reading.odds(self._verified)

    def is_believed(self) -> bool:
        """It must also have been there at the last look, and not be against the verifier's clear word."""
        if self.looks == 1:
            return self.belief() > CERTAIN
        return self.belief() > SHOW and self._latest > GONE and self._verified + self.best > VETO

    def is_exemplary(self, t: float) -> bool:
        """Whether to learn from it now. A hand at rest would teach the same thing over and over."""
        return self.odds > CERTAIN and self.looked == t and (self.moved == t or self.is_young())

    def odds_of_down(self) -> float:
        """The follower sees one frame, and so shadow and shape. But a hand that is down is also slow."""
        return self._down + DOWN_AT_REST * max(1 - abs(self.velocity) / self.palm.radius / SLIDING, -1)

    def predicted(self, t: float) -> complex:
        return self.palm.centre + self.velocity * min(t - self.looked, PREDICTION_S)

    def mismatch(self, palm: Palm, t: float) -> float:
        """In radii. Hands that have crossed are told apart by the way their arms point."""
        turned = abs(self.palm.forearm / self.palm.radius - palm.forearm / palm.radius)
        apart = abs(self.predicted(t) - palm.centre)
        if self.shift is not None:
            apart = min(apart, abs(self.palm.centre + self.shift - palm.centre))
        return apart / palm.radius + 3 * turned

    def fingertip(self) -> complex:
        """It goes on settling between looks, or a finger at rest would stop short of its key."""
        return self.palm.centre + self._eased_reach(self.seen - self.looked)

    def _eased_reach(self, seconds: float) -> complex:
        """A hand changes its shape more slowly than its place."""
        return self._reach + exp(-seconds / SHAPE_S) * (self.palm.tip - self.palm.centre - self._reach)

    def update(self, reading: PalmReading, t: float) -> None:
        palm, since = reading.palm, t - self.looked
        self.velocity += 0.8 * ((palm.centre - self.palm.centre) / max(since, 0.01) - self.velocity)
        resize, fresh = 0.6 * self.palm.radius / palm.radius + 0.4, 1 - exp(-since / GRIP_S)
        self._reach = palm.tip - palm.centre
        self.palm = Palm(palm.centre, palm.axis * resize, palm.centre + self._eased_reach(since), palm.forearm * resize)
        self.holding += fresh * (palm.holding - self.holding)
        self._down += fresh * (palm.down - self._down)
        self._followed += 0.3 * (min(reading.followed, UTMOST) - self._followed)
        if reading.verified is not None:
            self._verified += 0.4 * (min(reading.verified, UTMOST) - self._verified)
            self.checked = t
        self.seen = self.looked = t
        self.looks, self.shift = self.looks + 1, None
        self.odds, self._latest = (self._followed + self._verified) / 2, self.odds_with(reading)
        self.highest = max(self.highest, self.odds)
        self.best = max(self.best, self.odds) if self.belief() > SHOW else 0
