"""One hand, as it has been followed so far. Positions are complex numbers in cells of the grid."""

from dataclasses import dataclass

from edge.extraction.palms import Palm

# Logarithms of the odds that something is a hand, as the palm net gives them. It is shy of real hands.
WORTH_A_LOOK, KEEP, START, SHOW, KEEP_STILL, CERTAIN = -4.5, -2.5, -0.5, 0.0, 1.0, 2.0
DOUBT_A_RADIUS = 0.3  # of an arm that does not show
YOUNG = 3  # looks
PREDICTION_S = 0.1


@dataclass(slots=True, eq=False)
class Track:
    id: int
    palm: Palm
    belief: float
    """The recent odds, averaged."""
    seen: float
    looked: float
    """When the net last saw it. A hand that has not moved is seen without a look."""
    moved: float
    looks: int = 1
    velocity: complex = 0
    entry: complex = 0
    unseen: int = 0
    """Palm radii of its arm that do not show."""
    shift: complex | None = None
    """How far it may have gone while hidden, by learned dynamics."""

    @property
    def is_young(self) -> bool:
        return self.looks <= YOUNG

    @property
    def is_believed(self) -> bool:
        return self.belief >= (SHOW if self.looks > 1 else 2 * CERTAIN) + DOUBT_A_RADIUS * self.unseen

    def is_exemplary(self, t: float) -> bool:
        """Whether to learn from it now. A hand at rest would teach the same thing over and over."""
        return self.palm.odds > CERTAIN and self.looked == t and (self.moved == t or self.is_young)

    def predicted(self, t: float) -> complex:
        return self.palm.centre + self.velocity * min(t - self.looked, PREDICTION_S)

    def mismatch(self, palm: Palm, t: float) -> float:
        """In radii. Hands that have crossed are told apart by the way their arms point."""
        turned = abs(self.palm.forearm / self.palm.radius - palm.forearm / palm.radius)
        places = [self.predicted(t)] if self.shift is None else [self.predicted(t), self.palm.centre + self.shift]
        return min(abs(place - palm.centre) for place in places) / palm.radius + 3 * turned

    def follow(self, palm: Palm, t: float) -> None:
        self.velocity += 0.8 * ((palm.centre - self.palm.centre) / max(t - self.looked, 0.01) - self.velocity)
        resize = 0.6 * self.palm.radius / palm.radius + 0.4
        self.palm = Palm(palm.centre, palm.axis * resize, palm.tip, palm.forearm * resize, palm.odds)
        self.belief += 0.3 * (min(palm.odds, 3 * CERTAIN) - self.belief)
        self.seen = self.looked = t
        self.looks += 1
        self.shift = None
