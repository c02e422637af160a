"""The follower and the verifier together. The first is quick; the second sees more, and is asked when it matters."""

from dataclasses import dataclass
from math import log

from edge.extraction.grid import Grid
from edge.extraction.hands.nets import WINDOWS, HandNets, PalmNet
from edge.extraction.hands.palm import Palm
from edge.extraction.pyramid import Pyramid

# Logarithms of the odds that something is a hand. The nets learn against their own worst mistakes, so they are shy.
WORTH_A_LOOK, GONE, KEEP, SHOW, VETO, CERTAIN, UTMOST = -5.0, -3.0, -2.0, -1.5, -2.0, 1.3, 5.0
SETTLED_RADII, SETTLED_GROWTH = 0.5, 0.2  # a correction under these needs no second look


@dataclass(slots=True)
class PalmReading:
    """What the nets make of one place in one frame."""

    palm: Palm
    followed: float
    verified: float | None = None
    """Each net's odds. The verifier's, only if it was asked."""

    def odds(self, last_verified: float = 0) -> float:
        verified = last_verified if self.verified is None else self.verified
        return (min(self.followed, UTMOST) + min(verified, UTMOST)) / 2


class Cascade:
    def __init__(self, grid: Grid, pyramid: Pyramid, nets: HandNets) -> None:
        self._follower = PalmNet(pyramid, nets.follower, WINDOWS["follower"])
        self._verifier = PalmNet(pyramid, nets.verifier, WINDOWS["verifier"], grid)

    def follow(self, guess: Palm, least_looks: int = 1) -> PalmReading:
        palm = _converge(self._follower, guess, least_looks)
        return PalmReading(palm, palm.odds)

    def verify(self, reading: PalmReading, guess: Palm) -> None:
        """The verifier's palm is taken only where the follower is the less sure, so that a track does not jitter."""
        palm = _converge(self._verifier, guess, 1)
        reading.verified = palm.odds
        if reading.followed < min(palm.odds, CERTAIN):
            reading.palm = palm


def _converge(net: PalmNet, guess: Palm, least_looks: int) -> Palm:
    """Takes one look more than the least if the last one moved the palm far."""
    for looks in range(1, least_looks + 1):
        palm = net.look(guess)
        if palm.odds < WORTH_A_LOOK or (looks == least_looks and _is_settled(guess, palm)):
            return palm
        guess = palm
    return net.look(guess)


def _is_settled(guess: Palm, palm: Palm) -> bool:
    near = abs(palm.centre - guess.centre) < SETTLED_RADII * guess.radius
    return near and abs(log(palm.radius / guess.radius)) < SETTLED_GROWTH
