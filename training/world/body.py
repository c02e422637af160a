"""A rigged body of any age and build, from Anny, and the clothes on it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import anny
import numpy as np
from numpy.random import Generator

from edge.geometry import Array
from training.world.surface import TIP_LEVEL, Surface, Tile, frame, normals, unit

SIDES = "L", "R"
HAND_AND_PALM = 0.42
"""A palm's radius, as a share of the way from the wrist to the middle knuckle."""
ARM_LENGTH = 0.6


@cache
def _model() -> Any:
    return anny.Anny()


@cache
def bone(name: str) -> int:
    return int(_model().bone_labels.index(name))


@cache
def parents() -> list[int]:
    return list(_model().bone_parents)


@cache
def _weights() -> Array:
    """How much each vertex follows each bone."""
    model = _model()
    weights = np.zeros((len(model.template_vertices), model.bone_count), np.float32)
    rows = np.arange(len(weights))[:, None]
    np.add.at(weights, (rows, model.vertex_bone_indices.numpy()), model.vertex_bone_weights.numpy())
    return weights


@cache
def share(*starts: str, side: str = "") -> Array:
    """How much each vertex follows the bones whose names start so."""
    chosen = [name.startswith(starts) and name.endswith(side) for name in _model().bone_labels]
    return np.asarray(_weights()[:, chosen].sum(axis=1))


def hand_share(side: str) -> Array:
    return share("wrist", "finger", "metacarpal", side=side)


