"""Follows the stacks of chips on a table, looking only where something has just settled."""

from collections.abc import Sequence
from itertools import count
from math import dist, inf

import numpy as np

from edge.camera.frame import Frame
from edge.extraction.sight import Change, Sight
from edge.geometry import Array, Box
from edge.objects.chips.events import Announcer, ChipsEvent, Kind
from edge.objects.chips.face import Face
from edge.objects.chips.kinds import ChipKinds
from edge.objects.chips.lookout import Lookout
from edge.objects.chips.net import JUDGE, SAME_CHIP, SCOUT, Chip, Mark, same_chip
from edge.objects.chips.rim import NAMER, RIM, shipped
from edge.objects.chips.searches import Searches
from edge.objects.chips.spot import GONE, SURE, Finding, Spot
from edge.objects.chips.stack import Stack, Trail
from native.matching import any_at

MOST_LOOKS = 2
BUDGET, LOOK_COST, SEARCH_COST, PIXEL_COST = 500, 500, 200, 0.055
"""No search is begun in a frame that has used its budget. The unit is about 0.4 microseconds of a desktop core."""
MOST_SPOTS = 400
GLANCE_S = 0.09
"""Hands and cover are noted this often: no hand moves a chip faster."""
LEFT_ALONE_S = 6.0
SECOND_LOOK_S = 0.12
"""Every difference must still be there this much later."""
RETRY_S, OBSCURED_S = 0.5, 4.0
"""A stack with something unknown in its place is looked for this often, and given up after this long."""
PROBES = np.array([(0, 0), (0.6, 0), (-0.6, 0), (0, 0.6), (0, -0.6)])
"""Where a spot is tested for cover, in radii from its centre."""


