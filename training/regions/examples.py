"""A table before and after, as the appliance's grid holds it, with what happened in each region that differs."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge.extraction.background import SQUARE
from edge.extraction.blobs import Blobs
from edge.extraction.regions import Happening
from edge.geometry import Array, Box, Image
from edge.simulator.render.canvas import View, lay
from edge.simulator.render.sprite import mottle
from native.marks import CHANGED, SHADED
from training.hands import flat
from training.world.camera import CameraEffects, on_grid
from training.world.changes import COMING_TILES, STAYING_TILES
from training.world.compose import Composer, Cutout, Painted, any_way
from training.world.layer import SIDE, Layer
from training.world.paint import any_skin, tile_of
from training.world.surface import THING_TILES
from training.world.tables import DETAIL, heap

ATLASES_KEPT, LARGEST = 60, 144
LEAST_CELLS, MOST_OF_A_KIND = 4, 5
ORDERS = (0, 1), (0, 2), (1, 2), (0, 0), (1, 1)  # of a table's states; training exchanges before and after


class Region(NamedTuple):
    grids: Image
    """Before and after."""
    columns: int
    box: Box
    happening: Happening


class State(NamedTuple):
    picture: Image
    things: Image
    """Non-zero on those that are not in the other state."""
    people: Image

    def show(self, figure: Painted, where: Array | bool = True) -> None:
        """The figure's cover has two channels: its body, and the things that it brings."""
        body, things = (figure.cover.transpose(2, 0, 1) > 127) & where
        np.copyto(self.picture, figure.over(self.picture), where=np.asarray(where)[..., None])
        self.people[:], self.things[things], self.things[body] = body, 1, 0


