"""The desk domain: puts attention, naming, habits and the plan together."""

from collections import deque
from collections.abc import Collection, Sequence
from functools import cache
from importlib.resources import files

from edge.domains.desk.activities.events import SubActivityEvent
from edge.domains.desk.activities.model import Model
from edge.domains.desk.activities.watcher import Activities
from edge.domains.desk.activity_zones import ActivityZones
from edge.domains.desk.attention import Attention, Situation
from edge.domains.desk.catalogue import CARD, Catalogue
from edge.domains.desk.classes import UNKNOWN, ClassTree, shipped_classes
from edge.domains.desk.deeds import Deed, Deeds
from edge.domains.desk.events import PlanEvent
from edge.domains.desk.follower import Follower
from edge.domains.desk.guesses import Guess
from edge.domains.desk.habits import Habits
from edge.domains.desk.memory import FILE, MAX_OBJECTS, Memory
from edge.domains.desk.plan import MAX_STEPS, Plan
from edge.events import Event
from edge.geometry import Box
from edge.objects.actions.library import Library, parse_library
from edge.objects.actions.tracker import Match
from edge.scene.events import ActionEvent, ContactEvent
from edge.scene.scene import Scene
from edge.scene.zones import Zone

ACTIONS_FILE = "actions.json"
RESTART_S = 5.0
"""An analysis that starts later than this takes over from another, perhaps in the middle of a run."""
GROUND_RADII = 0.75  # around where the fingers went, for an activity zone


@cache
def shipped_actions() -> Library:
    return parse_library((files(__package__) / ACTIONS_FILE).read_bytes())


