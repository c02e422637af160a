"""A temporal belief network: observed roots, one hidden phase with a first-order update, and a belief that fades."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from edge.geometry import Array

SMOOTHING = 0.03
"""The share of each row that is spread evenly, so that nothing unseen in the examples is impossible."""
TRUST = 0.35
"""Successive ticks are far from independent, so each tick's likelihood is raised to this power."""


class Example(NamedTuple):
    roots: Array
    """Of shape (ticks, roots): each root's value, counted from 0."""
    phases: Array
    """Of shape (ticks,)."""


class Network(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    start: list[float]
    transitions: list[list[float]]
    """The chance of each phase, given the phase one tick before."""
    tables: list[list[list[float]]]
    """For each root, the chance of each value given the phase."""

    @classmethod
    def learn(cls, examples: Sequence[Example], phases: int, values: Sequence[int]) -> Self:
        """Counts every table from labelled ticks. `values` is how many each root has."""
        start, transitions = np.zeros(phases), np.zeros((phases, phases))
        tables = [np.zeros((phases, count)) for count in values]
        for roots, labels in examples:
            start[labels[0]] += 1
            np.add.at(transitions, (labels[:-1], labels[1:]), 1)
            for table, column in zip(tables, roots.T, strict=True):
                np.add.at(table, (labels, column), 1)
        return cls(
            start=_chances(start, SMOOTHING).tolist(),
            transitions=_chances(transitions, SMOOTHING / 30).tolist(),
            tables=[_chances(table, SMOOTHING).tolist() for table in tables],
        )

    @cached_property
    def _arrays(self) -> tuple[Array, list[Array]]:
        return np.array(self.transitions), [np.array(table).T ** TRUST for table in self.tables]

    def roll_out(self, roots: Array) -> Array:
        """Of shape (ticks, phases): the chance of each phase, given the roots up to that tick."""
        transitions, tables = self._arrays
        chances: Array = np.prod([table[column] for table, column in zip(tables, roots.T, strict=True)], axis=0)
        expected = np.array(self.start)
        for now in chances:
            now *= expected
            now /= now.sum()
            expected = now @ transitions
        return chances


def fading(charges: Array, half_life: float) -> Array:
    """A belief that each tick can charge, and that halves in `half_life` ticks when none does."""
    beliefs, belief, keep = [], 0.0, 0.5 ** (1 / half_life)
    for charge in charges.tolist():
        belief = max(charge, belief * keep)
        beliefs.append(belief)
    return np.array(beliefs)


def _chances(counts: Array, smoothing: float) -> Array:
    shares = (counts + 1e-6) / (counts + 1e-6).sum(axis=-1, keepdims=True)
    return np.asarray(np.round((1 - smoothing) * shares + smoothing / counts.shape[-1], 5))
