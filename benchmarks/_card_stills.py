"""Cards in still pictures: real photos, and renders in fonts that training never saw."""

import json
import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from benchmarks._support import data, show
from edge.camera.frame import Frame
from edge.camera.pictures import read_picture
from edge.objects.cards import LEAST_WIDTH, RANKS, SUITS, UNREAD
from edge.objects.cards.patch import INDEX
from edge.objects.cards.sighting import Sighting
from edge.objects.cards.still import find_cards
from edge.simulator.scoring import Tally, match
from training.cards import materials, scenes

WIDTHS = (40, 50, 60, 70, 80, 100, 128)
SCENES, SOFTNESS = 200, 0.5
RANK_WORDS = {"nine": "9", "ten": "10", "jack": "J", "queen": "Q", "king": "K", "ace": "A"}


def _is_read(card: Sighting) -> bool:
    return UNREAD not in (card.rank, card.suit)


def poker() -> dict[str, object]:
    folder, total = data("photos/poker"), Tally()
    for name, truth in json.loads((folder / "photos.json").read_text())["photos"].items():
        cards = find_cards(Frame.from_bgr(read_picture(folder / name)))
        read = [f"{name} {card.rank}{card.suit}" for card in cards if _is_read(card)]
        total.add(match([f"{name} {card}" for card in truth["cards"]], read, str.__eq__))
    row = total.there, len(total.found), ", ".join(total.missed), ", ".join(total.false)
    show("Poker photos: rank and suit", ("cards", "right", "missed", "false"), [row])
    return {"poker_recall": total.recall, "poker_precision": total.precision}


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


def _outcomes(scene: scenes.Scene) -> Iterator[tuple[str, float]]:
    """What became of each card that shows a whole index, and of each false reading, with the rank's best chance."""
    indices = [label for label in scene.labels if label.kind == INDEX]
    due = {label.card for label in indices if min(label.visible, label.pip_visible) == 1}
    read: set[int] = set()
    for card in filter(_is_read, find_cards(scene.frame())):
        said = RANKS.index(card.rank), SUITS.index(card.suit)
        owners = {label.card for label in indices if _is_on(card, label) and (label.rank, label.suit) == said}
        if not owners - read:
            yield "twice" if owners else "wrong", card.rank_confidence * card.suit_confidence
        elif owners & due:
            yield "right", card.rank_confidence * card.suit_confidence
        read |= set(sorted(owners - read)[:1])
    yield from [("cards", 0.0)] * len(due)


def unseen() -> dict[str, object]:
    stock = scenes.Materials(materials.fonts(materials.HELD_OUT_FAMILIES), {}, ())
    rows, in_range = [], []
    for width in WIDTHS:
        rng = np.random.default_rng(width)
        rendered = (scenes.render(rng, stock, width, SOFTNESS, typeset=True) for _ in range(SCENES))
        outcomes = [outcome for scene in rendered for outcome in _outcomes(scene)]
        count = Counter(name for name, _ in outcomes)
        rows.append((width, count["cards"], count["right"] / count["cards"], count["wrong"], count["twice"]))
        in_range += outcomes if width >= LEAST_WIDTH else []
    show("Unseen fonts: rank and suit", ("card width", "cards", "share right", "wrong", "counted twice"), rows)
    count = Counter(name for name, _ in in_range)
    return {
        "unseen_right": count["right"] / count["cards"],
        "unseen_precision": count["right"] / (count["right"] + count["wrong"] + count["twice"]),
        "unseen_mean_confidence": float(np.mean([chance for name, chance in in_range if name != "cards"])),
        "right_by_width": {row[0]: row[2] for row in rows},
    }
