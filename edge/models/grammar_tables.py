"""Compiles rules into the tables that the Earley kernel walks.

A state is a nonterminal about to start, or a rule with a dot. An arc reads one symbol and steps over any that
can be empty before it, so the kernel never meets an empty rule. Left recursion and unit rules are summed in
advance, as in Stolcke (1995).

Every probability is a vector of lanes. Lane 0 is the grammar; lane m is the grammar with mark m's rules set to
zero. One less their ratio is the mark's posterior, so no backward pass is needed.
"""

import math
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from edge.errors import InputError
from edge.geometry import Array
from edge.models.grammar_rules import END, Rule, grounded, is_terminal, total_weights
from native.earley import Automaton

TOP = "TOP "  # The space keeps it apart from every name in a file.
MAX_ARCS = 50_000
MAX_EMPTY_TREE = 100
MAX_RECURSION = 1 - 1e-6


class Chance(NamedTuple):
    """Of a set of derivations."""

    lanes: Array
    """Summed over the set."""
    best: float
    """The log probability of its likeliest member."""

    def times(self, other: "Chance") -> "Chance":
        return Chance(self.lanes * other.lanes, self.best + other.best)


class Arc(NamedTuple):
    rule: Rule
    position: int
    """Of the symbol that it reads."""
    target: int
    chance: Chance

    @property
    def symbol(self) -> str:
        return self.rule.symbols[self.position]


class Closure:
    """All chains of steps from one nonterminal down to another, the chain of no steps included."""

    def __init__(self, names: dict[str, int], lanes: int, steps: Iterable[tuple[Arc, Chance]]) -> None:
        self._names = names
        self._arcs: list[Arc] = []
        self.sums = np.zeros((len(names), len(names), lanes))
        self.best = np.full((len(names), len(names)), -np.inf)
        self._first = np.zeros(self.best.shape, np.int32)
        for arc, chance in steps:
            self._add(arc, chance)
        for middle in range(len(names)):
            self._join_through(middle)
        diagonal = np.diag_indices(len(names))
        self.sums[diagonal] += 1
        self.best[diagonal] = 0

    def chain(self, upper: str, lower: str) -> list[Arc]:
        """The likeliest one."""
        arcs = []
        while upper != lower:
            arcs.append(self._arcs[self._first[self._names[upper], self._names[lower]]])
            upper = arcs[-1].symbol
        return arcs

    def _add(self, arc: Arc, chance: Chance) -> None:
        pair = self._names[arc.rule.name], self._names[arc.symbol]
        self.sums[pair] += chance.lanes
        if chance.best > self.best[pair]:
            self.best[pair], self._first[pair] = chance.best, len(self._arcs)
            self._arcs.append(arc)

    def _join_through(self, middle: int) -> None:
        """Kleene's step. Unlike a matrix inverse it only adds, so the rarest chain keeps its digits."""
        loop = self.sums[middle, middle]
        if loop[0] > MAX_RECURSION:
            rule = self._arcs[self._first[middle, middle]].rule
            raise InputError(f"line {rule.line}: {rule.name} almost always starts with itself; lower that weight")
        onward, onward_best = self.sums[middle] / (1 - loop), self.best[middle].copy()
        for upper in np.flatnonzero(self.best[:, middle] > -np.inf):
            self.sums[upper] += self.sums[upper, middle] * onward
            through = self.best[upper, middle] + onward_best
            self._first[upper, through > self.best[upper]] = self._first[upper, middle]
            np.maximum(self.best[upper], through, out=self.best[upper])


