import struct

import cv2
import pytest

from tests.cli.running import with_events
from tests.objects.cards.tabletop import Lie, picture_of

CARDS = [Lie("QH", 160, 100, 20), Lie("10S", 480, 300)]


def read(*arguments):
    return with_events("read", *arguments)


def saved(path, picture):
    cv2.imwrite(str(path), picture)
    return path


def test_one_reading_a_picture(tmp_path):
    path = saved(tmp_path / "table.png", picture_of(CARDS))
    result, (reading,) = read(path)
    assert result.exit_code == 0
    assert (reading["type"], reading["seq"], reading["image"]) == ("reading", None, str(path))
    assert [(card["rank"], card["suit"]) for card in reading["cards"]] == [("Q", "H"), ("10", "S")]
    assert reading["chips"] == reading["advice"] == []
    assert not reading["mirrored"]


def test_a_mirrored_picture_is_read_and_called_mirrored(tmp_path):
    cards = [Lie("2H", 160, 100, 20), Lie("5S", 480, 300)]
    (reading,) = read(saved(tmp_path / "selfie.png", picture_of(cards)[:, ::-1]))[1]
    assert [(card["rank"], card["suit"]) for card in reading["cards"]] == [("2", "H"), ("5", "S")]
    assert reading["mirrored"]
    assert "mirrored" in reading["advice"][0]


@pytest.mark.parametrize("tint", [(1, 1, 1), (0.95, 0.75, 0.9)], ids=["grey", "infrared"])
def test_without_colour_ranks_are_read_and_no_suit_is_given(tmp_path, tint):
    grey = cv2.cvtColor(picture_of([Lie("7D", 160, 100), Lie("4S", 480, 300)]), cv2.COLOR_BGR2GRAY)
    (reading,) = read(saved(tmp_path / "night.png", (grey[..., None] * tint).astype("uint8")))[1]
    assert [(card["rank"], card["suit"]) for card in reading["cards"]] == [("7", "?"), ("4", "?")]
    (advice,) = reading["advice"]
    assert "no colour" in advice


def test_exif_rotation_is_honoured(tmp_path):
    stored = cv2.imencode(".jpg", cv2.rotate(picture_of(CARDS), cv2.ROTATE_90_COUNTERCLOCKWISE))[1].tobytes()
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    (path := tmp_path / "phone.jpg").write_bytes(
        stored[:2] + struct.pack(">HH", 0xFFE1, len(exif) + 2) + exif + stored[2:]
    )
    queen = read(path)[1][0]["cards"][0]
    assert (queen["x"], queen["y"]) == pytest.approx((0.25, 0.25), abs=0.01)


def test_unreadable_pictures_are_named_and_the_rest_are_read(tmp_path):
    (tmp_path / "broken.jpg").write_text("not a picture")
    result, readings = read(
        tmp_path / "broken.jpg", tmp_path / "absent.jpg", saved(tmp_path / "a.png", picture_of(CARDS))
    )
    assert (result.exit_code, len(readings)) == (2, 1)
    assert "broken.jpg" in result.stderr
    assert "absent.jpg" in result.stderr


@pytest.mark.parametrize(("width", "blur", "word"), [(48, 0.3, "too small"), (110, 4, "too blurred")])
def test_it_says_why_cards_cannot_be_read(tmp_path, width, blur, word):
    path = saved(tmp_path / "poor.png", cv2.GaussianBlur(picture_of(CARDS, width), (0, 0), blur))
    (advice,) = read(path)[1][0]["advice"]
    assert word in advice


def test_annotating_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = saved(tmp_path / "table.png", picture_of(CARDS))
    read("--annotate", path, path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["table.png", "table.read-2.png", "table.read.png"]
    assert (cv2.imread(str(path)) == picture_of(CARDS)).all()
    assert (cv2.imread("table.read.png") != picture_of(CARDS)).any()


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    path = saved(tmp_path / "table.png", picture_of(CARDS))
    result, readings = read(path, "--out", path / "drawn")
    assert (result.exit_code, len(readings)) == (2, 1)
    assert "Cannot write" in result.stderr
