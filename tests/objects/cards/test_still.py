import json
import math
from collections import Counter
from dataclasses import replace

import cv2
import pytest

from edge.camera.frame import Frame
from edge.objects.cards import RANKS, SUITS, finder, reader
from edge.objects.cards.still import find_cards
from edge.simulator.card_art import DeckStyle
from tests.footage import table
from tests.objects.cards.tabletop import STYLE, Lie, picture_of


def names(picture):
    cards = find_cards(Frame.from_bgr(picture))
    return sorted(card.rank + card.suit if card.face_up else "back" for card in cards)


@pytest.mark.parametrize("suit", SUITS)
def test_every_card_is_read_at_any_angle(suit):
    cards = [Lie(rank + suit, 90 + n % 5 * 160, 90 + n // 5 * 160, 29 * n + ord(suit)) for n, rank in enumerate(RANKS)]
    assert names(picture_of(cards, size=(840, 500))) == sorted(card.name for card in cards)


@pytest.mark.parametrize(
    "style",
    [DeckStyle.random(8, layout="jumbo"), DeckStyle.random(7, layout="beside"), replace(STYLE, four_corners=True)],
    ids=["jumbo", "beside", "four corners"],
)
def test_a_card_is_one_card_and_two_equal_cards_are_two(style):
    cards = [Lie("6H", 120, 200, 180), Lie("9S", 300, 200, 90), Lie("9S", 450, 200), Lie("9S", 545, 200)]
    assert names(picture_of(cards, style=style)) == ["6H", "9S", "9S", "9S"]


def test_a_staircase_and_a_fan_on_a_white_table():
    staircase = [Lie(name, 100 + 34 * n, 130 + 36 * n) for n, name in enumerate(["8D", "8D", "KC", "AS"])]
    fan = [Lie(name, 420 + 38 * n, 190 + 3 * n * n, 16 * n - 16) for n, name in enumerate(["10H", "QS", "3C"])]
    assert names(picture_of(staircase + fan, felt=(225, 235, 240))) == ["10H", "3C", "8D", "8D", "AS", "KC", "QS"]


@pytest.mark.parametrize("width", [60, 130, 400])
def test_place_angle_and_size(width):
    (card,) = find_cards(Frame.from_bgr(picture_of([Lie("4D", 350, 340, 10)], width, (700, 680))))
    assert (card.rank, card.suit) == ("4", "D")
    assert math.dist(card.pose[:2], (350, 340)) < 0.05 * width
    assert math.degrees(card.pose.angle) == pytest.approx(10, abs=4)
    assert card.pose.size == pytest.approx(width, rel=0.1)


def test_a_back_has_no_rank():
    (card,) = find_cards(Frame.from_bgr(picture_of([Lie("back", 300, 200, 40)])))
    assert (card.face_up, card.rank, card.suit, card.rank_confidence) == (False, "?", "?", 0)


@pytest.mark.parametrize("blur", [1.6, 2.2, 3])
def test_blur_leaves_cards_unread_and_never_misread(blur):
    cards = [Lie(rank + "C", 70 + n % 5 * 120, 70 + n // 5 * 130, 50 * n) for n, rank in enumerate(RANKS)]
    for seen in find_cards(Frame.from_bgr(cv2.GaussianBlur(picture_of(cards, 64), (0, 0), blur))):
        true = min(cards, key=lambda card: math.dist((card.x, card.y), seen.pose[:2]))
        assert seen.rank in ("?", true.name[:-1])


@pytest.mark.parametrize("size", [(640, 360), (1, 1), (300, 2)])
def test_clutter_holds_no_card(size):
    assert names(cv2.resize(table(), size)) == []


def test_weights_stay_under_two_megabytes():
    assert finder.WEIGHTS.stat().st_size + reader.WEIGHTS.stat().st_size < 2_000_000


def test_a_real_photo(data):
    truth = json.loads((data / "photos/poker/photos.json").read_text())["photos"]["table-10.jpg"]
    assert Counter(names(cv2.imread(str(data / "photos/poker/table-10.jpg")))) == Counter(truth["cards"])