@dataclass(frozen=True)
class Body:
    """At rest."""

    vertices: Array
    faces: Array
    joints: Array

    @classmethod
    def random(cls, rng: Generator) -> "Body":
        ranges = {"gender": (0, 1), "age": (0.6, 1), "muscle": (0.1, 0.9), "weight": (0.1, 1), "height": (0.25, 0.6)}
        made = _model()(phenotype_kwargs={name: rng.uniform(*limits) for name, limits in ranges.items()})
        return cls(made["rest_vertices"][0].numpy(), _model().faces.numpy(), made["rest_bone_heads"][0].numpy())

    def joint(self, name: str) -> Array:
        return np.asarray(self.joints[bone(name)])

    def hand_frame(self, side: str) -> Array:
        """x runs from the wrist to the middle knuckle, and z out of the back of the hand."""
        forward = self.joint(f"finger3-1.{side}") - self.joint(f"wrist.{side}")
        to_thumb = self.joint(f"finger2-1.{side}") - self.joint(f"finger5-1.{side}")
        return frame(forward, np.cross(to_thumb, forward) * (1 if side == "L" else -1))

    def tip(self, finger: int, side: str) -> int:
        """The vertex at the end of a finger. The thumb is 1."""
        last = f"finger{finger}-3.{side}"
        candidates = np.flatnonzero(_weights()[:, bone(last)] > 0.5)
        return int(candidates[np.linalg.norm(self.vertices[candidates] - self.joint(last), axis=1).argmax()])

    def skinned(self, turns: Array, joints: Array, vertices: Array, chosen: Array | slice = slice(None)) -> Array:
        """Where the `chosen` of `vertices` go when each bone has turned so, and has its head there."""
        shifts = joints - np.einsum("bij,bj->bi", turns, self.joints)
        moves = np.concatenate([turns, shifts[..., None]], axis=2).reshape(-1, 12).astype(np.float32)
        blended = (_weights()[chosen] @ moves).reshape(-1, 3, 4)
        return np.asarray(np.einsum("vij,vj->vi", blended[..., :3], vertices[chosen]) + blended[..., 3])

    def dressed(self, rng: Generator) -> Surface:
        """With sleeves of any length and looseness, and hair."""
        outward = normals(self.vertices, self.faces)
        x, y, z = self.vertices.T
        eye, waist = self.joint("eye.L"), self.joint("spine05")[2] + rng.uniform(-0.1, 0.08)
        head = share("head", "eye", "neck02", "neck03") > 0.3
        hair = head & (z - eye[2] + 0.9 * (y - eye[1]) > rng.uniform(0.03, 0.08))
        tiles = np.select([hair, head, z < waist], [Tile.HAIR, Tile.FACE, Tile.TROUSERS], Tile.TORSO)
        places = np.column_stack([x / 0.5 + 0.5, (self.joint("neck02")[2] - z + 0.3 * y) / 0.7 % 1])
        places[head] = np.column_stack([x / 0.2 + 0.5, (eye[2] - z + hair * (y - eye[1])) / 0.3 + 0.4])[head]
        thickness = np.select([hair, head], [rng.uniform(0, 0.03), 0], rng.uniform(0.005, 0.025))

        cuff = rng.choice(
            [rng.uniform(-0.01, 0.05), rng.uniform(0.05, 0.25), rng.uniform(0.3, 0.5)], p=(0.45, 0.2, 0.35)
        )
        loose = rng.choice([0.004, 0.008, 0.014, 0.022])
        for side, hand_tile, arm_tile in zip(
            SIDES, (Tile.LEFT_HAND, Tile.RIGHT_HAND), (Tile.LEFT_ARM, Tile.RIGHT_ARM), strict=True
        ):
            axes, wrist = self.hand_frame(side), self.joint(f"wrist.{side}")
            hand = hand_share(side) > 0.5
            arm = ~hand & (share("upperarm", "lowerarm", "wrist", side=side) > 0.5)
            along = self._along_arm(side)
            own_cuff = cuff if rng.random() < 0.9 else rng.uniform(0, 0.3)
            sleeve = arm & (along > own_cuff)
            back = outward @ axes[:, 2] / 2 + 0.5
            around = (self.vertices - wrist) @ unit(axes[:, 1] + axes[:, 2]) / 0.12 + 0.5 + 2 * along
            for where, tile, across, down, depth in (
                (hand, hand_tile, back, self._levels(side) / TIP_LEVEL, rng.choice([0, 0, 0, 0.0015, 0.003])),
                (arm, arm_tile, back, along / ARM_LENGTH, 0),
                (sleeve, Tile.SLEEVE, np.abs(around % 2 - 1), (along - own_cuff) / ARM_LENGTH, loose),
            ):
                tiles[where], thickness[where] = tile, depth
                places[where] = np.column_stack([across, down])[where]

        waves = rng.normal(0, 70, (3, 8))
        folds = np.sin(self.vertices @ waves + 2 * np.sin(self.vertices @ waves[::-1] / 3)).mean(axis=1)
        thickness *= 1 + rng.uniform(0.2, 1.2) * folds * (thickness > 0.003)
        # A face that spans two tiles takes the first's, and that corner's place.
        of_corners = tiles[self.faces]
        owner = self.faces[np.arange(len(self.faces)), of_corners.argmin(axis=1)]
        corners = np.where(of_corners == tiles[owner, None], self.faces, owner[:, None])
        return Surface(self.vertices + outward * thickness[:, None], self.faces, tiles[owner], places[corners])

    def _along_arm(self, side: str) -> Array:
        wrist, elbow = self.joint(f"wrist.{side}"), self.joint(f"lowerarm01.{side}")
        on_forearm = (self.vertices - wrist) @ unit(elbow - wrist)
        above = np.linalg.norm(elbow - wrist) + (self.vertices - elbow) @ unit(self.joint(f"upperarm01.{side}") - elbow)
        return np.asarray(np.where(share("upperarm", side=side) > 0.5, above, on_forearm))

    def _levels(self, side: str) -> Array:
        wrist = self.joint(f"wrist.{side}")
        palm = self.joint(f"finger3-1.{side}") - wrist
        levels = np.clip((self.vertices - wrist) @ palm / (palm @ palm), 0, 1)
        for finger in range(1, 6):
            names = [f"finger{finger}-{part}.{side}" for part in (1, 2, 3)]
            ends = [*map(self.joint, names), self.vertices[self.tip(finger, side)]]
            for part, name in enumerate(names):
                on_it, way = _weights()[:, bone(name)] > 0.5, ends[part + 1] - ends[part]
                levels[on_it] = part + 1 + (self.vertices[on_it] - ends[part]) @ way / (way @ way)
        return np.asarray(levels)
