"""The objects of one desk, with the evidence and the belief about each."""

from collections.abc import Collection, Sequence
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
from edge.objects.cards.tracker import CardTracker
from edge.scene.inventory import Inventory
from edge.scene.zones import Zone

MOST_BELIEFS = 5
NOTABLE = 0.005
"""A smaller change of belief is not published."""
CARD = "card"
"""The kind of what the card tracker has read, about which nothing need be guessed."""
CARD_WAIT_S = 2.0
"""Cards are read after they are put down, so a guess at what is shaped like one, or lies among some, waits."""


@dataclass(slots=True)
class Known:
    origin: Origin
    box: Box
    """In fractions of the picture."""
    evidence: Evidence
    opinion: Opinion
    present: bool = True
    is_card: bool = False


def fractions(frame: Frame, box: Box) -> Box:
    return Box(*frame.fraction((box.left, box.top)), *frame.fraction((box.right, box.bottom)))


def _is_cards(box: Box, cards: CardTracker) -> bool:
    """Whether cards are most of it. A card on a book is not the book, nor is a coin on a card the card."""
    under = [card.box for card in cards.cards if card.showing and box.overlaps(card.box)]
    return 2 * sum(box.intersection(each).area for each in under if 2 * box.area > each.area) > box.area


class Catalogue:
    def __init__(self, tree: ClassTree, zones: Sequence[Zone], memory: Memory, told: Collection[str]) -> None:
        """Every class competes for an object, but only those that are `told` appear in events."""
        self.told = {CARD, *told}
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
        self._unsaid: dict[str, tuple[Article, str | None, float]] = {}
        """Looked at and not yet announced: each with its evidence, and when it will be."""
        self._cards_version = 0

    def kind_of(self, name: str) -> str | None:
        return self._told_opinion(self.objects[name]).kind if name in self.objects else None

    def actions_of(self, name: str) -> frozenset[str]:
        return self.objects[name].opinion.actions if name in self.objects else self._tree.actions

    def remembered(self) -> list[Remembered]:
        kept = ((name, known) for name, known in self.objects.items() if self.is_open(name))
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

    def look(self, sight: Sight, inventory: Inventory, cards: CardTracker) -> list[ObjectEvent]:
        self.ruler.step(sight)
        t, events = sight.frame.t, self._measure(sight, inventory, bool(cards.cards)) if self._unseen else []
        if self._cards_version != cards.version:
            self._cards_version = cards.version
            for article in (each for card in cards.cards for each in inventory.within(card.box)):
                events += self._name_card(t, article, cards)
        for name, (article, evidence, due) in list(self._unsaid.items()):
            events += self._name_card(t, article, cards)
            if name in self._unsaid and t >= due:
                events.append(self._event(t, name, evidence))
        return events

    def _name_card(self, t: float, article: Article, cards: CardTracker) -> list[ObjectEvent]:
        if not self.is_open(article.name) or not _is_cards(article.box, cards):
            return []
        known = self.objects[article.name]
        known.opinion, known.is_card = self._namer.declared(CARD), True
        self._unseen.pop(article.name, None)
        return [self._event(t, article.name, "image")]

    def _measure(self, sight: Sight, inventory: Inventory, among_cards: bool) -> list[ObjectEvent]:
        """At most one article a frame, of those that have come to rest and can be seen."""
        name = next((name for name, (article, _) in self._unseen.items() if sight.hidden(article.box) < 0.02), None)
        if name is None:
            return []
        (article, restored), known, t = self._unseen.pop(name), self.objects[name], sight.frame.t
        look, former = measure(sight.frame, article.box), known.evidence.look
        same = bool(look and former and look.resembles(former))
        if restored and not same:
            inventory.take(article)
            return [self._lose(t, name)]
        if restored:
            return [self._event(t, name)]
        if look and not same:
            if former:  # another thing was taken for the one that was carried off
                known.evidence = Evidence()
            known.evidence.saw(look)
            known.opinion = self._namer.opinion(known.evidence)
        wait = CARD_WAIT_S if among_cards or (look and look.may_be_a_card(self.ruler.millimetres)) else 0
        self._unsaid[name] = article, "image" if look and not same else None, t + wait
        return []

    def finish(self, t: float) -> list[ObjectEvent]:
        return [self._event(t, name, evidence) for name, (_, evidence, _) in list(self._unsaid.items())]

    def did(self, t: float, name: str, action: str) -> list[ObjectEvent]:
        if not self.is_open(name) or action not in self._tree.actions:
            return []
        self.objects[name].evidence.did(action)
        return self._reconsider(t, name, action)

    def used_with(self, t: float, name: str, other: str) -> list[ObjectEvent]:
        kind = self.objects[other].opinion.kind if other in self.objects else None
        if name == other or not self.is_open(name) or kind not in self._tree.models:
            return []
        self.objects[name].evidence.used_with(kind)
        return self._reconsider(t, name, f"beside {kind}")

    def is_open(self, name: str) -> bool:
        """Whether evidence about it is taken now."""
        known = self.objects.get(name)
        return known is not None and known.origin != "zone" and known.present and not known.is_card

    def _add(self, name: str, origin: Origin, box: Box, evidence: Evidence) -> None:
        self.objects[name] = Known(origin, box, evidence, self._namer.opinion(evidence))

    def _lose(self, t: float, name: str) -> ObjectEvent:
        self.objects[name].present = False
        self._unseen.pop(name, None)
        return self._event(t, name)

    def _reconsider(self, t: float, name: str, evidence: str) -> list[ObjectEvent]:
        known = self.objects[name]
        old, known.opinion = self._told_opinion(known), self._namer.opinion(known.evidence)
        new = self._told_opinion(known)
        changed = any(abs(belief - old.beliefs[kind]) > NOTABLE for kind, belief in new.beliefs.items())
        return [self._event(t, name, evidence)] if changed or old.kind != new.kind else []

    def _told_opinion(self, known: Known) -> Opinion:
        kind, beliefs, actions = known.opinion
        if known.origin == "zone":
            return known.opinion
        beliefs = {each: belief for each, belief in beliefs.items() if each in self.told}
        return Opinion(kind if kind in self.told else None, beliefs, actions)

    def _event(self, t: float, name: str, evidence: str | None = None) -> ObjectEvent:
        self._unsaid.pop(name, None)
        known = self.objects[name]
        opinion = self._told_opinion(known)
        return ObjectEvent(
            t=t, object=name, origin=known.origin, present=known.present, box=known.box, kind=opinion.kind,
            beliefs=dict(islice(opinion.beliefs.items(), MOST_BELIEFS)), evidence=evidence,
            events=known.evidence.events,
        )  # fmt: skip
