"""The events about activities. Each replaces the last of its type for that person, or for that object."""

from edge.events import Event, Fraction, Seconds


def _words(name: str) -> str:
    return name.replace("_", " ")


class SubActivityEvent(Event):
    """A person has gone on to another part of their work."""

    type: str = "sub_activity"
    person: int | None
    name: str | None
    """Null when they do nothing that the model knows."""
    start: Seconds
    object: str | None = None
    """The object in hand, or being reached for. Null for one that has not yet been seen to move."""
    kind: str | None = None
    """The object's class, if it has been named."""
    affordance: str | None = None
    """What the object is being used as."""
    activity: str | None = None
    """What this is part of, once that is known."""

    def describe(self) -> str:
        thing = f": {self.kind or self.object}, which is {_words(self.affordance or '')}" if self.object else ""
        during = f", while {_words(self.activity)}" if self.activity else ""
        return f"{_words(self.name)}{thing}{during}" if self.name else "nothing known"


class AffordanceEvent(Event):
    """An object is being put to another use."""

    type: str = "affordance"
    person: int | None
    name: str
    start: Seconds
    object: str
    kind: str | None

    def describe(self) -> str:
        return f"{self.kind or self.object} is {_words(self.name)}"


class ActivityEvent(Event):
    """A person's sub-activities add up to an activity, or no longer do."""

    type: str = "activity"
    person: int | None
    name: str | None
    """Null when the last one is over."""
    chance: Fraction | None = None

    def describe(self) -> str:
        return f"{_words(self.name)} ({self.chance:.0%})" if self.name else "over"


class AnticipationEvent(Event):
    """What a person will probably do next. It holds for a few seconds."""

    type: str = "anticipation"
    person: int | None
    name: str
    """A sub-activity that has not yet begun."""
    object: str | None
    kind: str | None
    chance: Fraction
    """Of the sub-activity."""

    def describe(self) -> str:
        thing = f": {self.kind or self.object}" if self.object else ""
        return f"next, {_words(self.name)}{thing} ({self.chance:.0%})"


EVENTS = (SubActivityEvent, AffordanceEvent, ActivityEvent, AnticipationEvent)
