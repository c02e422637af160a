"""Tells whether the picture is mirrored, by which way round its indices can be read."""

from edge.objects.cards.reader import Mark
from edge.objects.cards.sighting import Sighting

MIRRORED = "The picture is mirrored: the cards' indices read backwards. Turn off the camera's mirror or flip setting."
DOUBTFUL = 0.9
"""An index that is read one way round counts only if the chance of any rank the other way is less than this."""
LIKELY, CONCLUSIVE = 2, 5
"""Leads, in indices. One alone may be lettering on the felt, and one card may have four."""


def _reads_only(mark: Mark, other_way: Mark) -> bool:
    other = Sighting((other_way,))
    return Sighting((mark,)).is_read and bool(other.ranks.max() * other.presence < DOUBTFUL)


class MirrorVote:
    def __init__(self) -> None:
        self._lead = 0

    @property
    def suspected(self) -> bool:
        return self._lead > 0

    @property
    def mirrored(self) -> bool:
        """As far as is known."""
        return self._lead >= LIKELY

    @property
    def decided(self) -> bool:
        return abs(self._lead) >= CONCLUSIVE

    def add(self, plain: Mark, flipped: Mark) -> None:
        """One index, read both ways. An ace or an 8 says nothing."""
        self._lead += _reads_only(flipped, plain) - _reads_only(plain, flipped)
