import json
import math
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.camera.frame import Frame
from edge.objects.cards import RANKS, SUITS, finder, reader
from edge.objects.cards.printed import BACK_MAY_SHOW, felt_share
from edge.objects.cards.still import find_cards
from edge.objects.cards.survey import CameraSurvey
from edge.simulator.card_art import DeckStyle
from tests.footage import table
from tests.objects.cards.tabletop import STYLE, Lie, picture_of, tilted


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


def test_under_tilt_a_card_with_four_indices_is_one_card_with_its_true_outline():
    cards = [Lie("AD", 130, 150, 35), Lie("5S", 480, 130, 90), Lie("6H", 200, 400, -40), Lie("KC", 440, 390, 10)]
    picture, homography = tilted(picture_of(cards, 125, (640, 540), replace(STYLE, four_corners=True)))
    found = find_cards(Frame.from_bgr(picture), survey := CameraSurvey())
    assert sorted(card.rank + card.suit for card in found) == sorted(card.name for card in cards)
    lie = next(card for card in found if card.rank == "5")
    corners = [(480 + x * 62.5 * STYLE.aspect, 130 + y * 62.5) for x in (-1, 1) for y in (-1, 1)]
    for corner in cv2.perspectiveTransform(np.array([corners]), homography)[0]:
        assert min(math.dist(corner, each) for each in lie.outline) < 12
    assert survey.card_width_at((320, 350)) > 1.15 * survey.card_width_at((320, 200))


@pytest.mark.parametrize("felt", [(60, 115, 35), (150, 80, 30), (35, 35, 35)])
def test_felt_shows_through_a_printed_box_and_not_through_a_back(felt):
    frame = Frame.from_bgr(picture := picture_of([Lie("back", 150, 200)], felt=felt))
    (card,) = find_cards(frame)
    cv2.rectangle(picture, (405, 136), (495, 264), (240, 240, 240), 5)
    for line in range(6):
        cv2.putText(picture, "PAYS 3 TO 2", (412, 160 + 18 * line), cv2.FONT_HERSHEY_PLAIN, 0.75, (70, 190, 235))
    assert felt_share(frame, card.pose) < BACK_MAY_SHOW < felt_share(Frame.from_bgr(picture), card.pose._replace(x=450))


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


def test_a_real_tilted_table_with_printed_felt(data):
    assert names(cv2.imread(str(data / "photos/casino/frame_0033.jpg"))[160:700, 800:1600]) == ["3D", "4C", "AD"]


def test_a_real_photo(data):
    truth = json.loads((data / "photos/poker/photos.json").read_text())["photos"]["table-10.jpg"]
    assert Counter(names(cv2.imread(str(data / "photos/poker/table-10.jpg")))) == Counter(truth["cards"])
