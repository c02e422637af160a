"""Reads every card in a still picture."""

import math
from dataclasses import replace

import numpy as np

from edge.camera.frame import Frame
from edge.objects.cards import UNREAD, patch
from edge.objects.cards.finder import tiles
from edge.objects.cards.printed import is_printed
from edge.objects.cards.search import nets, search, shrinks
from edge.objects.cards.sighting import ASPECT, SURELY_THERE, Sighting, assemble
from edge.objects.cards.survey import CameraSurvey

NARROWEST = 36
"""Well under what can be read, so that an installer is told of cards that are too small."""
SIZE_SPREAD = 1.45
MOST_ACROSS = 90
"""Nor are cards looked for that would fit more times than this across the picture, which bounds the work."""
DARKEST_PAPER = 0.4
"""The palest part of a back, as a share of the picture's white. Rendered backs in deep shade stay above a half."""


def _shows_paper(frame: Frame, card: Sighting) -> bool:
    """A still has no change to vouch for a back, and a dark, speckled rail can look like one."""
    columns, rows = 32, round(32 * ASPECT)
    palest = np.percentile(patch.luma_patch(frame, card.pose.view(columns, rows, columns), columns, rows), 95)
    return bool(palest > DARKEST_PAPER * np.percentile(frame.sparse_luma(8), 99))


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
    cards = [card for card in _believable(cards) if not is_printed(frame, card)]
    return sorted((card for card in cards if card.face_up or _shows_paper(frame, card)), key=lambda card: card.pose.y)
