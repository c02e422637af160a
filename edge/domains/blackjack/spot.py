"""One betting spot's chips, and how they differ from one reading to the next."""

from dataclasses import dataclass, field
from math import dist, inf
from typing import NamedTuple

from edge.domains.blackjack.layout import Area
from edge.geometry import Point
from edge.objects.chips.settings import SeenColor, colors_differ
from edge.objects.chips.stack import Stack

# Lengths are in chip radii.
ON_TOP, BESIDE = 1.1, 3.8


class Seen(NamedTuple):
    """A stack as it was when the spot was last read."""

    id: int
    centre: Point
    radius: float
    color: SeenColor
    value: float | None
    changes: int
    confidence: float

    @classmethod
    def of(cls, stack: Stack) -> "Seen":
        return cls(stack.id, stack.centre, stack.radius, stack.color, stack.value, stack.changes, stack.confidence)


class Difference(NamedTuple):
    new: list[Seen]
    gone: list[Seen]
    altered: list[tuple[Seen, Seen]]
    """Each before and after."""


@dataclass(slots=True)
class Spot:
    seat: int
    area: Area
    stacks: dict[int, Seen] = field(default_factory=dict)
    wagers: list[Seen] = field(default_factory=list)
    """The bet, then what was added to double or split. It keeps one that a player took away."""
    paid: bool = False
    disturbed: float | None = None
    stirred: float = 0.0
    """When it was last seen to be covered or changing."""
    signature: list[tuple[int, int]] = field(default_factory=list)
    judged: float = -inf
    """When the last act that was told happened."""
    taken: list[Seen] = field(default_factory=list)
    """The wagers that the dealer took last, and when."""
    taken_at: float = -inf

    def wager_among(self, stacks: list[Seen]) -> Seen | None:
        """The stack nearest the middle."""
        inside = [stack for stack in stacks if self.area.outside(stack.centre) < 0]
        return min(inside, key=lambda stack: dist(stack.centre, self.area.centre), default=None)

    def read(self, here: list[Stack]) -> Difference:
        stacks = {stack.id: Seen.of(stack) for stack in here}
        difference = _compare(self.stacks, stacks)
        self.stacks, self.disturbed = stacks, None
        return difference

    def take_back(self, difference: Difference) -> Difference | None:
        """If a stack like a taken wager has come, it is that wager. Returns what else has come since it went."""
        alike = [
            (dist(new.centre, old.centre) / old.radius, new, old)
            for new in difference.new
            for old in self.taken
            if not colors_differ(new.color, old.color)
        ]
        away, new, old = min(alike, default=(inf, None, None))
        if new is None or old is None or away > BESIDE:
            return None
        self.taken.remove(old)
        self.wagers.append(new)
        others = [stack for stack in self.stacks.values() if stack.id > old.id and stack.id not in self.wager_ids]
        return difference._replace(new=others)

    @property
    def wager_ids(self) -> set[int]:
        return {wager.id for wager in self.wagers}

    def follow_wagers(self, difference: Difference) -> Difference:
        """Returns the part of a difference that concerns them."""
        wagers = self.wager_ids
        difference = Difference(
            [new for new in difference.new if self.has_wager_within(BESIDE, new)],
            [old for old in difference.gone if old.id in wagers],
            [pair for pair in difference.altered if pair[0].id in wagers],
        )
        successors = {old.id: new for old, new in difference.altered}
        self.wagers = [successors.get(wager.id, wager) for wager in self.wagers]
        return difference

    def has_wager_within(self, radii: float, stack: Seen) -> bool:
        return any(dist(stack.centre, wager.centre) < radii * wager.radius for wager in self.wagers)


def _compare(before: dict[int, Seen], after: dict[int, Seen]) -> Difference:
    """A stack that is gone, with a new one about where it lay, was altered."""
    new = [stack for key, stack in after.items() if key not in before]
    altered = [(old, after[key]) for key, old in before.items() if key in after and after[key].changes != old.changes]
    gone = []
    for old in (stack for key, stack in before.items() if key not in after):
        if successor := next((stack for stack in new if dist(stack.centre, old.centre) < ON_TOP * old.radius), None):
            new.remove(successor)
            altered.append((old, successor))
        else:
            gone.append(old)
    return Difference(new, gone, altered)