class Tables:
    def __init__(self, start: str, rules: Sequence[Rule], terminals: Sequence[str], marks: Sequence[str]) -> None:
        rules = [Rule(TOP, (start, END)), *rules]
        self._names = {name: index for index, name in enumerate(dict.fromkeys(rule.name for rule in rules))}
        self._totals = total_weights(rules)
        self._marks = marks
        self._certain = Chance(np.ones(1 + len(marks)), 0.0)
        self._empty: dict[str, Chance] = {}
        self.empty_rules: dict[str, Rule] = {}
        """For each nonterminal that can be empty, the top rule of its likeliest way to be so."""
        self._find_empty(grounded(rules, ()))

        self._leaving: list[list[Arc]] = [[] for _ in self._names]
        self._endings: dict[int, Chance] = {}
        self._arc_count = 0
        for rule in rules:
            self._add_states(rule)
        self.arcs = [arc for arcs in self._leaving for arc in sorted(arcs, key=lambda arc: not is_terminal(arc.symbol))]
        self.terminals = {name: index for index, name in enumerate([*terminals, END])}
        self.corners, self.units = self._closures()
        self.automaton = self._automaton()

    def _chance(self, rule: Rule) -> Chance:
        probability = rule.weight / self._totals[rule.name]
        return Chance(probability * np.array([1, *(mark != rule.name for mark in self._marks)]), math.log(probability))

    def _find_empty(self, rules: list[Rule]) -> None:
        sizes: dict[str, int] = {}
        for name in _bottom_up(rules):
            ways = {rule: self._vanishing(rule) for rule in rules if rule.name == name}
            best = self.empty_rules[name] = max(ways, key=lambda rule: ways[rule].best)
            self._empty[name] = Chance(np.sum([way.lanes for way in ways.values()], axis=0), ways[best].best)
            sizes[name] = 1 + sum(sizes[symbol] for symbol in best.symbols)
            if sizes[name] > MAX_EMPTY_TREE:
                raise InputError(f"line {best.line}: {name} takes over {MAX_EMPTY_TREE} rules to say nothing")

    def _vanishing(self, rule: Rule) -> Chance:
        chance = self._chance(rule)
        for symbol in rule.symbols:
            chance = chance.times(self._empty[symbol])
        return chance

    def _add_states(self, rule: Rule) -> None:
        first = len(self._leaving)
        self._leaving += [[] for _ in rule.symbols]
        self._add_arcs(self._names[rule.name], rule, 0, first, self._chance(rule))
        for dot in range(1, len(rule.symbols) + 1):
            if ending := self._add_arcs(first + dot - 1, rule, dot, first, self._certain):
                self._endings[first + dot - 1] = ending
        if self._arc_count > MAX_ARCS:
            raise InputError(f"line {rule.line}: by here the grammar has too many optional symbols in a row")

    def _add_arcs(self, state: int, rule: Rule, dot: int, first: int, chance: Chance) -> Chance | None:
        """Returns the chance that all after the dot is empty, if it can be."""
        for position in range(dot, len(rule.symbols)):
            self._leaving[state].append(Arc(rule, position, first + position, chance))
            self._arc_count += 1
            if rule.symbols[position] not in self._empty:
                return None
            chance = chance.times(self._empty[rule.symbols[position]])
        return chance

    def _closures(self) -> tuple[Closure, Closure]:
        opening = [arc for arcs in self._leaving[: len(self._names)] for arc in arcs if not is_terminal(arc.symbol)]
        corners = [(arc, arc.chance) for arc in opening]
        units = [(arc, arc.chance.times(self._endings[arc.target])) for arc in opening if arc.target in self._endings]
        lanes = len(self._certain.lanes)
        return Closure(self._names, lanes, corners), Closure(self._names, lanes, units)

    def _automaton(self) -> Automaton:
        never = Chance(0 * self._certain.lanes, -math.inf)
        first = np.cumsum([0, *map(len, self._leaving)], dtype=np.int32)
        reading = [sum(is_terminal(arc.symbol) for arc in arcs) for arcs in self._leaving]
        numbers = self._names | self.terminals
        return Automaton(
            self.terminals,
            (
                first,
                np.array([numbers[arc.symbol] for arc in self.arcs], np.int32),
                *_stack(a.chance for a in self.arcs),
            ),
            first[:-1] + np.array(reading, np.int32),
            np.array([arc.target for arc in self.arcs], np.int32),
            _stack(self._endings.get(state, never) for state in range(len(self._leaving))),
            _sparse(self.corners.sums, self.corners.best),
            _sparse(self.units.sums.swapaxes(0, 1), self.units.best.T),
        )


def _bottom_up(rules: list[Rule]) -> list[str]:
    """The names of rules that can be empty, each after all that it uses."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for rule in rules:
        sorter.add(rule.name, *rule.symbols)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        inner, outer = error.args[1][:2]
        line = next(rule.line for rule in rules if rule.name == outer and inner in rule.symbols)
        raise InputError(f"line {line}: {outer} can repeat without reading anything") from None


def _stack(chances: Iterable[Chance]) -> tuple[Array, Array]:
    lanes, best = zip(*chances, strict=True)
    return np.array(lanes), np.array(best)


def _sparse(sums: Array, best: Array) -> tuple[Array, Array, Array, Array]:
    """Compressed rows: where each starts, then columns, lanes and best log probabilities."""
    rows, columns = np.nonzero(best > -np.inf)
    first = np.searchsorted(rows, np.arange(len(best) + 1))
    return first.astype(np.int32), columns.astype(np.int32), sums[rows, columns], best[rows, columns]