class Desk:
    def __init__(
        self,
        zones: Sequence[Zone],
        taught: Library,
        tree: ClassTree | None = None,
        plan: Plan | None = None,
        memory: Memory | None = None,
        activities: Model | None = None,
        guesses: Collection[Guess] = (),
    ) -> None:
        """The scene looks for the `taught` actions itself. Each takes the place of a shipped one with its name.

        Without a model of `activities`, none are told. What a `plan` names is checked, whatever the `guesses`.
        """
        tree, self._memory = tree or shipped_classes(), memory or Memory()
        self._guesses = guesses
        classes = (*tree.models, UNKNOWN) if "classes" in guesses else tree.own.classes
        self.catalogue = Catalogue(tree, zones, self._memory, classes)
        shipped = shipped_actions().without(action.name for action in taught.actions)
        if "actions" not in guesses:
            planned = {step.do for step in plan.steps} if plan else set()
            shipped = shipped.without(action.name for action in shipped.actions if action.name not in planned)
        self.watcher = Attention(shipped, self.catalogue.actions_of)
        self.done: deque[Deed] = deque(maxlen=4 * MAX_STEPS)
        """The latest deeds, which a plan can be learned from."""
        self._habits = Habits(tree, self._memory.transitions, self.catalogue.kind_of, "activities" in guesses)
        self._zones = ActivityZones()
        self._taught, self._last_taught = {action.name for action in taught.actions}, deque[ActionEvent](maxlen=8)
        self._deeds = Deeds(zones, self.catalogue.objects.get)
        actions = {"press", *(action.name.casefold() for action in (*taught.actions, *shipped_actions().actions))}
        names = {zone.label.casefold() for zone in zones}
        kinds = {CARD, *tree.models, *(zone.role.casefold() for zone in zones)}
        self.plan_fault = plan and plan.fault(names, kinds, actions)
        self._plan, self._follower = plan, Follower(plan, tree, self.wording) if plan and not self.plan_fault else None
        self._activities = activities and Activities(activities, self.catalogue.kind_of)
        self._unweighed: deque[SubActivityEvent] = deque(maxlen=8)
        """Their objects were still in hand."""
        self._scene: Scene | None = None

    def step(self, scene: Scene, events: Sequence[Event]) -> list[Event]:
        sight, t = scene.sight, scene.sight.frame.t
        told = [] if self._scene else self._start(scene)
        if events:
            self._last_taught += (e for e in events if isinstance(e, ActionEvent) and e.name in self._taught)
        for match, situation in self.watcher.step(t, sight.hands, scene.inventory.within):
            told += self._recognised(scene, match, situation)
        told = self._digest(scene, events, told)
        if self._activities and (doings := self._activities.step(scene, events)):
            told += self._name_by_use(t, doings)
        return told

    def suspend(self, t: float) -> list[Event]:
        events = self._flush(t)
        if self._follower:
            self._follower.suspend(t)
        return events

    def finish(self, t: float) -> list[Event]:
        return [*self._flush(t), *self._habits.finish(t), *(self._follower.finish(t) if self._follower else ())]

    def hear(self, events: Sequence[Event]) -> list[Event]:
        """Takes the scene's closing events, which belong to no frame."""
        if self._scene is None:
            return []
        told = self._digest(self._scene, events, [])
        return told + self._activities.finish(self._scene, events) if self._activities else told

    def attention(self) -> Sequence[Box]:
        return ()

    def wording(self, deed: Deed) -> Deed:
        """What may be said of a deed, in an alert or a learned plan."""
        kind = deed.kind if deed.declared or deed.kind in self.catalogue.told else None
        return deed._replace(kind=kind, colour=deed.colour if "colours" in self._guesses else None)

    def learned(self) -> dict[str, bytes]:
        return {FILE: self.memory().model_dump_json().encode()}

    def memory(self) -> Memory:
        if self._scene is None:
            return self._memory
        millimetres = self.catalogue.ruler.millimetres
        objects, found = self.catalogue.remembered()[-MAX_OBJECTS:], self._scene.inventory.found
        self._habits.keep_only(self.catalogue.objects)
        return Memory(found=found, millimetres=millimetres, objects=objects, transitions=self._habits.matrix)

    def _start(self, scene: Scene) -> list[Event]:
        self._scene, frame = scene, scene.sight.frame
        scene.inventory.found += self._memory.found
        events: list[Event] = [*self.catalogue.restore(frame, scene.inventory)]
        if self._follower and frame.t > RESTART_S:
            self._follower.suspend(frame.t)
        if self._follower:
            events.append(self._follower.progress(frame.t))
        elif self._plan:
            name, why = self._plan.name, self.plan_fault
            events.append(PlanEvent(t=frame.t, plan=name, state="unusable", steps=[], next=[], why=why))
        return events

    def _digest(self, scene: Scene, events: Sequence[Event], told: list[Event]) -> list[Event]:
        """`events` are the scene's, and `told` the domain's so far. Returns those with what follows from both."""
        sight, t = scene.sight, scene.sight.frame.t
        actions = []
        if events or told or sight.displacements:
            actions = [event for event in (*events, *told) if isinstance(event, ActionEvent)]
            told += self._weigh(scene, actions, [event for event in events if isinstance(event, ContactEvent)])
        told += self.catalogue.look(sight, scene.inventory, scene.cards)
        told += self._habits.step(t)
        if deeds := self._deeds.step(t, actions):
            told += self._follow(t, deeds)
        if self._follower:
            told += self._follower.step(t, bool(sight.hands))
        return told

    def _weigh(self, scene: Scene, actions: list[ActionEvent], contacts: list[ContactEvent]) -> list[Event]:
        frame, catalogue = scene.sight.frame, self.catalogue
        put = {action.object for action in actions if action.name == "putdown"}
        for article in scene.inventory.articles:
            if article.name in put:
                catalogue.place(frame, article, "found")
        events: list[Event] = [*catalogue.miss(frame.t, scene.inventory)]
        for action in actions:
            events += catalogue.did(frame.t, action.object or "", action.name.casefold())
        for contact in contacts:
            if self._follower and (touch := self._deeds.touch(contact)):
                self._follower.feel(touch)
            if last := self._habits.touch(contact):
                events += catalogue.used_with(frame.t, contact.object, last)
                events += catalogue.used_with(frame.t, last, contact.object)
        return events

    def _name_by_use(self, t: float, doings: list[Event]) -> list[Event]:
        """What is drunk from is a cup: a sub-activity counts as an action of the classes that list it."""
        self._unweighed += (each for each in doings if isinstance(each, SubActivityEvent) and each.object)
        back = [each for each in self._unweighed if self.catalogue.is_open(each.object or "")]
        for each in back:
            self._unweighed.remove(each)
            doings += self.catalogue.did(t, each.object or "", (each.name or "").casefold())
        return doings

    def _recognised(self, scene: Scene, match: Match, situation: Situation) -> list[Event]:
        """An action where no article is known is kept back until it has been repeated there."""
        if any(e.hand == match.hand and e.start < match.end and match.start < e.end for e in self._last_taught):
            return []  # the user's own name for a motion comes first
        frame = scene.sight.frame
        action = scene.event(match._replace(article=situation.article, centre=situation.ground.centre))
        assert isinstance(action, ActionEvent)
        if situation.article:
            return [action]
        zone = self._zones.add(action, situation.ground.grown(GROUND_RADII * situation.radius))
        if zone is None:
            return []
        article = scene.inventory.discover(zone[0])
        scene.inventory.put(article, article.box, 0.0)
        self.catalogue.place(frame, article, "activity")
        return [each.model_copy(update={"t": action.t, "object": article.name}) for each in zone[1]]

    def _flush(self, t: float) -> list[Event]:
        events: list[Event] = []
        if scene := self._scene:
            told = [event for pair in self.watcher.finish() for event in self._recognised(scene, *pair)]
            events = self._digest(scene, (), told) + self.catalogue.finish(t)
        return events + self._follow(t, self._deeds.finish())

    def _follow(self, t: float, deeds: list[Deed]) -> list[Event]:
        self.done += deeds
        return [event for deed in deeds for event in self._follower.see(t, deed)] if self._follower else []
