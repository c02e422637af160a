"""The layout on made-up marks, where the reader can be made to hesitate."""

import numpy as np

from edge.camera.frame import Frame
from edge.extraction.sight import Sight
from edge.objects.cards import RANKS, SUITS, patch
from edge.objects.cards.layout import Layout
from edge.objects.cards.reader import Mark


def ace(x, suit=None):
    logits = np.zeros(patch.NUDGE.stop)
    logits[patch.KIND][patch.INDEX] = logits[patch.RANK][RANKS.index("A")] = logits[patch.CORNER][0] = 20
    if suit:
        logits[patch.SUIT][SUITS.index(suit)] = 20
    return Mark(patch.INDEX, patch.Pose(x, 100, 0, 12), 60, logits)


def look(layout, t, sought, found):
    plane, clear = np.zeros((400, 640), np.uint8), np.zeros((50, 80), np.uint8)
    layout.update(sought, found, t)
    events = layout.decide(Sight(Frame(plane, plane, plane, t), [], [], 8, clear, clear), [])
    return [(event.change, event.rank + event.suit) for event in events]


def test_of_a_parted_pair_the_card_with_the_unread_suit_is_not_taken_for_its_partner():
    layout, first, second = Layout(), ace(300), ace(270, "C")
    told = look(layout, 0, [], [first]) + look(layout, 4, [], []) + look(layout, 5, [first], [ace(300), second])
    assert told == [("placed", "A?"), ("placed", "AC")]
    told = look(layout, 6, layout.cards[0].showing, [ace(220, "C")]) + look(layout, 6.1, [second], [ace(340, "S")])
    assert told + look(layout, 10, [], []) == []
    assert [card.suit for card in layout.cards] == ["S", "C"]
