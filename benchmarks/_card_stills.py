"""Cards in still pictures: real photos, and renders in fonts that training never saw."""

import json
import math
from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from benchmarks._support import data, show
from benchmarks._variants import VARIANTS
from edge.camera.frame import Frame
from edge.camera.pictures import read_picture
from edge.config.load import load_config
from edge.geometry import Box, Image
from edge.objects.cards import LEAST_WIDTH, RANKS, SUITS, UNREAD
from edge.objects.cards.patch import INDEX
from edge.objects.cards.sighting import Sighting
from edge.objects.cards.still import find_cards
from edge.objects.cards.survey import CameraSurvey
from edge.simulator.scoring import Tally, match
from training.cards import materials, scenes

WIDTHS = (40, 50, 60, 70, 80, 100, 128)
SCENES, SOFTNESS = 200, 0.5
SET_ASIDE = 3
"""One photo in so many was set aside, and its failures never looked at."""
RANK_WORDS = {"nine": "9", "ten": "10", "jack": "J", "queen": "Q", "king": "K", "ace": "A"}


def _is_read(card: Sighting) -> bool:
    return UNREAD not in (card.rank, card.suit)


def varied(picture: Image, variant: str) -> Image:
    if variant == "grey":
        return np.dstack([cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)] * 3)
    if variant == "re-encoded":
        return np.asarray(
            cv2.imdecode(cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 50))[1], cv2.IMREAD_COLOR), np.uint8
        )
    return np.dstack([VARIANTS[variant].change(plane, 1) for plane in cv2.split(picture)])


def _score_photo(picture: Image, variant: str, truth: list[str], holders: Sequence[Box]) -> Counter[str]:
    """`holders` are where backs belong, in fractions."""
    frame, survey = Frame.from_bgr(varied(picture, variant)), CameraSurvey()
    cards, back = find_cards(frame, survey), VARIANTS.get(variant, VARIANTS["as it is"]).back
    named = match(truth, [card.rank + card.suit for card in cards if _is_read(card)], str.__eq__)
    ranked = match([name[:-1] for name in truth], [card.rank for card in cards if card.rank != UNREAD], str.__eq__)
    backs = [back(*frame.fraction(card.pose[:2]), *picture.shape[1::-1]) for card in cards if not card.face_up]
    return Counter(
        cards=len(truth),
        right=len(named.found),
        false=len(named.false),
        ranks=len(ranked.found),
        false_ranks=len(ranked.false),
        loose_backs=sum(not any(box.contains(place) for box in holders) for place in backs),
        with_cards=int(bool(truth)),
        called_mirrored=int(survey.mirror.mirrored),
    )


def _photos(name: str, variants: Sequence[str], holders: Sequence[Box] = ()) -> dict[str, object]:
    folder = data(f"photos/{name}")
    counts = {(variant, part): Counter[str]() for variant in variants for part in ("seen", "set aside")}
    for number, (file, truth) in enumerate(
        sorted(json.loads((folder / "photos.json").read_text())["photos"].items()), 1
    ):
        picture, part = read_picture(folder / file), "seen" if number % SET_ASIDE else "set aside"
        for variant in variants:
            counts[variant, part].update(_score_photo(picture, variant, truth["cards"], holders))
    header = [key.replace("_", " ") for key in counts["as it is", "seen"]]
    show(f"Photos: {name}", ["variant", "part", *header], [(*key, *count.values()) for key, count in counts.items()])
    total = counts["as it is", "seen"] + counts["as it is", "set aside"]
    return {
        f"{name}_recall": total["right"] / total["cards"],
        f"{name}_precision": total["right"] / (total["right"] + total["false"]),
        f"{name}_loose_backs": total["loose_backs"],
    }


def poker() -> dict[str, object]:
    return _photos("poker", ["as it is", "mirrored", "grey"])


def casino() -> dict[str, object]:
    """A real table, tilted by about 50 degrees, with much printed on its felt."""
    zones = load_config(data("photos/casino/table.toml")).scene.zones
    holders = [Box.of(np.array(zone.polygon)) for zone in zones if zone.role in ("shoe", "discard")]
    return _photos("casino", [*VARIANTS, "grey"], holders)


def close() -> dict[str, object]:
    """The labels give ranks only. Training sees these photos, but with every card's corners painted out."""
    total = Tally()
    for path, labels in materials.close_photos(data("photos/close")).items():
        read = [card.rank for card in find_cards(Frame.from_bgr(read_picture(path))) if card.rank != UNREAD]
        total.add(match([RANK_WORDS[word] for word, _ in labels], read, str.__eq__))
    show("Close photos: rank", ("cards", "right", "false"), [(total.there, len(total.found), len(total.false))])
    return {"close_recall": total.recall, "close_precision": total.precision}


def _is_on(card: Sighting, label: scenes.Label) -> bool:
    return any(math.dist(mark.pose[:2], label.pose[:2]) < 0.7 * label.size for mark in card.marks)


def _tally(scene: scenes.Scene) -> Counter[str]:
    """Of the cards that show a whole index with its pip, and of those that show two; and the false readings."""
    indices = [label for label in scene.labels if label.kind == INDEX]
    shown = Counter(label.card for label in indices if min(label.visible, label.pip_visible) == 1)
    count = Counter(cards=len(shown), whole=sum(number > 1 for number in shown.values()))
    taken: set[int] = set()
    for card in (card for card in find_cards(scene.frame()) if card.rank != UNREAD):
        labels = [label for label in indices if _is_on(card, label) and RANKS[label.rank] == card.rank]
        label = next((label for label in labels if label.card not in taken), None)
        if label is None:
            count["twice" if labels else "wrong rank"] += 1
            continue
        taken.add(label.card)
        right, indices_shown = card.suit == SUITS[label.suit], shown[label.card]
        count["wrong suit"] += not right and card.suit != UNREAD
        count["rank"] += indices_shown > 0
        count["right"] += right and indices_shown > 0
        count["whole right"] += right and indices_shown > 1
    return count


def _row(name: object, count: Counter[str]) -> list[object]:
    shares = count["rank"] / count["cards"], count["right"] / count["cards"], count["whole right"] / count["whole"]
    return [name, count["cards"], *shares, count["wrong rank"], count["wrong suit"], count["twice"]]


def unseen() -> dict[str, object]:
    """The scenes are as harsh as those of training: heaps, fingers, tilt, glare, dim light and compression."""
    stock = scenes.Materials(materials.fonts(materials.HELD_OUT_FAMILIES), {}, ())
    counts: dict[int, Counter[str]] = {}
    for width in WIDTHS:
        rng = np.random.default_rng(width)
        rendered = (scenes.render(rng, stock, width, SOFTNESS, typeset=True) for _ in range(SCENES))
        counts[width] = sum(map(_tally, rendered), Counter())
    total = sum((count for width, count in counts.items() if width >= LEAST_WIDTH), Counter[str]())
    header = "width", "cards", "rank", "rank and suit", "same, two indices", "wrong rank", "wrong suit", "twice"
    show("Unseen fonts", header, [*(_row(*each) for each in counts.items()), _row(f"{LEAST_WIDTH} up", total)])
    return {
        "unseen_right": total["right"] / total["cards"],
        "unseen_rank_right": total["rank"] / total["cards"],
        "unseen_whole_right": total["whole right"] / total["whole"],
        "unseen_wrong_rank": total["wrong rank"] / total["cards"],
        "right_by_width": {width: count["right"] / count["cards"] for width, count in counts.items()},
    }
