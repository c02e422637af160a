"""Reads every card in a still picture."""

import math
from dataclasses import replace

from edge.camera.frame import Frame
from edge.objects.cards import UNREAD
from edge.objects.cards.finder import tiles
from edge.objects.cards.printed import is_printed
from edge.objects.cards.search import nets, search, shrinks
from edge.objects.cards.sighting import SURELY_THERE, Sighting, assemble
from edge.objects.cards.survey import CameraSurvey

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


def _look_again(frame: Frame, card: Sighting, flipped: bool) -> Sighting:
    """At a face that was not read, now that its marks' poses are corrected. Video would have later frames for this."""
    if card.is_read:
        return card
    again = ((nets()[1].read(frame, mark.kind, mark.pose, mark.width, flipped), mark) for mark in card.marks)
    return Sighting(tuple(replace(new.after(old), in_color=old.in_color) for new, old in again))


def find_cards(frame: Frame, survey: CameraSurvey | None = None) -> list[Sighting]:
    """From top to bottom. With no frame rate to keep, scales overlap and weak proposals are read too.

    What the cards show of the camera is left in `survey`.
    """
    survey = survey or CameraSurvey()
    narrowest = max(NARROWEST, max(frame.width, frame.height) / MOST_ACROSS)
    scales = shrinks(narrowest, min(frame.width, frame.height), step=1.45)
    steps = search(frame, [tile for shrink in scales for tile in tiles(frame.box, shrink, 320, 24)], 0.1, survey)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        cards = [_look_again(frame, card, survey.mirror.mirrored) for card in assemble(end.value)]
    return sorted(_believable([card for card in cards if not is_printed(frame, card)]), key=lambda card: card.pose.y)
