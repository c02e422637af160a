"""Names an object from how it looks, what is done to it and what it is used with."""

from collections.abc import Iterator
from math import log
from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from edge.domains.desk.classes import ARTICLE, UNKNOWN, ClassModel, ClassTree
from edge.domains.desk.looks import Look, Ruler
from edge.models.belief_bayes import posterior

NAMED = 0.9
UNKNOWN_PRIOR = 0.3
MISTAKEN = 0.1
"""The share of actions seen on an object that do not belong to its class."""
COMPANY = 2.5
"""How much likelier an object is to be used with one of its class's neighbours than with something else."""
PLAUSIBLE = 0.002
# Repeats are not independent, and an old name must be able to give way: the counts are scaled down to these.
MOST_ACTIONS, MOST_NEIGHBOURS, MOST_PRESSES = 16, 4, 2
Counts = Annotated[dict[str, Annotated[float, Field(ge=0, le=MOST_ACTIONS + 1)]], Field(max_length=512)]


class Evidence(BaseModel):
    """What is kept of an object. Beliefs are worked out from it, so they follow changes to the class tree."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    look: Look | None = None
    actions: Counts = {}
    neighbours: Counts = {}
    events: Annotated[int, Field(ge=0)] = 0

    def saw(self, look: Look) -> None:
        self.look = look
        self.events += 1

    def did(self, action: str) -> None:
        if action != "press" or self.actions.get(action, 0) < MOST_PRESSES:  # anything can be poked
            self.actions = _counted(self.actions, action, MOST_ACTIONS)
        self.events += 1

    def used_with(self, kind: str) -> None:
        self.neighbours = _counted(self.neighbours, kind, MOST_NEIGHBOURS)
        self.events += 1


def _counted(counts: dict[str, float], name: str, most: float) -> dict[str, float]:
    counts = counts | {name: counts.get(name, 0) + 1}
    scale = min(most / sum(counts.values()), 1)
    return {name: round(count * scale, 3) for name, count in counts.items() if count * scale > 0.05}


class Opinion(NamedTuple):
    kind: str | None
    beliefs: dict[str, float]
    actions: frozenset[str]
    """Those of every class that the object could still be."""


class Namer:
    def __init__(self, tree: ClassTree, ruler: Ruler) -> None:
        self._tree, self._ruler = tree, ruler
        self._models = tree.leaves | {UNKNOWN: ARTICLE}
        self._prior = dict.fromkeys(tree.leaves, log((1 - UNKNOWN_PRIOR) / len(tree.leaves)))
        self._prior[UNKNOWN] = log(UNKNOWN_PRIOR)

    def declared(self, role: str) -> Opinion:
        model = self._tree.models.get(role)
        return Opinion(role, {role: 1.0}, model.actions if model else self._tree.actions)

    def opinion(self, evidence: Evidence) -> Opinion:
        beliefs = posterior(self._prior, self._likelihoods(evidence))
        plausible = [self._models[name] for name, belief in beliefs.items() if belief > PLAUSIBLE]
        kind = self._narrowest(beliefs)
        actions = frozenset(action for model in plausible for action in model.actions)
        return Opinion(kind, beliefs, actions if kind else self._tree.actions)

    def _narrowest(self, beliefs: dict[str, float]) -> str | None:
        """Evidence that cannot tell a book from a notebook still names their parent."""
        for kind in self._models[next(iter(beliefs))].lineage:
            if sum(belief for name, belief in beliefs.items() if kind in self._models[name].lineage) >= NAMED:
                return kind
        return None

    def _likelihoods(self, evidence: Evidence) -> Iterator[dict[str, float]]:
        models = self._models.items()
        if (look := evidence.look) and (millimetres := self._ruler.millimetres):
            yield {name: model.log_likelihood(look, millimetres) for name, model in models}
        for action, count in evidence.actions.items():
            if action in self._tree.actions:
                yield {name: count * log(self._chance(action, model)) for name, model in models}
        for kind, count in evidence.neighbours.items():
            lineage = self._tree.lineage(kind)
            yield {name: count * log(COMPANY) * (not model.neighbours.isdisjoint(lineage)) for name, model in models}

    def _chance(self, action: str, model: ClassModel) -> float:
        anything = 1 / len(self._tree.actions)
        if model is ARTICLE:
            return anything
        return MISTAKEN * anything + (1 - MISTAKEN) * (action in model.actions) / max(len(model.actions), 1)
