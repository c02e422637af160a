"""The Scene: everything on and around the table, brought up to date with each frame."""

from collections.abc import Sequence
from typing import Protocol

from edge.events import Event
from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.article import Article
from edge.objects.person import People, Person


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

    def __init__(self) -> None:
        self.people = People()
        self.articles: list[Article] = []

    def person(self, hand: int) -> Person | None:
        return self.people.owner(hand)

    def step(self, sight: Sight, attention: Sequence[Box]) -> list[Event]:
        self.sight = sight
        self.people.step(sight.hands, sight.frame.t)
        return []

    def finish(self) -> list[Event]:
        return []