class Stage:
    """Makes one pair of states after another."""

    def __init__(self, tables: list[list[Layer]], people: list[Layer], photos: list[Image], chance: Random) -> None:
        self._tables, self._people, self._chance = tables, people, chance
        self._composer, self._rng = Composer(photos, chance), np.random.default_rng(chance.getrandbits(32))
        self._atlases = [self._composer.painter.atlas(any_skin(chance)) for _ in range(ATLASES_KEPT)]
        self._cast = flat.cast(chance)

    def pair(self) -> list[State]:
        chance, layers = self._chance, self._chance.choice(self._tables)
        scale = min(2.6 * 5.5 ** chance.random() / float(layers[0].radius), 1)
        side = round(min(SIDE, LARGEST / scale))
        corner = complex(*(chance.randint(0, SIDE - side) for _ in range(2)))
        cutout = Cutout(layers[0], corner, side, chance.random() < 0.5, round(side * scale))
        with_person, is_bare = chance.random() < 0.45, chance.random() < 0.25
        order = chance.choices(ORDERS, (1, 1, 1, 3, 3) if with_person else (4, 4, 4, 1, 1))[0]
        states = self._bare(cutout) if is_bare else self._with_things(cutout, [layers[state] for state in order])
        is_unchanged = is_bare or order[0] == order[1]
        add_person = self._add_arm if is_unchanged and chance.random() < 0.7 else self._add_person
        flat_things = 0.8 if is_bare and not with_person else 0.2
        for add, share in ((self._add_flat_things, flat_things), (add_person, with_person), (self._add_light, 0.35)):
            if chance.random() < share:
                add(states, cutout)
        light = self._composer.uneven_light(cutout.size)
        for state in states:
            cv2.multiply(state.picture, light, state.picture, scale=1 / 128)
        return states

    def _bare(self, cutout: Cutout) -> list[State]:
        ground = self._composer.ground(cutout, any_skin(self._chance))
        return [State(ground.copy(), *np.zeros((2, *ground.shape[:2]), np.uint8)) for _ in range(2)]

    def _with_things(self, cutout: Cutout, layers: list[Layer]) -> list[State]:
        chance, composer, skin = self._chance, self._composer, any_skin(self._chance)
        self._atlases[chance.randrange(ATLASES_KEPT)] = atlas = composer.painter.atlas(skin)
        ground, lamps, states = composer.ground(cutout, skin), composer.lamps(), []
        for tile in COMING_TILES:  # one more of the same, or a thing of the table's own colour
            if chance.random() < 0.3:
                tile_of(atlas, tile)[:] = tile_of(atlas, chance.choice(STAYING_TILES))
            elif chance.random() < 0.1:
                tile_of(atlas, tile)[:] = cv2.mean(ground)[:3]
        others = lamps + chance.choice((0, 0, 0, 0, 0.3, 1)) * (composer.lamps() - lamps)
        same_paint = chance.getstate()
        for layer, light in zip(layers, (lamps, others), strict=True):
            chance.setstate(same_paint)
            part = cutout._replace(layer=layer)
            things = np.uint8((part.tiles() >= COMING_TILES.start) & (layers[0] is not layers[1]))
            states.append(State(composer.paint(part, atlas, light).over(ground), np.asarray(things), 0 * part.tiles()))
        return states

    def _add_flat_things(self, states: list[State], cutout: Cutout) -> None:
        """Cards, chips and other drawn things."""
        chance, size = self._chance, (cutout.size,) * 2
        detail = DETAIL * cutout.size / cutout.side * chance.uniform(0.7, 1.3)
        pictures = [np.asarray(cv2.cvtColor(state.picture, cv2.COLOR_BGR2BGRA), np.uint8) for state in states]
        for _ in range(chance.randint(2, 8)):
            *staying, coming = heap(complex(*(chance.uniform(-0.5, 0.5) * side / detail for side in size)), chance)
            for picture, thing in ((picture, thing) for picture in pictures for thing in staying):
                lay(picture, View(size, 0, detail), thing)
            which = chance.randrange(2)
            without = pictures[which].copy()
            lay(pictures[which], View(size, 0, detail), coming)
            states[which].things[cv2.absdiff(without, pictures[which]).max(axis=2) > 12] = 1
        for state, picture in zip(states, pictures, strict=True):
            state.picture[:] = picture[..., :3]

    def _figure(self, cutout: Cutout) -> Painted:
        chance = self._chance
        if chance.random() < 0.15:
            return self._flat_figure(cutout.size)
        side = min(round(cutout.side * chance.uniform(0.6, 1)), SIDE)
        corner = complex(*(chance.randint(0, SIDE - side) for _ in range(2)))
        return self._painted(Cutout(chance.choice(self._people), corner, side, chance.random() < 0.5, cutout.size))

    def _arm(self, size: int) -> Painted:
        chance, layer = self._chance, self._chance.choice(self._people)
        if chance.random() < 0.4:
            return self._flat_figure(size)
        palm, _, _, forearm, *_ = chance.choice(layer.hands)
        side = min(round(abs(forearm) * chance.uniform(7, 14)), SIDE)
        corner = palm + forearm * chance.uniform(-2, 2) - side * (0.5 + 0.5j)
        corner = complex(*np.clip((corner.real, corner.imag), 0, SIDE - side))
        return self._painted(Cutout(layer, corner, side, chance.random() < 0.5, size))

    def _painted(self, person: Cutout) -> Painted:
        figure = self._composer.paint(person, self._chance.choice(self._atlases), self._composer.lamps())
        is_thing = person.tiles() >= THING_TILES.start
        return figure._replace(cover=np.dstack([figure.cover * ~is_thing, figure.cover * is_thing]))

    def _flat_figure(self, size: int) -> Painted:
        """As the simulator draws people."""
        if self._chance.random() < 0.02:
            self._cast = flat.cast(self._chance)
        layer = flat.Stage(self._chance.getrandbits(48), *self._cast).people_alone()
        layer = cv2.resize(
            layer[: min(layer.shape[:2]), : min(layer.shape[:2])], (size, size), interpolation=cv2.INTER_AREA
        )
        shadow = cv2.blur(np.roll(layer[..., 3], self._rng.integers(-4, 5, 2), (0, 1)), (5, 5)) / 255
        through = (255 - layer[..., 3]) * (1 - self._chance.uniform(0, 0.5) * shadow)
        cover = layer[..., 3:] * (1, 0)
        return Painted(*(part.astype(np.uint8) for part in (layer[..., :3], np.dstack([through] * 3), cover)))

    def _add_arm(self, states: list[State], cutout: Cutout) -> None:
        """That reaches in from an edge, and lies there whole, with room around it as a thing would have."""
        arm, scale = self._arm(cutout.size), self._chance.uniform(0.45, 1)
        body = arm.cover[..., 0]
        shares = (0 if rows[0].any() else rows[-1].any() or self._chance.random() for rows in (body.T, body))
        states[0].show(arm.shifted(complex(*shares) * (1 - scale) * cutout.size, scale))

    def _add_person(self, states: list[State], cutout: Cutout) -> None:
        """Who comes, or shifts a little, or is followed by another. Often only the picture's edge shows them."""
        chance, figure = self._chance, self._figure(cutout)
        if chance.random() < 0.6:
            figure = figure.shifted(any_way(cutout.size * chance.uniform(0.2, 0.6), chance))
        figures, kind = [figure], chance.random()
        if kind < 0.4:
            figures.append(
                figure.shifted(any_way(chance.uniform(1, 12), chance)) if kind < 0.3 else self._figure(cutout)
            )
        for state, each in zip(states, figures, strict=False):
            if state is states[0] and chance.random() < 0.08:  # only scraps have sunk into the background
                patches = mottle(state.people.shape, (1 + 1j) * chance.uniform(4, 20), self._rng)
                state.show(each, patches > chance.uniform(0, 1))
            else:
                state.show(each)

    def _add_light(self, states: list[State], cutout: Cutout) -> None:
        """The shadow of someone out of view, patches of sun or glare, or a camera that has crept."""
        chance, picture, kind = self._chance, self._chance.choice(states).picture, self._chance.random()
        if kind < 0.25:
            way = any_way(chance.uniform(0.2, 1.1), chance)
            move = np.array([[1, 0, way.real], [0, 1, way.imag]])
            picture[:] = cv2.warpAffine(picture, move, picture.shape[:2], borderMode=cv2.BORDER_REPLICATE)
            return
        if kind < 0.65:
            shape = self._figure(cutout).cover[..., 0] > 127
        else:
            grain = complex(chance.uniform(6, 40), chance.uniform(6, 40))
            shape = mottle(picture.shape[:2], grain, self._rng) > chance.uniform(0.5, 1.5)
        patches = cv2.GaussianBlur(shape.astype(np.float32), (0, 0), chance.uniform(0.6, 5))[..., None]
        gains = np.exp(chance.uniform(-0.9, -0.15) * self._rng.normal(1, 0.12, 3))
        glare = chance.uniform(15, 70) * (kind > 0.9)
        picture[:] = (picture * (1 + (gains - 1) * patches * (not glare)) + glare * patches).clip(0, 255)


