"""The incremental parser: Earley-Stolcke over uncertain inputs, with repairs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from edge.models.grammar import Grammar
from edge.models.grammar_rules import END
from edge.models.grammar_tree import Parse
from native.earley import Chart

__all__ = ["END", "Parser", "Recovery"]

MEMORY = 16_000_000
"""The most bytes that one parser's items may fill."""


@dataclass(frozen=True)
class Recovery:
    """What each repair costs, as a likelihood beside the 1 of a certain match."""

    missed: float | Mapping[str, float] = 0.01
    """A terminal happened and no input shows it. Those that a mapping leaves out are never missed."""
    spurious: float = 0.01
    """An input shows nothing that happened."""
    substituted: float = 0.0
    """An input is really a terminal that it gave no likelihood to."""
    gap: int = 2
    """The most terminals that can be missed in a row."""


class Parser:
    """Follows one sentence. An explanation is dropped when its share of the probability falls under `beam`."""

    def __init__(self, grammar: Grammar, recovery: Recovery | None = None, beam: float = 1e-9) -> None:
        self.grammar = grammar
        self._recovery = recovery
        missed, gap = (recovery.missed, recovery.gap) if recovery else ({}, 0)
        by_name = dict(missed) if isinstance(missed, Mapping) else dict.fromkeys(grammar.terminals, missed)
        self._chart = Chart(grammar.tables.automaton, by_name, gap, beam, MEMORY)
        self._inputs: list[dict[str, float]] = []
        self._finished = False

    def reset(self) -> None:
        """Starts a new sentence."""
        self._chart.reset()
        self._inputs = []
        self._finished = False

    def step(
        self, seen: str | Mapping[str, float], spurious: float | None = None, substituted: float | None = None
    ) -> bool:
        """Reads one input: a terminal, or likelihoods by terminal. The costs given replace those of the Recovery.

        Returns False, with the parser unchanged, if nothing explains the input or the parser is `full`.
        """
        likelihoods = {seen: 1.0} if isinstance(seen, str) else dict(seen)
        if self._recovery:
            spurious = self._recovery.spurious if spurious is None else spurious
            substituted = self._recovery.substituted if substituted is None else substituted
        else:
            spurious = substituted = 0.0
        if self._finished or not self._chart.step(likelihoods, spurious, substituted):
            return False
        self._inputs.append(likelihoods)
        return True

    def finish(self) -> bool:
        """Ends the input, so that only whole sentences count. Returns False, unchanged, if there is none."""
        self._finished = self._finished or self._chart.step({END: 1.0}, 0.0, 0.0)
        return self._finished

    @property
    def full(self) -> bool:
        """The last input was refused because it would pass the limit of memory, length or work."""
        return self._chart.full

    @property
    def log_probability(self) -> float:
        """Of the inputs as the start of a sentence; after `finish`, as a whole one."""
        return self._chart.log_probability()

    def marks(self) -> dict[str, float]:
        """For each marked nonterminal, the posterior that it has begun."""
        return dict(zip(self.grammar.marks, self._chart.marks(), strict=True))

    @property
    def suspicion(self) -> float:
        """The greatest of `marks`."""
        return max(self._chart.marks(), default=0.0)

    def expected(self) -> dict[str, float]:
        """The probability of each terminal that can come next. END stands for the end of the sentence."""
        chances = zip(self.grammar.tables.terminals, self._chart.expected(), strict=True)
        return {terminal: chance for terminal, chance in chances if chance}

    def chance_of(self, terminals: Iterable[str]) -> float:
        """That one of these comes next."""
        chances, numbers = self._chart.expected(), self.grammar.tables.terminals
        return sum([chances[numbers[terminal]] for terminal in terminals])

    def best(self) -> Parse:
        """The likeliest explanation of the inputs so far."""
        return Parse(self.grammar.tables, *self._chart.derivation(), self._inputs.copy())
