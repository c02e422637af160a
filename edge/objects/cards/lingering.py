"""Watches what lies still across the edge of the picture.

Extraction holds such a patch back for seconds, since it may be someone leaning in. A card need not wait: an index
vouches for itself.
"""

from edge.extraction.sight import Sight
from edge.geometry import Box

ALIKE = 0.8
"""A patch is the same one while the two boxes share so much of the box around both."""
FORGET_S = 0.15
"""Noise may end a patch's rest for a frame or two."""


class Lingering:
    def __init__(self) -> None:
        self._seen: dict[Box, float] = {}
        """When each patch was last at rest."""

    def poll(self, sight: Sight) -> list[Box]:
        """The patches that have just come to rest."""
        if not sight.held_back and not self._seen:
            return []
        t, news = sight.frame.t, []
        self._seen = {box: seen for box, seen in self._seen.items() if 0 <= t - seen <= FORGET_S}
        for box in (change.box for change in sight.held_back):
            known = next((old for old in self._seen if old.intersection(box).area > ALIKE * old.union(box).area), None)
            news += [] if known else [box]
            self._seen[known or box] = t
        return news

    def shows(self, sight: Sight, box: Box) -> bool:
        return box.overlaps_any(self._seen) and not box.survey(sight.arms, sight.cell)[0]
