"""The Scene: everything on and around the table, brought up to date with each frame."""

from collections.abc import Sequence
from typing import Protocol

from edge.events import Event
from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.actions.library import Library
from edge.objects.actions.tracker import ActionTracker, Match
from edge.objects.article import Article, Contact, Pose
from edge.objects.cards.tracker import CardTracker
from edge.objects.chips.tracker import ChipTracker
from edge.objects.person import People, Person
from edge.scene.events import ActionEvent, ContactEvent
from edge.scene.history import HandHistory
from edge.scene.interaction import Interaction
from edge.scene.inventory import Inventory
from edge.scene.moves import Moves
from edge.scene.presses import Presses
from edge.scene.zones import Zone


class Domain(Protocol):
    """Says what the scene means in one line of work. A subclass needs only `step`."""

    def step(self, scene: "Scene", events: Sequence[Event]) -> list[Event]:
        """Called on every frame with the scene's events of that frame. Returns the domain's own."""

    def hear(self, events: Sequence[Event]) -> list[Event]:
        """Called before `suspend` and `finish`, with the scene's events that have no frame."""
        return []

    def suspend(self, t: float) -> list[Event]:
        """The picture cannot be trusted from `t` until the next step."""
        return []

    def finish(self, t: float) -> list[Event]:
        """The source has ended."""
        return []

    def attention(self) -> Sequence[Box]:
        """Where something is expected to happen next."""
        return ()

    def learned(self) -> dict[str, bytes]:
        """Files for the models folder, by name."""
        return {}


class Scene:
    sight: Sight

    def __init__(
        self, declared: Sequence[Zone] | None, chips: ChipTracker, actions: Library, follows_chips: bool = True
    ) -> None:
        """Each zone in `declared` is an article. With None, there are to be no articles at all."""
        self.people = People()
        self.cards = CardTracker()
        self.chips, self._follows_chips = chips, follows_chips
        self.inventory = Inventory(declared or ())
        self._has_articles = declared is not None
        self._history = HandHistory()
        self._moves = Moves(self.inventory, self._history)
        self._presses = Presses(self.inventory, self._history, self._moves)
        self._actions = ActionTracker(actions)

    @property
    def articles(self) -> list[Article]:
        return self.inventory.articles

    @property
    def poses(self) -> dict[int, Pose]:
        """By hand: the article that it is in contact with."""
        return self.inventory.poses

    def person(self, hand: int) -> Person | None:
        return self.people.owner(hand)

    def step(self, sight: Sight, attention: Sequence[Box]) -> list[Event]:
        self.sight, t = sight, sight.frame.t
        self.people.step(sight.hands, t)
        done: list[Contact | Interaction | Match] = []
        if self._has_articles:
            contacts = self.inventory.touch(sight)
            self._history.add(t, sight.hands)
            done += [contact for contact in contacts if contact.firm]
            done += self._moves.step(sight.displacements, t) + self._presses.step(sight, contacts)
        done += self._actions.step(t, sight.hands, self.inventory.poses)
        events = [*map(self.event, done), *self.cards.step(sight, attention)]
        return [*events, *self.chips.step(sight, attention)] if self._follows_chips else events

    def finish(self) -> list[Event]:
        """Ends all that is under way. The scene can be stepped again afterwards."""
        ended = self.inventory.release(), self._moves.finish(), self._presses.finish(), self._actions.finish()
        return [self.event(done) for each in ended for done in each]

    def event(self, done: Contact | Interaction | Match) -> Event:
        frame, owner = self.sight.frame, self.person(done.hand)
        person = owner.id if owner else None
        if isinstance(done, Contact):
            return ContactEvent(
                t=frame.t, object=done.article, hand=done.hand, person=person, start=done.start, end=done.end
            )
        x, y = frame.fraction(done.centre)
        container = done.container if isinstance(done, Interaction) else None
        return ActionEvent(
            t=frame.t, name=done.name, object=done.article, hand=done.hand, person=person,
            start=done.start, end=done.end, x=x, y=y, container=container,
        )  # fmt: skip
