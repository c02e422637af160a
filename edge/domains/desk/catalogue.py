"""The objects of one desk, with the evidence and the belief about each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from edge.camera.frame import Frame
from edge.domains.desk.classes import ClassTree
from edge.domains.desk.events import ObjectEvent, Origin
from edge.domains.desk.looks import Ruler, measure
from edge.domains.desk.memory import MAX_OBJECTS, Memory, Remembered
from edge.domains.desk.naming import Evidence, Namer, Opinion
from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.article import Article
from edge.scene.inventory import Inventory
from edge.scene.zones import Zone

MOST_BELIEFS = 5
NOTABLE = 0.005
"""A smaller change of belief is not published."""


@dataclass(slots=True)
class Known:
    origin: Origin
    box: Box
    """In fractions of the picture."""
    evidence: Evidence
    opinion: Opinion
    present: bool = True


def fractions(frame: Frame, box: Box) -> Box:
    return Box(*frame.fraction((box.left, box.top)), *frame.fraction((box.right, box.bottom)))


class Catalogue:
    def __init__(self, tree: ClassTree, zones: Sequence[Zone], memory: Memory) -> None:
        self.ruler = Ruler(memory.millimetres)
        self._tree, self._namer = tree, Namer(tree, self.ruler)
        self.objects: dict[str, Known] = {}
        for zone in zones:
            opinion = self._namer.declared(zone.role.casefold())
            self.objects[zone.label] = Known("zone", Box.of(zone.pixels(1, 1)), Evidence(), opinion)
        self._declared = len(self.objects)
        for each in memory.objects:
            if each.name not in self.objects:
                self._add(each.name, each.origin, Box(*each.box), each.evidence.model_copy(deep=True))
        self._unseen: dict[str, tuple[Article, bool]] = {}

    def kind_of(self, name: str) -> str | None:
        return self.objects[name].opinion.kind if name in self.objects else None

    def actions_of(self, name: str) -> frozenset[str]:
        return self.objects[name].opinion.actions if name in self.objects else self._tree.actions

    def remembered(self) -> list[Remembered]:
        kept = ((name, known) for name, known in self.objects.items() if known.origin != "zone" and known.present)
        return [Remembered(name=name, origin=k.origin, box=k.box, evidence=k.evidence) for name, k in kept]

    def restore(self, frame: Frame, inventory: Inventory) -> list[ObjectEvent]:
        """Puts what is remembered back on the table. What has gone meanwhile is noticed by `look`."""
        for name, known in self.objects.items():
            if known.origin != "zone":
                left, top, right, bottom = known.box
                box = Box(left * frame.width, top * frame.height, right * frame.width, bottom * frame.height)
                article = Article(name, box)
                inventory.put(article, box, 0.0)
                if known.evidence.look:
                    self._unseen[name] = article, True
        return [self._event(frame.t, name) for name in self.objects if name not in self._unseen]

    def place(self, frame: Frame, article: Article, origin: Origin) -> None:
        if article.outline is None:
            known = self.objects.pop(article.name, None)
            self._add(article.name, origin, fractions(frame, article.box), known.evidence if known else Evidence())
            if origin == "found":
                self._unseen[article.name] = article, False

    def miss(self, t: float, inventory: Inventory) -> list[ObjectEvent]:
        """Tells of the objects that are no longer on the table, and lets the oldest go if there are too many."""
        here = {article.name: article for article in inventory.articles}
        excess = max(len(self.objects) - self._declared - MAX_OBJECTS, 0)
        oldest = list(islice(self.objects, self._declared, self._declared + excess))
        gone = [name for name, known in self.objects.items() if known.present and (name not in here or name in oldest)]
        events = [self._lose(t, name) for name in gone]
        for name in oldest:
            del self.objects[name]
        return events

    def look(self, sight: Sight, inventory: Inventory) -> list[ObjectEvent]:
        """Measures at most one article a frame, of those that have come to rest and can be seen."""
        self.ruler.step(sight)
        if not self._unseen:
            return []
        name = next((name for name, (article, _) in self._unseen.items() if sight.hidden(article.box) < 0.02), None)
        if name is None:
            return []
        (article, restored), known, t = self._unseen.pop(name), self.objects[name], sight.frame.t
        look, former = measure(sight.frame, article.box), known.evidence.look
        same = bool(look and former and look.resembles(former))
        if restored and not same:
            inventory.take(article)
            return [self._lose(t, name)]
        if same or look is None:
            return [self._event(t, name)]
        if former:  # another thing was taken for the one that was carried off
            known.evidence = Evidence()
        known.evidence.saw(look)
        known.opinion = self._namer.opinion(known.evidence)
        return [self._event(t, name, "image")]

    def did(self, t: float, name: str, action: str) -> list[ObjectEvent]:
        if not self.is_open(name) or action not in self._tree.actions:
            return []
        self.objects[name].evidence.did(action)
        return self._reconsider(t, name, action)

    def used_with(self, t: float, name: str, other: str) -> list[ObjectEvent]:
        kind = self.kind_of(other)
        if name == other or not self.is_open(name) or kind not in self._tree.models:
            return []
        self.objects[name].evidence.used_with(kind)
        return self._reconsider(t, name, f"beside {kind}")

    def is_open(self, name: str) -> bool:
        """Whether evidence about it is taken now."""
        return name in self.objects and self.objects[name].origin != "zone" and self.objects[name].present

    def _add(self, name: str, origin: Origin, box: Box, evidence: Evidence) -> None:
        self.objects[name] = Known(origin, box, evidence, self._namer.opinion(evidence))

    def _lose(self, t: float, name: str) -> ObjectEvent:
        self.objects[name].present = False
        self._unseen.pop(name, None)
        return self._event(t, name)

    def _reconsider(self, t: float, name: str, evidence: str) -> list[ObjectEvent]:
        known = self.objects[name]
        old, known.opinion = known.opinion, self._namer.opinion(known.evidence)
        change = max(abs(belief - old.beliefs[kind]) for kind, belief in known.opinion.beliefs.items())
        return [self._event(t, name, evidence)] if change > NOTABLE or old.kind != known.opinion.kind else []

    def _event(self, t: float, name: str, evidence: str | None = None) -> ObjectEvent:
        known = self.objects[name]
        return ObjectEvent(
            t=t, object=name, origin=known.origin, present=known.present, box=known.box, kind=known.opinion.kind,
            beliefs=dict(islice(known.opinion.beliefs.items(), MOST_BELIEFS)), evidence=evidence,
            events=known.evidence.events,
        )  # fmt: skip
