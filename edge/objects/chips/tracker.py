"""Follows the stacks of chips on a table, looking only where something has just settled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from math import dist, hypot, inf

import numpy as np

from edge.camera.frame import Frame
from edge.extraction.sight import Sight
from edge.geometry import Array, Box, Point
from edge.objects.chips.events import Announcer, ChipsEvent, Kind
from edge.objects.chips.face import Face, color_on_circle, is_same_ground
from edge.objects.chips.finder import SURE
from edge.objects.chips.net import SAME_CHIP, Chip, Mark, judge
from edge.objects.chips.searches import Searches
from edge.objects.chips.settings import ChipSettings
from edge.objects.chips.stack import Stack, Trail, estimate_height

BUDGET, LOOK_COST, SEARCH_COST, PIXEL_COST = 700, 300, 150, 0.055
"""No new work is begun in a frame that has used its budget. The unit is about a microsecond of a desktop core."""
MOST_SPOTS = 400
SECOND_LOOK_S = 0.12
"""Every difference must still be there this much later."""
RETRY_S, OBSCURED_S = 0.5, 4.0
IDENTICAL, ALIKE = 0.93, 0.8
"""How well a face matches its earlier look."""
LEAST_SHIFT, LEAST_SHIFT_PIXELS = 0.07, 1.2
GONE = 0.3
PROBES = np.array([(0, 0), (0.6, 0), (-0.6, 0), (0, 0.6), (0, -0.6)])
"""Where a spot is tested for cover, in radii from its centre."""


@dataclass(slots=True, eq=False)
class Spot:
    """A place that holds a stack, or that the scout has marked."""

    centre: Point
    radius: float
    stack: Stack | None = None
    face: Face | None = None
    ground: Array | None = None
    """The colour of the table round the stack."""
    disturbed: float = 0.0
    covered: bool = False
    suspected: Kind | None = None
    """What the last look found, waiting for the next to agree."""
    obscured: float | None = None
    """Since when something unknown has lain there."""

    @property
    def box(self) -> Box:
        return Box.around(self.centre, self.radius)


class ChipTracker:
    def __init__(self, settings: ChipSettings) -> None:
        self.stacks: list[Stack] = []
        """What is on the table now, oldest first, including what is covered."""
        self._values = settings.values
        self._ids = count(1)
        self._spots: list[Spot] = []
        self._due: dict[Spot, float] = {}
        self._probes: tuple[Array, Array] | None = None
        self._cover = b""
        self._searches, self._trail, self._announcer = Searches(), Trail(), Announcer()

    def step(self, sight: Sight, attention: Sequence[Box] = ()) -> list[ChipsEvent]:
        """`attention` holds the places that matter: they are searched first, and their events never wait."""
        self._trail.extend(sight)
        for change in sight.changes:
            self._searches.add(change, sight.frame.box)
            for spot in self._spots:
                if change.box.overlaps(spot.box):
                    self._disturb(spot, change.since)
        self._watch_cover(sight)
        events = self._work(sight, attention) if self._due or self._searches else []
        return events + self._announcer.due(sight.frame)

    def unread(self, box: Box) -> bool:
        """Whether `stacks` may be out of date there: a stack is covered, or what has settled awaits a look.

        Bare felt that is covered now is not counted: `Sight.hidden` tells that.
        """
        return self._searches.cover(box) or any(box.contains(spot.centre) for spot in self._due)

    def _disturb(self, spot: Spot, since: float) -> None:
        if spot not in self._due:
            self._due[spot], spot.disturbed = -inf, since
            if spot.stack:
                spot.stack.disturbed = since

    def _watch_cover(self, sight: Sight) -> None:
        """A chip swapped for its like is too slight a change for extraction, so whatever was covered is looked at."""
        if not self._spots:
            return
        if self._probes is None:
            cells = np.array([spot.centre + spot.radius * PROBES for spot in self._spots]) // sight.cell
            x, y = cells.clip(0, np.array(sight.unsettled.shape[::-1]) - 1).astype(np.intp).transpose(2, 0, 1)
            self._probes, self._cover = (y.copy(), x.copy()), b""
        cover = sight.unsettled[self._probes]
        if cover.tobytes() == self._cover:
            return
        self._cover = cover.tobytes()
        for spot, covered in zip(self._spots, cover.any(axis=1).tolist(), strict=True):
            spot.covered = covered
            if covered:
                spot.suspected = spot.obscured = None
                self._disturb(spot, sight.frame.t)

    def _work(self, sight: Sight, attention: Sequence[Box]) -> list[ChipsEvent]:
        events: list[ChipsEvent] = []
        spent, now = 0.0, sight.frame.t
        ready = [spot for spot, time in self._due.items() if time <= now and not spot.covered]
        ready.sort(key=lambda spot: not any(map(spot.box.overlaps, attention)))
        for spot in ready[: -(-BUDGET // LOOK_COST)]:
            spent += LOOK_COST
            stack = spot.stack
            change = self._check(spot, stack, sight) if stack else self._confirm(spot, sight)
            if change and spot.stack:
                events += self._announcer.report(change, spot.stack, sight.frame, attention)
        while self._searches and spent < BUDGET:
            search = self._searches.take(attention)
            spent += SEARCH_COST + PIXEL_COST * search.pixels
            for mark in search.marks(sight.frame):
                self._consider(mark, search.since)
        return events

    def _consider(self, mark: Mark, since: float) -> None:
        if self._searches.fits(mark.radius) and len(self._spots) < MOST_SPOTS and not _is_among(mark, self._spots):
            spot = Spot(mark.centre, mark.radius)
            self._spots.append(spot)
            self._probes = None
            self._disturb(spot, since)

    def _confirm(self, spot: Spot, sight: Sight) -> Kind | None:
        """Makes a stack of a mark that the judge accepts twice."""
        chip = _judged(sight.frame, spot)
        taken = _is_among(chip, [other for other in self._spots if other.stack])
        if chip.confidence < (SURE if spot.suspected else GONE) or taken or not self._searches.fits(chip.radius):
            self._forget(spot)
            return None
        self._move(spot, chip)
        if not self._agrees(spot, "placed", sight.frame.t):
            return None
        hand, at = self._trail.handler(chip.centre, spot.disturbed, sight.frame.t)
        value, height = self._values.get(chip.color), estimate_height(chip, sight.frame.box)
        spot.stack = Stack(
            next(self._ids), chip.centre, chip.radius, chip.color, value, height, chip.confidence, at, at, hand
        )
        self.stacks.append(spot.stack)
        self._remember(spot, sight.frame)
        self._searches.learn_size([stack.radius for stack in self.stacks])
        return "placed"

    def _check(self, spot: Spot, stack: Stack, sight: Sight) -> Kind | None:
        """What has become of a stack that was disturbed."""
        assert spot.face
        frame = sight.frame
        match, shift = spot.face.find_in(frame)
        shifted = hypot(*shift) > max(LEAST_SHIFT * spot.radius, LEAST_SHIFT_PIXELS)
        if match >= IDENTICAL and not shifted:
            return self._settle(spot)
        chip = _judged(frame, spot)
        if chip.confidence < GONE or dist(chip.centre, spot.centre) > SAME_CHIP * spot.radius:
            return self._settle(spot) if match >= ALIKE and not shifted else self._miss(spot, stack, sight)
        moved = shifted if match >= ALIKE else dist(chip.centre, spot.centre) > 2.5 * LEAST_SHIFT * spot.radius
        differs = moved or chip.color != stack.color or spot.face.is_turned(Face.at(frame, chip.centre, spot.radius))
        if not differs or chip.confidence < SURE:
            return self._settle(spot)
        return self._change(spot, stack, chip, frame) if self._agrees(spot, "changed", frame.t) else None

    def _change(self, spot: Spot, stack: Stack, chip: Chip, frame: Frame) -> Kind:
        stack.hand, stack.changed = self._trail.handler(chip.centre, spot.disturbed, frame.t)
        stack.centre, stack.radius, stack.confidence = chip.centre, chip.radius, chip.confidence
        stack.color, stack.value = chip.color, self._values.get(chip.color)
        stack.height = estimate_height(chip, frame.box)
        stack.changes += 1
        self._move(spot, chip)
        self._remember(spot, frame)
        return "changed"

    def _miss(self, spot: Spot, stack: Stack, sight: Sight) -> Kind | None:
        """A stack is gone once the table shows in its place. A sleeve or a card that lies there proves nothing."""
        assert spot.ground is not None
        frame = sight.frame
        spot.obscured = frame.t if spot.obscured is None else spot.obscured
        bare = is_same_ground(spot.ground, color_on_circle(frame, spot.centre, 0.5 * spot.radius))
        displaced = any(other is not stack and other.box.contains(stack.centre) for other in self.stacks)
        if not (bare or displaced or (frame.t - spot.obscured >= OBSCURED_S and not sight.hidden(spot.box))):
            self._due[spot] = frame.t + RETRY_S
            return None
        if not self._agrees(spot, "removed", frame.t):
            return None
        stack.hand, stack.changed = self._trail.handler(spot.centre, spot.disturbed, frame.t)
        self.stacks.remove(stack)
        self._forget(spot)
        return "removed"

    def _agrees(self, spot: Spot, finding: Kind, now: float) -> bool:
        """Whether the last look found the same. If not, another is booked."""
        agrees, spot.suspected = spot.suspected == finding, finding
        self._due[spot] = now + SECOND_LOOK_S
        return agrees

    def _move(self, spot: Spot, chip: Chip) -> None:
        spot.centre, spot.radius = chip.centre, chip.radius
        self._probes = None

    def _remember(self, spot: Spot, frame: Frame) -> None:
        spot.face = Face.at(frame, spot.centre, spot.radius)
        spot.ground = color_on_circle(frame, spot.centre, 1.6 * spot.radius)
        self._settle(spot)

    def _settle(self, spot: Spot) -> None:
        del self._due[spot]
        spot.suspected = spot.obscured = None
        if spot.stack:
            spot.stack.disturbed = None

    def _forget(self, spot: Spot) -> None:
        del self._due[spot]
        self._spots.remove(spot)
        self._probes = None


def _is_among(found: Mark | Chip, spots: list[Spot]) -> bool:
    return any(dist(found.centre, spot.centre) < SAME_CHIP * spot.radius for spot in spots)


def _judged(frame: Frame, spot: Spot) -> Chip:
    window = frame.window(spot.box.grown(spot.radius))
    x, y = spot.centre
    chip = judge(frame.bgr(window), Mark((x - window.left, y - window.top), spot.radius, 1))
    x, y = chip.centre
    inside = min(max(x + window.left, 0), frame.width - 1), min(max(y + window.top, 0), frame.height - 1)
    return replace(chip, centre=inside)
