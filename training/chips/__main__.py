"""Makes the three chip nets from nothing, and writes them, in fixed point, into the package.

    python -m training.chips DATA

DATA holds `card-art` (public domain) and `photos/close` (Apache-2.0). They and the pictures of training/sources.tsv
are backgrounds, artwork for inlays, and things that are not chips.
"""

import sys
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np
import torch

from edge.geometry import Image
from edge.objects.chips.net import JUDGE, RIM, SCOUT
from training.chips.examples import for_judge, for_rim, for_scout, marked
from training.chips.nets import train_judge, train_rim, train_scout
from training.chips.scenes import TRAINING_DESIGNS, scene
from training.export import fixed_point
from training.sources import sources

SCENES = 14_000
SCOUT_STEPS, JUDGE_STEPS, RIM_STEPS = 3_500, 7_500, 7_500
PHOTO_WIDTH, PHOTOS_OF_A_SOURCE = 480, 200


def resized(picture: Image, width: int) -> Image:
    size = width, width * picture.shape[0] // picture.shape[1]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def card(path: Path) -> Image:
    art = resized(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)), 128)
    paper = np.full_like(art, 255)
    paper[..., :3] = 245 + (art[..., :3] - 245.0) * (art[..., 3:] / 255)
    return paper


def photos_without_chips(data: Path) -> list[Image]:
    close = (np.asarray(cv2.imread(str(path))) for path in sorted(data.glob("photos/close/t*/*.[jJ][pP][gG]")))
    # Hands are many and alike, and so are thinned out.
    others = (
        islice(source.pictures(), 0, PHOTOS_OF_A_SOURCE, 8 if source.use == "hands" else 1)
        for source in sources()
        if source.use != "chips"
    )
    return [resized(photo, PHOTO_WIDTH) for photo in chain(close, *others)]


def main(data: Path) -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    cards, photos = [card(path) for path in sorted(data.glob("card-art/*.png"))], photos_without_chips(data)
    scenes = [scene(seed, TRAINING_DESIGNS, cards, photos) for seed in range(SCENES)]
    fixed_point(train_scout(rng, *for_scout(scenes), SCOUT_STEPS)).save(SCOUT)
    pictures = marked(scenes, photos)
    fixed_point(train_judge(rng, *for_judge(pictures), JUDGE_STEPS)).save(JUDGE)
    fixed_point(train_rim(rng, *for_rim(pictures), RIM_STEPS)).save(RIM)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
