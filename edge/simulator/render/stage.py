"""People and things under a camera, played out as frames."""

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from random import Random
from typing import Any

from edge.camera.frame import Frame
from edge.geometry import Box, Image
from edge.simulator.render.canvas import Canvas, Light, View
from edge.simulator.render.figure import Figure
from edge.simulator.render.prop import Prop

Record = dict[str, Any]
LABEL_EVERY = 10
WELL_INSIDE = Box(0.01, 0.01, 0.99, 0.99)
NEAR_THE_PICTURE = Box(-0.15, -0.15, 1.15, 1.15)


def random_light(chance: Random) -> Light:
    level, warmth = chance.uniform(0.72, 1.03), chance.uniform(-0.1, 0.12)
    tint = (level * (1 - warmth), level, level * (1 + warmth / 2))
    return Light(tint, chance.uniform(0.08, 0.35), (chance.uniform(0.35, 0.65), chance.uniform(0.35, 0.65)))


@dataclass
class Stage:
    view: View
    backdrop: Callable[[], Image]
    """Paints what never moves, as BGRA. It is called only when frames are wanted."""
    seed: int
    fps: float
    seconds: float = 0.0
    noise: float = 1.5
    """The sensor's, in grey levels."""
    drift: float = 0.0
    """How far the exposure wanders, as a share."""
    lights: dict[float, Light] = field(default_factory=lambda: {0: Light()})
    """Each light, by the time when it comes on."""
    figures: list[Figure] = field(default_factory=list)
    """Later ones reach over earlier ones."""
    props: list[Prop] = field(default_factory=list)

    @property
    def frame_count(self) -> int:
        return math.ceil(self.seconds * self.fps)

    @property
    def detail(self) -> float:
        """Pixels a millimetre for sprites, in steps, so that stages can share them."""
        return float(1.25 * 2 ** min(round(2 * math.log2(abs(self.view.zoom) / 1.25)) / 2, 1))

    def frames(self) -> Iterator[Frame]:
        canvas = Canvas(self.view, self.backdrop(), self.noise, self.seed)
        shadows, detail = cmath.rect(1, self.seed), self.detail
        for index, props in enumerate(self._props_by_frame()):
            t = index / self.fps
            layers = sorted((prop.draw(t, self.view, shadows) for prop in props), key=itemgetter(0))
            things = [placed for _, layer in layers for placed in layer]
            things += [placed for figure in self.figures for placed in figure.draw(t, detail, shadows)]
            light = self.lights[max(start for start in self.lights if start <= t)]
            yield canvas.frame(things, light, 1 + self.drift * math.sin(t / 7), t, index)

    def truth(self, counts: Callable[[complex], bool] = lambda at: True) -> Record:
        """The film's format, and its palms on every tenth frame. `counts` says where a palm has to be found."""
        return {
            "fps": self.fps,
            "width": self.view.size[0],
            "height": self.view.size[1],
            "frames": self.frame_count,
            "light_changes": sorted(self.lights)[1:],
            "hands": [self._palms(index, counts) for index in range(0, self.frame_count, LABEL_EVERY)],
        }

    def _props_by_frame(self) -> Iterator[list[Prop]]:
        coming = sorted(self.props, key=lambda prop: prop.appears)[::-1]
        present: list[Prop] = []
        for index in range(self.frame_count):
            while coming and coming[-1].appears <= index / self.fps:
                present.append(coming.pop())
            present = [prop for prop in present if prop.vanishes > index / self.fps]
            yield present

    def _palms(self, index: int, counts: Callable[[complex], bool]) -> Record:
        t = index / self.fps
        arms = [(one, *pair) for one in self.figures for pair in zip(one.arms, one.postures(t), strict=True)]
        sample: Record = {"frame": index, "t": round(t, 3), "hands": [], "ignore": []}
        for figure, arm, posture in arms:
            x, y = self.view.fraction(posture.palm)
            plain = WELL_INSIDE.contains((x, y)) and counts(posture.palm) and not figure.head_covers(t, posture.palm)
            plain = plain and not any(other.covers(posture.palm) for *_, other in arms if other is not posture)
            if NEAR_THE_PICTURE.contains((x, y)):
                palm = {
                    "who": figure.name,
                    "side": "right" if arm.side > 0 else "left",
                    "x": round(x, 4),
                    "y": round(y, 4),
                }
                sample["hands" if plain else "ignore"].append(palm)
        return sample
