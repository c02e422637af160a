"""Examples drawn flat, as the simulator draws people."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from edge.extraction.hands.palm import Palm
from edge.geometry import Array, Image
from edge.simulator.render import hand as hands
from edge.simulator.render import looks as art
from edge.simulator.render.canvas import View, lay
from edge.simulator.render.looks import FOREARM, Looks
from edge.simulator.render.sprite import Placed, mottle
from training.hands.example import LARGEST, Example, Labels, Part, Truth, any_radius
from training.world.tables import DETAIL, any_colour, heap, table_top, varied

SCENES_A_CAST = 40
POSES = (hands.OPEN, hands.FLAT, hands.RELAXED, hands.PINCH, hands.GRASP, hands.POINT, hands.FIST)


@dataclass(frozen=True)
class Limb:
    """In millimetres."""

    looks: Looks
    pose: hands.Pose
    wrist: complex
    pointing: complex
    """Its length is the hand's size."""
    forearm: complex
    upper_arm: complex
    length: float
    """Under 1 for a hand that is tilted down."""
    width: float
    """Under 1 for a hand on its side, and negative for a left hand."""
    girth: float

    @property
    def palm(self) -> Palm:
        finger = hands.fingertip(self.pose)
        tip = self.wrist + self.pointing * complex(finger.real * self.length, finger.imag * self.width)
        axis = self.pointing * hands.PALM_RADIUS
        return Palm(self.wrist + self.pointing * hands.PALM * self.length, axis, tip, self.forearm * abs(axis))

    def parts(self) -> list[Placed]:
        size = abs(self.pointing)
        along, up = self.forearm * size, self.upper_arm * size
        hand = hands.hand_sprite(self.pose, *self.looks.hand_colours(palm_up=False), DETAIL)
        girth = self.girth * (0.5 + 0.5 * abs(self.width))
        return [
            Placed.turned(art.forearm(self.looks, self.looks.watch, DETAIL), self.wrist, along, girth),
            Placed.turned(art.upper_arm(self.looks, DETAIL), self.wrist - along * FOREARM, up, self.girth),
            Placed(hand, self.wrist, self.pointing * self.length, self.pointing * 1j * self.width),
        ]


@dataclass(frozen=True)
class Scene:
    background: Image
    frame: Image
    palms: list[Palm]
    """In pixels."""
    doubtful: list[Palm]
    """Hands that are mostly covered or out of the picture: neither a find nor a miss."""
    decoys: list[Palm]
    """Where there is no hand, but a hand's shadow, the place it has left, an elbow or a head."""


def cast(chance: Random) -> tuple[list[Looks], list[hands.Pose]]:
    """People and poses for a run of scenes, which share their sprites."""
    people = [
        Looks.random(chance, cloth=any_colour(chance), hair=chance.choice((*art.HAIR, any_colour(chance))))
        for _ in range(8)
    ]
    people = [replace(looks, skin=varied(looks.skin, chance, 0.05), glove=None) for looks in people]
    people[0] = replace(people[0], glove=chance.choice((*art.GLOVES, any_colour(chance))))
    people[2] = replace(people[2], hair=people[2].skin, cloth=varied(people[2].skin, chance, 0.15))
    people[1] = replace(people[1], cloth=(chance.uniform(5, 30),) * 3, sleeve="long")
    poses = [chance.choice(POSES).towards(chance.choice(POSES), chance.random() / 2) for _ in range(10)]
    return people, [hands.Pose(*(min(max(chance.gauss(part, 0.1), 0), 1) for part in pose)) for pose in poses]


