"""What every event has. Each kind of event is declared in the layer that emits it."""

from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

Seconds = Annotated[float, AfterValidator(lambda value: round(value, 3))]
Fraction = Annotated[float, AfterValidator(lambda value: round(value, 4))]


class Record(BaseModel):
    """An event, or a part of one. A field's docstring goes into the JSON Schema."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True)


class Event(Record):
    """An event as analysis returns it. The appliance adds `v`, `device`, `boot`, `seq` and the wall time."""

    local: ClassVar[bool] = False
    """Local events go to standard output only, with no `seq`."""

    type: str
    t: Seconds
    """Seconds on the source's own clock, from its first frame."""

    def describe(self) -> str:
        """The event's details for a person at a terminal, without its type and time."""
        details = self.model_dump(exclude={"type", "t"}, exclude_none=True)
        return " ".join(f"{key}={value}" for key, value in details.items())


def prepare_events() -> None:
    """Builds every kind of event that has been imported, which would otherwise hold up the frame of its first use."""
    for kind in Event.__subclasses__():
        kind.model_rebuild()


class NoticeEvent(Event):
    """The set-up is probably wrong. Raised once for each cause; any alerts concerned are marked doubtful."""

    type: Literal["notice"] = "notice"
    about: str
    """The rule that fires too often, the house rule that is not followed, `seats`, `zones` or `mirrored`."""
    why: str

    def describe(self) -> str:
        return self.why


class Moment(Record):
    """One step of the game that led to an alert."""

    at: Seconds
    seat: int | None
    """Null for the dealer."""
    kind: str
    rank: str | None = None


class Alert(Event):
    """Something that a person should look at. Alerts are stored first, dropped last and come with evidence."""

    type: str = "alert"
    rule: str
    seat: int | None = None
    """The spot concerned."""
    at: Seconds
    """When the act happened. `t` is when it was proved."""
    why: str
    """One sentence that an operator can act on."""
    doubtful: bool = False
    """The rule fires so often that the set-up is the likelier cause."""
    timeline: list[Moment] = []
    """The round so far, oldest first."""

    def describe(self) -> str:
        return f"{self.rule}{' (doubtful)' if self.doubtful else ''}: {self.why}"
