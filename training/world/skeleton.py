"""A body's bones, as they are being posed."""

import numpy as np
from scipy.spatial.transform import Rotation

from edge.geometry import Array
from training.world.body import Body, bone, parents
from training.world.surface import frame, unit


def turn_about(axis: Array, angle: float) -> Array:
    return np.asarray(Rotation.from_rotvec(unit(axis) * angle).as_matrix())


class Skeleton:
    def __init__(self, body: Body) -> None:
        self.body = body
        self.joints = body.joints.copy()
        self.turns = np.tile(np.eye(3), (len(self.joints), 1, 1))
        """Of each bone, from rest."""
        self._moves_with = np.eye(len(self.joints), dtype=bool)
        for child, parent in enumerate(parents()):
            if parent >= 0:
                self._moves_with[:, child] |= self._moves_with[:, parent]

    def joint(self, name: str) -> Array:
        return np.array(self.joints[bone(name)])

    def carried(self, name: str, rest: Array) -> Array:
        """Where a point that is fixed to a bone now is."""
        return np.asarray(self.joint(name) + self.turns[bone(name)] @ (rest - self.body.joint(name)))

    def turn(self, name: str, turn: Array) -> None:
        """Turns a bone about its head, and all that hangs from it."""
        moved, pivot = self._moves_with[bone(name)], self.joint(name)
        self.joints[moved] = (self.joints[moved] - pivot) @ turn.T + pivot
        self.turns[moved] = turn @ self.turns[moved]

    def orient(self, name: str, turn: Array) -> None:
        self.turn(name, turn @ self.turns[bone(name)].T)

    def aim(self, name: str, end: Array, target: Array) -> None:
        """By the least turn that puts `end` on the line to `target`."""
        old, new = unit(end - self.joint(name)), unit(target - self.joint(name))
        self.turn(name, turn_about(np.cross(old, new), float(np.arccos(np.clip(old @ new, -1, 1)))))

    def reach(self, side: str, wrist: Array, elbow_towards: Array) -> None:
        """Bends an arm so that its wrist is there, or as near as it gets."""
        names = f"upperarm01.{side}", f"lowerarm01.{side}", f"wrist.{side}"
        upper, lower = np.diff([self.body.joint(name) for name in names], axis=0)
        (first, second), shoulder = np.linalg.norm([upper, lower], axis=1), self.joint(names[0])
        way = unit(wrist - shoulder)
        far = np.clip(np.linalg.norm(wrist - shoulder), 0.3 * (first + second), 0.99 * (first + second))
        ahead = (first**2 - second**2 + far**2) / (2 * far)
        elbow = way * ahead + frame(way, elbow_towards)[:, 2] * np.sqrt(max(first**2 - ahead**2, 1e-6))
        posed = elbow, way * far - elbow
        for name, old, new in zip(names, (upper, lower), posed, strict=False):
            self.orient(name, frame(new, np.cross(*posed)) @ frame(old, np.cross(upper, lower)).T)
