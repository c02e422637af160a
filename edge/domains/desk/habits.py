"""Which object follows which, and what a spell of work adds up to."""

from collections import Counter
from collections.abc import Callable, Collection

from edge.domains.desk.classes import ClassTree
from edge.domains.desk.events import SummaryEvent, Transition
from edge.scene.events import ContactEvent

LINKED_S = 10.0
"""Contacts further apart than this have nothing to do with each other."""
BREAK_S = 20.0
LONGEST_SPELL_S = 600.0
LEAST_TRANSITIONS = 3
MOST_LISTED = 8
MAX_ROW = 32
MAX_COUNT = 10_000
Matrix = dict[str, dict[str, int]]


class Habits:
    def __init__(
        self, tree: ClassTree, matrix: Matrix, kind_of: Callable[[str], str | None], guess: bool = False
    ) -> None:
        """Only with `guess` is a spell named after one of the shipped activities."""
        self._activities = tree.activities if guess else tree.own.activities
        self.matrix = {source: dict(row) for source, row in matrix.items()}
        """How often each object was the next one touched after each other."""
        self._tree, self._kind_of = tree, kind_of
        self._last: ContactEvent | None = None
        self._spell: Counter[tuple[str, str]] = Counter()
        self._start = 0.0

    def touch(self, contact: ContactEvent) -> str | None:
        """Returns the object that the hand came from."""
        last, self._last = self._last, contact
        if last is None:
            self._start = contact.start
        if last is None or contact.start - last.end > LINKED_S:
            return None
        self._spell[last.object, contact.object] += 1
        row = Counter(self.matrix.get(last.object, {})) + Counter([contact.object])
        halve = row.total() > MAX_COUNT
        self.matrix[last.object] = {name: (count + halve) >> halve for name, count in row.most_common(MAX_ROW)}
        return last.object

    def chance(self, source: str, target: str) -> float:
        row = self.matrix.get(source, {})
        return row.get(target, 0) / max(sum(row.values()), 1)

    def keep_only(self, names: Collection[str]) -> None:
        rows = ((source, row) for source, row in self.matrix.items() if source in names)
        self.matrix = {source: {name: n for name, n in row.items() if name in names} for source, row in rows}

    def step(self, t: float) -> list[SummaryEvent]:
        over = self._last and (t - self._last.end > BREAK_S or t - self._start > LONGEST_SPELL_S)
        return self.finish(t) if over else []

    def finish(self, t: float) -> list[SummaryEvent]:
        last, spell, self._last, self._spell = self._last, self._spell, None, Counter()
        if last is None or spell.total() < LEAST_TRANSITIONS:
            return []
        used = Counter(name for pair in spell.elements() for name in pair)
        transitions = [
            Transition(source=source, target=target, count=count, chance=self.chance(source, target))
            for (source, target), count in spell.most_common(MOST_LISTED)
        ]
        objects = [name for name, _ in used.most_common(MOST_LISTED)]
        activity = self._activity(spell)
        return [
            SummaryEvent(
                t=t, activity=activity, start=self._start, end=last.end, objects=objects, transitions=transitions
            )
        ]

    def _activity(self, spell: Counter[tuple[str, str]]) -> str | None:
        """The one whose classes hold both ends of over half of the transitions."""
        explained: Counter[str] = Counter()
        for pair, count in spell.items():
            lineages = [set(self._tree.lineage(self._kind_of(name))) for name in pair]
            for activity, classes in self._activities.items():
                explained[activity] += count * all(lineage.intersection(classes) for lineage in lineages)
        return next((name for name, count in explained.most_common(1) if 2 * count > spell.total()), None)