class ChipTracker:
    def __init__(self, kinds: ChipKinds) -> None:
        for net in (SCOUT, JUDGE, RIM, NAMER):
            shipped(net)  # now, so that no frame waits for it
        self.stacks: list[Stack] = []
        """What is on the table now, oldest first, including what is covered."""
        self.kinds = kinds
        self._ids = count(1)
        self._shape: tuple[int, ...] = ()
        self._glanced = -inf
        self._spots: list[Spot] = []
        self._due: dict[Spot, float] = {}
        self._probes: Array | None = None
        self._cover: tuple[bytearray, int] | None = None
        self._searches, self._lookout, self._trail, self._announcer = Searches(), Lookout(), Trail(), Announcer()

    def step(self, sight: Sight, attention: Sequence[Box] = ()) -> list[ChipsEvent]:
        """`attention` holds the places that matter: they are searched first, and their events never wait."""
        frame, t = sight.frame, sight.frame.t
        events = self._start_over(frame) if frame.shape != self._shape else []
        if sight.changes:
            self._note(sight.changes, frame, attention)
        if not 0 <= t - self._glanced < GLANCE_S:
            self._glance(sight, attention)
        ready = [spot for spot, time in self._due.items() if not spot.covered and time <= t]
        if ready:
            events += self._look(ready, sight, attention)
        self._search(sight, BUDGET - LOOK_COST * len(ready))
        return events + self._announcer.due(frame)

    def unread(self, box: Box) -> bool:
        """Whether `stacks` may be out of date there: a stack is covered, or what has settled awaits a look.

        Bare felt that is covered now is not counted: `Sight.hidden` tells that.
        """
        return self._searches.cover(box) or any(box.contains(spot.centre) for spot in self._due)

    def _start_over(self, frame: Frame) -> list[ChipsEvent]:
        """In a picture of another size, no remembered position holds."""
        events = [event for stack in self.stacks for event in self._announcer.report("removed", stack, frame, ())]
        self._shape, self._searches, self._probes = frame.shape, Searches(), None
        self.stacks, self._spots, self._due = [], [], {}
        return events

    def _note(self, changes: list[Change], frame: Frame, attention: Sequence[Box]) -> None:
        for change in changes:
            self._searches.add(change, frame, attention)
            reach = change.box.grown(0.8 * self._searches.likely_radius(frame))
            for spot in self._spots:
                if reach.contains(spot.centre):
                    self._disturb(spot, change.since)

    def _glance(self, sight: Sight, attention: Sequence[Box]) -> None:
        frame, self._glanced = sight.frame, sight.frame.t
        self._trail.extend(sight)
        if stuck := self._lookout.step(sight, attention, self._searches.likely_radius(frame)):
            self._note(stuck, frame, attention)
        self._watch_cover(sight)

    def _look(self, ready: list[Spot], sight: Sight, attention: Sequence[Box]) -> list[ChipsEvent]:
        """Watched places come first. A stack elsewhere, such as a player's own, is then left alone for a while."""
        events: list[ChipsEvent] = []
        watched = [spot for spot in ready if spot.box.overlaps_any(attention)]
        for spot in (watched or ready)[:MOST_LOOKS]:
            change = self._check(spot, spot.stack, sight) if spot.stack else self._confirm(spot, sight)
            spot.left_until = -inf if watched or not attention else sight.frame.t + LEFT_ALONE_S
            if change and spot.stack:
                events += self._announcer.report(change, spot.stack, sight.frame, attention)
        return events

    def _disturb(self, spot: Spot, since: float) -> None:
        if spot not in self._due:
            self._due[spot], spot.disturbed = spot.left_until, since
            if spot.stack:
                spot.stack.disturbed = since

    def _watch_cover(self, sight: Sight) -> None:
        """A chip swapped for its like is too slight a change for extraction, so whatever was covered is looked at."""
        if not self._spots:
            return
        if self._probes is None:
            cells = np.array([spot.centre + spot.radius * PROBES for spot in self._spots]) // sight.cell
            self._probes, self._cover = cells.astype(np.intp), None
        cover = any_at(sight.unsettled, self._probes)
        state = cover, len(self._lookout.stuck)
        if state == self._cover:
            return
        self._cover = state
        for spot, covered in zip(self._spots, cover, strict=True):
            spot.covered = bool(covered) and not self._lookout.doubts(spot.centre, spot.radius)
            if spot.covered:
                spot.finding = None
                self._disturb(spot, sight.frame.t)

    def _search(self, sight: Sight, budget: float) -> None:
        while budget > 0 and (search := self._searches.take(sight)):
            budget -= SEARCH_COST + PIXEL_COST * search.pixels
            for mark in search.marks(sight.frame):
                self._consider(mark, search.since)

    def _consider(self, mark: Mark, since: float) -> None:
        known = any(dist(mark.centre, spot.centre) < SAME_CHIP * spot.radius for spot in self._spots)
        if not known and self._searches.fits(mark.radius) and len(self._spots) < MOST_SPOTS:
            self._spots.append(spot := Spot(mark.centre, mark.radius))
            self._probes = None
            self._disturb(spot, since)

    def _confirm(self, spot: Spot, sight: Sight) -> Kind | None:
        """Makes a stack of a mark that the judge accepts twice."""
        frame = sight.frame
        chip = spot.judged(frame, careful=bool(spot.finding), any_size=self._searches.radius is None)
        if chip.confidence < (SURE if spot.finding else GONE) or not self._has_room_for(chip):
            self._forget(spot)
            return None
        spot.centre, spot.radius = chip.centre, chip.radius
        if not self._agrees(spot, "new", frame.t):
            return None
        hand, at = self._trail.handler(chip.centre, spot.disturbed, frame.t)
        spot.stack = Stack(next(self._ids), chip.centre, chip.radius, chip.color, None, 0, at, at, hand)
        self.stacks.append(spot.stack)
        self._remember(spot, spot.stack, chip, sight)
        self._searches.learn_size([stack.radius for stack in self.stacks])
        return "placed"

    def _has_room_for(self, chip: Chip) -> bool:
        """The felt between three stacks that touch is ringed with their edge spots, and so looks like a fourth."""
        gaps = [dist(chip.centre, stack.centre) / stack.radius for stack in self.stacks]
        in_a_gap = sum(gap < 1.5 for gap in gaps) >= 3
        taken = any(same_chip(chip.centre, chip.radius, stack.centre, stack.radius) for stack in self.stacks)
        return not taken and not in_a_gap and self._searches.fits(chip.radius)

    def _check(self, spot: Spot, stack: Stack, sight: Sight) -> Kind | None:
        frame = sight.frame
        finding, chip = spot.compare(frame, self.kinds)
        if finding == "same":
            if chip:
                self._remember(spot, stack, chip, sight)
            else:
                self._settle(spot, stack)
            return None
        if not self._agrees(spot, finding, frame.t):
            return None
        if finding == "obscured" and not self._is_lost(spot, stack, sight):
            self._due[spot] = frame.t + RETRY_S
            return None
        hand, at = self._trail.handler(spot.centre, spot.disturbed, frame.t)
        if chip:
            self._remember(spot, stack, chip, sight)
        else:
            self.stacks.remove(stack)
            self._forget(spot)
        if finding == "slight" and hand is None:
            # With no hand there, it is the camera that has crept or the light that has changed.
            return None
        stack.hand, stack.changed = hand, at
        stack.changes += bool(chip)
        return "changed" if chip else "removed"

    def _is_lost(self, spot: Spot, stack: Stack, sight: Sight) -> bool:
        """A sleeve or a card that lies on a stack proves nothing, at first. Another stack in its place does."""
        displaced = any(other is not stack and other.box.contains(stack.centre) for other in self.stacks)
        return displaced or (sight.frame.t - spot.found >= OBSCURED_S and not sight.hidden(spot.box))

    def _agrees(self, spot: Spot, finding: Finding, now: float) -> bool:
        """Whether the last look found the same. If not, another is booked."""
        if spot.finding == finding:
            return True
        spot.finding, spot.found, self._due[spot] = finding, now, now + SECOND_LOOK_S
        return False

    def _remember(self, spot: Spot, stack: Stack, chip: Chip, sight: Sight) -> None:
        spot.centre, spot.radius, spot.face = chip.centre, chip.radius, Face.at(sight, chip.centre, chip.radius)
        stack.centre, stack.radius, stack.confidence = chip.centre, chip.radius, chip.confidence
        self.kinds.learn(chip)
        chip = self.kinds.named(chip)
        stack.color, stack.value = chip.color, chip.value
        self._probes = None
        self._settle(spot, stack)

    def _settle(self, spot: Spot, stack: Stack) -> None:
        del self._due[spot]
        spot.finding = stack.disturbed = None

    def _forget(self, spot: Spot) -> None:
        del self._due[spot]
        self._spots.remove(spot)
        self._probes = None
