"""The events of the desk domain."""

from typing import Literal

from edge.events import Event, Fraction, Record, Seconds

Origin = Literal["zone", "found", "activity"]
StepState = Literal["done", "next", "waiting", "skipped"]
PlanState = Literal["ready", "running", "done", "abandoned", "unusable"]


class ObjectEvent(Event):
    """All that is now believed of one object. It replaces the last such event for that object."""

    type: str = "object"
    object: str
    origin: Origin
    """Declared by a `zone`, `found` when it was moved, or suggested by repeated `activity` in one place."""
    present: bool
    """False once it has been picked up or forgotten."""
    box: tuple[Fraction, Fraction, Fraction, Fraction]
    """Left, top, right and bottom."""
    kind: str | None
    """The narrowest class that is believed, if any is."""
    beliefs: dict[str, Fraction]
    """The likeliest classes, best first. `unknown` is anything outside the class tree. Shipped classes are left out
    unless `scene.guesses` has `classes`."""
    evidence: str | None
    """What has just been weighed: `image`, an action's name, or `beside` and a class."""
    events: int
    """How many pieces of evidence there have been."""

    def describe(self) -> str:
        if not self.present:
            return f"{self.object} is off the table"
        if self.origin == "zone":
            return f"{self.object} is a zone with the role {self.kind}"
        if not self.beliefs:
            return f"{self.object} is on the table"
        beliefs = ", ".join(f"{name} {belief:.0%}" for name, belief in list(self.beliefs.items())[:3])
        return f"{self.object} is {self.kind or 'unnamed'} ({beliefs})" + (
            f" after {self.evidence}" * bool(self.evidence)
        )


class Transition(Record):
    source: str
    target: str
    count: int
    """In this spell."""
    chance: Fraction
    """That `target` is the next thing touched after `source`, over all time."""


class SummaryEvent(Event):
    """A spell of work has ended."""

    type: str = "summary"
    activity: str | None
    """The activity in the class tree that explains most of it."""
    start: Seconds
    end: Seconds
    objects: list[str]
    """The most used first."""
    transitions: list[Transition]

    def describe(self) -> str:
        return f"{self.activity or 'work'} for {self.end - self.start:.0f} s with {', '.join(self.objects)}"


class StepProgress(Record):
    text: str
    state: StepState


class PlanEvent(Event):
    """Progress through the plan. It replaces the last such event."""

    type: str = "plan"
    plan: str
    state: PlanState
    steps: list[StepProgress]
    next: list[str]
    """The steps that may come now, in words."""
    why: str | None = None
    """What makes the plan unusable here."""

    def describe(self) -> str:
        if self.why:
            return f"{self.plan} is not followed: {self.why}"
        done = sum(step.state == "done" for step in self.steps)
        upcoming = f" Next: {' Or: '.join(self.next)}" if self.next else ""
        return f"{self.plan}: {self.state}, {done} of {len(self.steps)} steps done.{upcoming}"
