"""What a table event becomes for the parser."""

from typing import NamedTuple

from edge.domains.blackjack.accusations import Accusation


class Symbol(NamedTuple):
    """One input of one parse."""

    seat: int
    readings: dict[str, float]
    """Likelihoods by terminal."""
    spurious: float
    at: float
    accusation: Accusation | None = None
    """What to say if the illegal reading wins."""
    instead: str | None = None
    """The terminal that it would have been if it were legal."""
