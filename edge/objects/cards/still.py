"""Reads every card in a still picture."""

import math

from edge.camera.frame import Frame
from edge.objects.cards import UNREAD
from edge.objects.cards.finder import tiles
from edge.objects.cards.search import nets, search, shrinks
from edge.objects.cards.sighting import SURELY_THERE, Sighting, assemble

NARROWEST = 36
"""Well under what can be read, so that an installer is told of cards that are too small."""
SIZE_SPREAD = 1.45
MOST_ACROSS = 90
"""Nor are cards looked for that would fit more times than this across the picture, which bounds the work."""


def _believable(cards: list[Sighting]) -> list[Sighting]:
    """What has no rank to vouch for it must surely be there, and be about as large as the cards that have."""
    widths = [card.pose.size for card in cards if card.is_measured]
    least, most = min(widths, default=0) / SIZE_SPREAD, max(widths, default=math.inf) * SIZE_SPREAD
    return [
        card
        for card in cards
        if card.rank != UNREAD or (card.presence >= SURELY_THERE and least < card.pose.size < most)
    ]


def _look_again(frame: Frame, card: Sighting) -> Sighting:
    """At a face that was not read, now that its marks' poses are corrected. Video would have later frames for this."""
    if not card.face_up or UNREAD not in (card.rank, card.suit):
        return card
    return Sighting(tuple(nets()[1].read(frame, mark.kind, mark.pose, mark.width).after(mark) for mark in card.marks))


def find_cards(frame: Frame) -> list[Sighting]:
    """From top to bottom. With no frame rate to keep, scales overlap and weak proposals are read too."""
    narrowest = max(NARROWEST, max(frame.width, frame.height) / MOST_ACROSS)
    scales = shrinks(narrowest, min(frame.width, frame.height), step=1.45)
    steps = search(frame, [tile for shrink in scales for tile in tiles(frame.box, shrink, 320, 24)], least_score=0.1)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        cards = [_look_again(frame, card) for card in assemble(end.value)]
    return sorted(_believable(cards), key=lambda card: card.pose.y)
