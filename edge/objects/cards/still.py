"""Reads every card in a still picture."""

from edge.camera.frame import Frame
from edge.objects.cards.finder import tiles
from edge.objects.cards.search import search, shrinks
from edge.objects.cards.sighting import Sighting, assemble

NARROWEST = 36
"""Well under what can be read, so that an installer is told of cards that are too small."""
MOST_ACROSS = 90
"""Nor are cards looked for that would fit more times than this across the picture, which bounds the work."""


def find_cards(frame: Frame) -> list[Sighting]:
    """From top to bottom. With no frame rate to keep, scales overlap and weak proposals are read too."""
    narrowest = max(NARROWEST, max(frame.width, frame.height) / MOST_ACROSS)
    scales = shrinks(narrowest, min(frame.width, frame.height), step=1.45)
    steps = search(frame, [tile for shrink in scales for tile in tiles(frame.box, shrink, 320, 24)], least_score=0.1)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return sorted(assemble(end.value), key=lambda card: card.pose.y)
