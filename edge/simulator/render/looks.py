"""What a person looks like from above: skin, clothes, and the sprites of arms, shoulders and head."""

from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random
from typing import Any, Literal, Self

import numpy as np

from edge.geometry import Array, Box
from edge.simulator.render.hand import WRIST_RADIUS
from edge.simulator.render.relief import Joint, Relief
from edge.simulator.render.sprite import Colour, Sprite, mottle

FOREARM = 265
UPPER_ARM = 300
HALF_SHOULDERS = 185
SKIN_TONES: tuple[Colour, ...] = (
    (200, 212, 243),
    (165, 188, 232),
    (132, 168, 216),
    (100, 140, 192),
    (72, 108, 160),
    (52, 76, 118),
    (38, 52, 80),
    (30, 37, 54),
)
"""From the lightest to the darkest."""
GLOVES: tuple[Colour, ...] = ((238, 238, 236), (215, 140, 60), (36, 34, 34))
CLOTHS: tuple[Colour, ...] = (
    *((236, 236, 234), (30, 28, 28), (84, 48, 32), (110, 110, 112), (44, 38, 150), (215, 185, 150)),
    *((60, 92, 58), (140, 175, 200), (170, 150, 225), (50, 170, 215), (48, 66, 100)),
)
HAIR: tuple[Colour, ...] = ((22, 20, 22), (30, 42, 62), (95, 150, 185), (165, 165, 168), (35, 65, 130))
Sleeve = Literal["long", "rolled", "short"]
CUFF_AT: dict[Sleeve, float] = {"long": -34, "rolled": -170, "short": -1000}


def skin_tone(darkness: float) -> Colour:
    """From 0, the lightest, to 1."""
    steps = np.linspace(0, 1, len(SKIN_TONES))
    blue, green, red = (float(np.interp(darkness, steps, channel)) for channel in zip(*SKIN_TONES, strict=True))
    return blue, green, red


@dataclass(frozen=True)
class Looks:
    skin: Colour = SKIN_TONES[2]
    sleeve: Sleeve = "long"
    cloth: Colour = CLOTHS[2]
    glove: Colour | None = None
    watch: bool = False
    """On the left wrist."""
    hair: Colour = HAIR[1]
    size: float = 1.0

    @classmethod
    def random(cls, chance: Random, **fixed: Any) -> Self:
        sleeves: list[Sleeve] = ["long", "long", "rolled", "short"]
        looks = cls(
            skin=skin_tone(chance.random()),
            sleeve=chance.choice(sleeves),
            cloth=chance.choice(CLOTHS),
            glove=chance.choice(GLOVES) if chance.random() < 0.04 else None,
            watch=chance.random() < 0.35,
            hair=chance.choice(HAIR),
            size=chance.uniform(0.88, 1.06),
        )
        return replace(looks, **fixed)

    def hand_colours(self, palm_up: bool) -> tuple[Colour, Colour]:
        """Of the skin and of the nails. Palms and nails are pale on every skin."""
        if self.glove:
            return self.glove, self.glove
        blue, green, red = (0.6 * mine + 0.4 * pale for mine, pale in zip(self.skin, (185, 190, 238), strict=True))
        return (blue, green, red) if palm_up else self.skin, (blue, green, red)


def _rng(looks: Looks) -> np.random.Generator:
    return np.random.default_rng(int(sum(looks.skin) * 1000))


def _fabric(relief: Relief, looks: Looks) -> Array:
    """The relief as cloth, with folds across it."""
    shape, detail = relief.x.shape, relief.detail
    folds = mottle(shape, (16 + 55j) * detail, _rng(looks))
    relief.height += 1.8 * folds
    return np.asarray((relief.shade(2) * (1 + 0.025 * folds))[..., None] * looks.cloth)


def _wear_watch(relief: Relief, colour: Array) -> None:
    colour[np.abs(relief.x + 44) < 9] = (34, 36, 44)
    for radius, tint in ((21, (190, 195, 200)), (16, (70, 45, 30))):
        colour += relief.spot(-44, 1, radius, radius)[..., None] * (np.array(tint) - colour)


@lru_cache(maxsize=32)
def forearm(looks: Looks, watch: bool, detail: float) -> Sprite:
    """The wrist is at 0 and the elbow towards -x."""
    bounds = Box(-FOREARM - 52, -52, 30, 52)
    arm, sleeve = Relief(bounds, detail), Relief(bounds, detail)
    arm.limb(Joint(0, 0, WRIST_RADIUS - 1), Joint(-60, 0, WRIST_RADIUS + 1), 0.7)
    arm.limb(Joint(-60, 0, WRIST_RADIUS + 1), Joint(-200, 0, 40), 0.7)
    arm.limb(Joint(-200, 0, 40), Joint(-FOREARM, 0, 39), 0.7)
    shade = arm.shade(1.3) * (1 + 0.014 * mottle(arm.x.shape, (14 + 6j) * detail, _rng(looks)))
    colour = shade[..., None] * looks.skin
    if watch:
        _wear_watch(arm, colour)
    sleeve.limb(Joint(0, 0, 35), Joint(-FOREARM, 0, 48), 0.8)
    cuff = CUFF_AT[looks.sleeve] - 22 * watch
    clothed = sleeve.cover() * np.clip((cuff - sleeve.x) * detail, 0, 1)
    cloth = _fabric(sleeve, looks) * np.where(np.abs(sleeve.x - cuff + 45) < 1.5, 0.75, 1)[..., None]
    bare = arm.cover() * (1 - clothed)
    colour += (clothed / (clothed + bare + 1e-6))[..., None] * (cloth - colour)
    return arm.sprite(colour, clothed + bare)


@lru_cache(maxsize=16)
def upper_arm(looks: Looks, detail: float) -> Sprite:
    """The elbow is at 0 and the shoulder towards -x."""
    arm = Relief(Box(-UPPER_ARM - 64, -64, 52, 64), detail)
    short = looks.sleeve == "short"
    arm.limb(Joint(0, 0, 39 if short else 47), Joint(-UPPER_ARM, 0, 58), 0.75)
    skin = arm.shade(1.3)[..., None] * looks.skin
    colour = np.where((short & (arm.x > -130))[..., None], skin, _fabric(arm, looks))
    return arm.sprite(colour, arm.cover() * np.clip((40 - arm.x) / 40, 0, 1))


@lru_cache(maxsize=16)
def trunk(looks: Looks, detail: float) -> Sprite:
    """Back, shoulders and head. The point between the shoulders is at 0, and the person faces along x."""
    bounds = Box(-460, -260, 190, 260)
    back, head = Relief(bounds, detail), Relief(bounds, detail)
    back.limb(Joint(-20 - 170j, 0, 78), Joint(-20 + 170j, 0, 78), 0.8)
    back.limb(Joint(-130, -20, 190), Joint(-280, -60, 170), 0.4)
    head.limb(Joint(45, 0, 84), Joint(90, 0, 78))
    strands = mottle(head.x.shape, (40 + 5j) * detail, _rng(looks))
    crown = np.where((head.x > 152)[..., None], looks.skin, (1 + 0.14 * strands)[..., None] * looks.hair)
    colour = _fabric(back, looks)
    colour += head.cover()[..., None] * (head.shade(3)[..., None] * crown - colour)
    return back.sprite(colour, np.maximum(back.cover(), head.cover()))