class Stage:
    def __init__(self, seed: int, people: list[Looks], poses: list[hands.Pose]) -> None:
        self.chance, self.rng, self.people, self.poses = Random(seed), np.random.default_rng(seed), people, poses
        size = 2 * self.chance.randint(60, 110), 2 * self.chance.randint(45, 80)
        self.view = View(size, 0, DETAIL)
        self.half = complex(*size) / 2 / DETAIL

    def render(self) -> Scene:
        chance = self.chance
        limbs = self._limbs()
        background = table_top(self.view.size, chance, self.rng)
        self._scatter(background, chance.choice((0, 1, 3, 8)), limbs)
        frame = background.copy()
        self._scatter(background, chance.choice((0, 0, 1, 2)), limbs)
        self._scatter(frame, chance.choice((0, 1, 1, 3)), limbs)
        gone = self._remember(limbs)
        if gone is not limbs:
            self._draw(background, gone)
        covers, decoys = self._draw(frame, limbs)
        if gone is limbs:
            background = frame.copy()
        decoys += [limb.palm for limb in gone]
        palms, doubtful = [], []
        for limb, cover in zip(limbs, covers, strict=True):
            palm = self._pixels(limb.palm)
            seen = np.mean([_at(cover, palm.centre + (palm.tip - palm.centre) * share) for share in (0, 0.3, 0.6, 0.9)])
            if seen > 0.45:
                palms.append(palm)
            elif seen > 0.05 or _at(cover, palm.centre - palm.axis):
                doubtful.append(palm)
        return Scene(background[..., :3], frame[..., :3], palms, doubtful, list(map(self._pixels, decoys)))

    def people_alone(self) -> Array:
        """As `_layer` gives them."""
        parts = [part for limb in self._limbs() for part in limb.parts()]
        if not parts or self.chance.random() < 0.3:
            at = self._anywhere(140)
            parts.append(Placed.turned(art.trunk(self.chance.choice(self.people), DETAIL), at, -at / abs(at)))
        return self._layer(parts)

    def _pixels(self, palm: Palm) -> Palm:
        return Palm(self.view.pixel(palm.centre), palm.axis * DETAIL, self.view.pixel(palm.tip), palm.forearm * DETAIL)

    def _anywhere(self, margin: float = 0) -> complex:
        uniform = self.chance.uniform
        return complex(uniform(-1, 1) * (self.half.real + margin), uniform(-1, 1) * (self.half.imag + margin))

    def _limbs(self) -> list[Limb]:
        chance, limbs = self.chance, list[Limb]()
        for _ in range(chance.choice((0, 1, 1, 2, 2, 2, 3, 4))):
            palm = self._anywhere(chance.choice((45, -60)))
            heading = cmath.rect(1, cmath.phase(-palm) + chance.gauss(0, 0.7))
            if limbs and chance.random() < 0.55:  # touching or crossing another
                other: Limb = chance.choice(limbs)
                palm = other.palm.centre + cmath.rect(chance.uniform(60, 170), chance.uniform(0, 7))
                heading = other.forearm * cmath.rect(1, chance.gauss(0, 0.9))
            looks = limbs[-1].looks if limbs and chance.random() < 0.5 else chance.choice(self.people)
            pointing = heading * cmath.rect(chance.uniform(0.88, 1.12), chance.gauss(0, 0.3))
            length = chance.choice((chance.uniform(0.92, 1.1), chance.uniform(0.72, 1.05)))
            width = chance.choice((-1, 1)) * (
                chance.uniform(0.9, 1.2) if chance.random() < 0.72 else chance.uniform(0.45, 0.9)
            )
            girth = chance.uniform(0.85, 1.5 if looks.sleeve == "long" else 1.25)
            upper = heading * cmath.rect(1, chance.gauss(0, 0.5))
            wrist = palm - pointing * hands.PALM * length
            limbs.append(Limb(looks, chance.choice(self.poses), wrist, pointing, heading, upper, length, width, girth))
        return limbs

    def _remember(self, limbs: list[Limb]) -> list[Limb]:
        """The arms that were in view when the background was taken."""
        chance, kind = self.chance, self.chance.random()
        if kind < 0.07:
            return limbs
        if kind < 0.2:
            moves = [cmath.rect(chance.uniform(3, 12) ** 2, chance.uniform(0, 7)) for _ in limbs]
            return [replace(limb, wrist=limb.wrist + move) for limb, move in zip(limbs, moves, strict=True)]
        return self._limbs()[:2] if kind < 0.36 else []

    def _scatter(self, picture: Image, heaps: int, limbs: list[Limb]) -> None:
        for _ in range(heaps):
            at = self._anywhere(15)
            if limbs and self.chance.random() < 0.5:
                at = self.chance.choice(limbs).palm.tip + cmath.rect(
                    self.chance.uniform(0, 60), self.chance.uniform(0, 7)
                )
            for thing in heap(at, self.chance):
                lay(picture, self.view, thing)

    def _layer(self, parts: list[Placed]) -> Array:
        """Premultiplied BGRA from 0 to 255, blurred if in motion."""
        layer = np.zeros((*self.view.size[::-1], 4), np.uint8)
        for part in parts:
            lay(layer, self.view, part)
        if self.chance.random() < 0.3:
            return cv2.blur(layer, (self.chance.randint(1, 14), self.chance.randint(1, 14))).astype(np.float32)
        return layer.astype(np.float32)

    def _draw(self, picture: Image, limbs: list[Limb]) -> tuple[list[Array], list[Palm]]:
        """Returns how much of each limb shows, and the decoys."""
        chance, shape = self.chance, picture.shape[:2]
        layers = [self._layer(limb.parts()) for limb in limbs]
        decoys = [Palm(limb.wrist - limb.forearm * chance.uniform(80, 330), limb.palm.axis) for limb in limbs]
        if chance.random() < 0.35:
            head = self._anywhere(140)
            facing = cmath.rect(chance.uniform(0.7, 1.3), cmath.phase(-head) + chance.gauss(0, 0.5))
            layers.append(
                self._layer([Placed.turned(art.trunk(chance.choice(self.people), DETAIL), head - 110 * facing, facing)])
            )
            for part in (0, 0.1, -2.5 + 3.5j, -2.5 - 3.5j, -4):
                decoys.append(Palm(head + 45 * facing * part, facing * chance.uniform(30, 70)))
        canvas = picture[..., :3].astype(np.float32)
        fall = cmath.rect(chance.choice((12, 30, 60, 160)) * chance.random(), chance.uniform(0, 7))
        decoys += [Palm(limb.palm.centre + fall, limb.palm.axis) for limb in limbs]
        depth = (
            1 - np.array(varied((1, 1, 1), chance, chance.choice((0, 0.05, 0.12)))) * chance.uniform(0.3, 0.95)
        ).astype(np.float32)
        if chance.random() < 0.2:  # of someone standing by
            body = np.clip(mottle(shape, (1 + 1j) * chance.uniform(25, 70), self.rng) * chance.uniform(1, 8) - 2, 0, 1)
            canvas *= 1 - body[..., None] * depth
        covers: list[Array] = []
        for layer in layers:
            alpha = layer[..., 3] / 255
            shift = np.array([[1, 0, fall.real * DETAIL], [0, 1, fall.imag * DETAIL]])
            shadow = cv2.blur(
                cv2.warpAffine(alpha, shift, shape[::-1], borderMode=cv2.BORDER_REPLICATE), (chance.randint(2, 12),) * 2
            )
            light = (
                1
                + chance.uniform(0, 0.22) * mottle(shape, 22 + 22j, self.rng)
                + chance.uniform(0, 0.06) * mottle(shape, 4 + 4j, self.rng)
            )
            canvas *= (1 - shadow[..., None] * depth) * (1 - alpha)[..., None]
            canvas += layer[..., :3] * (light * chance.uniform(0.65, 1.1))[..., None]
            covers = [*(cover * (1 - alpha) for cover in covers), alpha]
        picture[..., :3] = np.clip(canvas, 0, 255)
        for limb in limbs:
            if chance.random() < 0.2:  # held above the fingers
                lay(picture, self.view, heap(limb.palm.tip + limb.pointing * chance.uniform(0, 40), chance)[0])
        return covers[: len(limbs)], decoys


def _at(picture: Array, point: complex) -> float:
    row, column = round(point.imag), round(point.real)
    return float(picture[row, column]) if 0 <= row < picture.shape[0] and 0 <= column < picture.shape[1] else 0.0


def flat_examples(chance: Random) -> Iterator[Example]:
    while True:
        people, poses = cast(chance)
        for _ in range(SCENES_A_CAST):
            scene = Stage(chance.getrandbits(48), people, poses).render()
            scale = min(any_radius(chance) / (hands.PALM_RADIUS * DETAIL), LARGEST / max(scene.frame.shape))
            before, after = (
                np.asarray(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
                for picture in (scene.background, scene.frame)
            )
            sure, doubtful, decoys = (
                [Truth.of(palm).scaled(scale) for palm in palms]
                for palms in (scene.palms, scene.doubtful, scene.decoys)
            )
            labels = Labels(sure, doubtful, decoys, scale * hands.PALM_RADIUS * DETAIL)
            yield Example.photographed(before, after, np.full_like(after[..., 0], Part.NOT_KNOWN), labels, chance)
