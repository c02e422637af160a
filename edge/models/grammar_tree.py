"""A parse as its users read it: which rules explain which inputs, with which repairs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from edge.models.grammar_rules import END, Rule
from edge.models.grammar_tables import TOP, Arc, Tables
from native.earley import Move

_MISSED = int(Move.MISSED)


class Step(NamedTuple):
    terminal: str | None
    """What happened; None for a spurious input."""
    input: int | None
    """The index of the input that shows it; None for a missed terminal."""
    repair: Literal["missed", "spurious", "substituted"] | None = None


@dataclass(slots=True)
class Node:
    """One use of a rule."""

    rule: Rule
    depth: int
    _terminals: list[Step] = field(repr=False)
    _start: int
    _end: int | None = None
    _dot: int = 0

    @property
    def name(self) -> str:
        return self.rule.name

    @property
    def complete(self) -> bool:
        return self._end is not None

    @property
    def steps(self) -> list[Step]:
        """The terminals under this node, seen or missed."""
        return self._terminals[self._start : self._end]

    @property
    def inputs(self) -> list[int]:
        return [step.input for step in self.steps if step.input is not None]


class Parse:
    """One explanation, whole or partial. Its parts are worked out when they are first asked for."""

    def __init__(
        self, tables: Tables, log_probability: float, moves: list[tuple[int, int]], inputs: list[dict[str, float]]
    ) -> None:
        self.log_probability = log_probability
        self._tables = tables
        self._moves = moves
        self._inputs = inputs

    @cached_property
    def steps(self) -> list[Step]:
        """Every terminal and every input, in order."""
        steps: list[Step] = []
        following = 0
        for step in self._terminals:
            if step.input is not None:
                steps += _spurious(following, step.input)
                following = step.input + 1
            steps.append(step)
        return steps + _spurious(following, len(self._inputs))

    @property
    def repairs(self) -> list[Step]:
        return [step for step in self.steps if step.repair]

    @cached_property
    def nodes(self) -> list[Node]:
        """The tree from left to right, each node before its children."""
        return _Tree(self._tables, self._terminals).grow(self._moves)

    def find(self, name: str) -> list[Node]:
        return [node for node in self.nodes if node.rule.name == name]

    def __str__(self) -> str:
        return "\n".join(f"{'  ' * node.depth}{node.rule}  {node.inputs}" for node in self.nodes)

    @cached_property
    def _terminals(self) -> list[Step]:
        read = ((self._tables.arcs[arc].symbol, index) for arc, index in self._moves if index >= _MISSED)
        return [self._step(terminal, index) for terminal, index in read if terminal != END]

    def _step(self, terminal: str, index: int) -> Step:
        if index == _MISSED:
            return Step(terminal, None, "missed")
        seen = self._inputs[index]
        likeliest = terminal in seen and seen[terminal] == max(seen.values())
        return Step(terminal, index, None if likeliest else "substituted")


def _spurious(first: int, end: int) -> list[Step]:
    return [Step(None, index, "spurious") for index in range(first, end)] if first < end else []


class _Tree:
    """Replays the kernel's moves, and puts back the chains and empty rules that its tables had folded away."""

    def __init__(self, tables: Tables, terminals: list[Step]) -> None:
        self._tables = tables
        self._terminals = terminals
        self._read = 0
        self._nodes: list[Node] = []
        self._open: list[Node] = []

    def grow(self, moves: list[tuple[int, int]]) -> list[Node]:
        wanted: str | None = TOP
        chains = self._tables.corners
        depths: list[int] = []
        for index, move in moves:
            arc = self._tables.arcs[index]
            if move == Move.CLOSE:
                self._close_to(depths.pop())
                continue
            if wanted:
                self._descend([*chains.chain(wanted, arc.rule.name), arc])
            else:
                self._pass(arc.position)
            self._read += move >= _MISSED
            wanted = arc.symbol if move < _MISSED else None
            chains = self._tables.units if move == Move.WHOLE else self._tables.corners
            depths += [len(self._open)] if move == Move.WHOLE else []
        while self._open and self._open[-1]._dot == len(self._open[-1].rule.symbols):
            self._close_to(len(self._open) - 1)
        return self._nodes[1:]

    def _descend(self, arcs: list[Arc]) -> None:
        for arc in arcs:
            self._begin(arc.rule)
            self._pass(arc.position)

    def _begin(self, rule: Rule) -> None:
        node = Node(rule, len(self._open) - 1, self._terminals, self._read)
        self._nodes.append(node)
        self._open.append(node)

    def _pass(self, position: int) -> None:
        """Moves the innermost node's dot past the symbol at `position`. Those on the way were empty."""
        node = self._open[-1]
        for symbol in node.rule.symbols[node._dot : position]:
            self._begin(self._tables.empty_rules[symbol])
            self._close_to(len(self._open) - 1)
        node._dot = position + 1

    def _close_to(self, depth: int) -> None:
        while len(self._open) > depth:
            self._pass(len(self._open[-1].rule.symbols))
            self._open.pop()._end = self._read
