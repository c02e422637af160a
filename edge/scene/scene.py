"""The Scene: everything on and around the table, brought up to date with each frame."""

from collections.abc import Sequence
from typing import Protocol

from edge.events import Event
from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.action_library import Library
from edge.objects.actions import ActionTracker, Match
from edge.objects.article import Article
from edge.objects.motion import Pose
from edge.objects.person import People, Person
from edge.scene.events import ActionEvent


class Domain(Protocol):
    """Says what the scene means in one line of work."""

    def step(self, scene: "Scene", events: Sequence[Event]) -> list[Event]:
        """Called on every frame with the scene's events of that frame. Returns the domain's own."""

    def suspend(self, t: float) -> list[Event]:
        """The picture cannot be trusted from `t` until the next step."""

    def finish(self, t: float) -> list[Event]:
        """The source has ended."""

    def attention(self) -> Sequence[Box]:
        """Where something is expected to happen next."""


class Scene:
    sight: Sight

    def __init__(self, actions: Library) -> None:
        self.people = People()
        self.articles: list[Article] = []
        self.poses: dict[int, Pose] = {}
        """By hand: the article that it is in contact with."""
        self._actions = ActionTracker(actions)

    def person(self, hand: int) -> Person | None:
        return self.people.owner(hand)

    def step(self, sight: Sight, attention: Sequence[Box]) -> list[Event]:
        self.sight = sight
        self.people.step(sight.hands, sight.frame.t)
        return [self._action(match) for match in self._actions.step(sight.frame.t, sight.hands, self.poses)]

    def finish(self) -> list[Event]:
        return [self._action(match) for match in self._actions.finish()]

    def _action(self, match: Match) -> ActionEvent:
        person, (x, y) = self.person(match.hand), self.sight.frame.fraction(match.centre)
        return ActionEvent(
            t=self.sight.frame.t,
            name=match.name,
            object=match.article,
            hand=match.hand,
            person=person.id if person else None,
            start=match.start,
            end=match.end,
            x=x,
            y=y,
        )
