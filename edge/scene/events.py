"""The events of the scene layer."""

from typing import ClassVar, Self

from edge.events import Event, Fraction, Record, Seconds
from edge.extraction.sight import Sight


class HandPlace(Record):
    id: int
    x: Fraction
    y: Fraction


class HandsEvent(Event):
    """The centre of every hand in one frame."""

    local: ClassVar[bool] = True

    type: str = "hands"
    frame: int
    hands: list[HandPlace]

    @classmethod
    def of(cls, sight: Sight) -> Self:
        places = [(hand.id, sight.frame.fraction(hand.centre)) for hand in sight.hands]
        hands = [HandPlace(id=number, x=x, y=y) for number, (x, y) in places]
        return cls(t=sight.frame.t, frame=sight.frame.index, hands=hands)

    def describe(self) -> str:
        return f"frame {self.frame}: " + (", ".join(f"{h.id} at {h.x:.2f} {h.y:.2f}" for h in self.hands) or "none")


class ContactEvent(Event):
    """A hand has let go of an article."""

    type: str = "contact"
    object: str
    """A zone's name, or `object-N` for an article that was found."""
    hand: int
    person: int | None
    start: Seconds
    end: Seconds

    def describe(self) -> str:
        return f"hand {self.hand} touched {self.object} for {self.end - self.start:.1f} s"


class ActionEvent(Event):
    """A hand has done something."""

    type: str = "action"
    name: str
    """`pickup`, `putdown`, `press`, or the name of a trained action."""
    object: str | None
    hand: int | None
    """Null for an action of a whole body."""
    person: int | None
    start: Seconds
    end: Seconds
    x: Fraction
    y: Fraction
    container: str | None = None
    """The zone or found article that a `putdown` went into or onto, or that a `pickup` came from."""

    def describe(self) -> str:
        doer = f"person {self.person}" if self.hand is None else f"hand {self.hand}"
        where = f" {'from' if self.name == 'pickup' else 'in'} {self.container}" if self.container else ""
        return f"{self.name} {self.object or ''}".rstrip() + f"{where} by {doer} at {self.x:.2f} {self.y:.2f}"
