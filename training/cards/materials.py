"""What renders are made from: Debian's fonts, and the pictures whose licences allow training."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from edge.errors import InputError
from edge.geometry import Box, Image
from training.cards.scenes import Materials
from training.sources import sources

FONTS = Path("/usr/share/fonts")
TRAINING_FAMILIES = (
    *("andika", "b612", "cantarell", "charis", "comfortaa", "courier-prime", "crosextra", "fonts-century-catalogue"),
    *("fonts-go", "fonts-oldstandard", "freefont", "lato", "league-spartan", "liberation2", "linux-libertine"),
    *("open-sans", "oxygen", "play", "quicksand", "roboto", "tuffy", "urw-base35", "yanone-kaffeesatz"),
)
HELD_OUT_FAMILIES = ("cabin", "dejavu", "paratype", "vollkorn")
UNLIKE_AN_INDEX = (
    *("ital", "obli", "slant", "thin", "hair", "extralight", "math", "symbol", "d050000l", "z003"),
    *("_k.", "_i.", "i.otf", "i.ttf", "56f", "76f"),
)
CARDLESS = {"chips": 200, "chess": 30, "wood": 2, "hands": 10}
"""How many pictures to take as backgrounds from each source with that use."""
COURTS = {"J": "jack", "Q": "queen", "K": "king"}
SUIT_NAMES = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}


def fonts(families: Sequence[str]) -> list[str]:
    """The installed upright faces of these families, which are the names of Debian's font folders."""
    files = [path for path in FONTS.rglob("*.[ot]tf") if set(path.parts) & set(families)]
    found = sorted(str(path) for path in files if not any(word in path.name.lower() for word in UNLIKE_AN_INDEX))
    if not found:
        raise InputError(f"None of these fonts is installed: {', '.join(families)}. docs/cards.md lists the packages.")
    return found


def _portrait(path: Path) -> Image:
    """The picture inside a court card's frame, on white."""
    art = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))[32:-32, 32:-32]
    return np.asarray(255 - (255 - art[..., :3]) * (art[..., 3:] / 255), np.uint8)


def close_photos(folder: Path) -> dict[Path, list[tuple[str, Box]]]:
    """Each photo in `photos/close` with its cards' ranks, as words, and boxes."""
    photos = defaultdict(list)
    for part in ("train", "test"):
        for row in csv.DictReader((folder / f"{part}_labels.csv").read_text().splitlines()):
            box = Box(*(float(row[key]) for key in ("xmin", "ymin", "xmax", "ymax")))
            photos[folder / part / row["filename"]].append((row["class"], box))
    return photos


def _without_indices(path: Path, cards: Sequence[tuple[str, Box]]) -> Image:
    """A close photo as a background. A lone card gives way to its own enlarged middle, and any other to a blank."""
    photo = np.asarray(cv2.imread(str(path)), np.uint8)
    for _, box in cards:
        part = photo[box.grown(4).slices()]
        middle = photo[Box.around(box.centre, 0.22 * min(box.width, box.height)).slices()]
        alone = sum(box.overlaps(other) for _, other in cards) == 1
        part[:] = cv2.resize(middle, part.shape[1::-1]) if alone else middle.mean(axis=(0, 1))
    return photo


def training_materials(data: Path) -> Materials:
    names = {rank + suit: f"{COURTS[rank]}_of_{SUIT_NAMES[suit]}.png" for rank in COURTS for suit in SUIT_NAMES}
    portraits = {card: _portrait(data / "card-art" / name) for card, name in names.items()}
    photos = [_without_indices(*photo) for photo in close_photos(data / "photos" / "close").items()]
    photos += [each for source in sources() for each in islice(source.pictures(), CARDLESS.get(source.use, 0))]
    return Materials(fonts(TRAINING_FAMILIES), portraits, photos)