def regions(stage: Stage, chance: Random) -> Iterator[Region]:
    while True:
        before, after = stage.pair()
        camera = CameraEffects(float(np.mean(cv2.mean(after.picture)[:3])), chance)
        grid, background = on_grid(before.picture, after.picture, camera, chance)
        grids, differs = np.stack([background.picture, grid.now]), background.marks & (CHANGED | SHADED)
        blobs, made = Blobs(grid.shape), dict.fromkeys(Happening, 0)
        blobs.label(np.asarray(cv2.dilate(differs, SQUARE), np.uint8), CHANGED | SHADED)
        boxes = [Box(*blob[1:5]).intersection(grid.bounds) for blob in blobs.stats.tolist()]
        parts = [_part_of(box, chance) for box in boxes if box.area > 400 for _ in range(4)]
        for box in chance.sample(boxes, len(boxes)) + parts:
            cells = differs[box.slices()] != 0
            happening = _happening(cells, *(State(*(part[box.slices()] for part in each)) for each in (before, after)))
            wanted = (Happening.LIGHT, Happening.PERSON) if box in parts else tuple(Happening)
            if happening in wanted and cells.sum() >= LEAST_CELLS and made[happening] < MOST_OF_A_KIND:
                made[happening] += 1
                yield Region(grids, grid.columns, box, happening)


def _part_of(box: Box, chance: Random) -> Box:
    """A person or a shadow may settle only in part."""
    middle = chance.randint(int(box.left), int(box.right)), chance.randint(int(box.top), int(box.bottom))
    return Box.around(middle, chance.randint(3, 16)).intersection(box)


def _happening(cells: Image, before: State, after: State) -> Happening | None:
    """By what the differing cells show. None where it is mixed. A thing's shadow can be several times its size."""
    gone, come, people = (
        np.count_nonzero(part[cells]) / max(cells.sum(), 1)
        for part in (before.things, after.things, before.people | after.people)
    )
    if people > 0.1:
        return Happening.PERSON if people > 0.3 and gone + come < 0.15 else None
    if max(gone, come) < 0.12:
        return Happening.LIGHT if gone + come < 0.02 else None
    lesser = min(gone, come) / max(gone, come)
    if lesser > 0.1:
        return Happening.MOVED if lesser > 0.35 else None
    return Happening.ADDED if come > gone else Happening.TAKEN
