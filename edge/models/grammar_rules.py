"""A grammar's rules, and the facts about them that checking, compiling and learning share."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

END = "<end>"
"""The terminal that closes every sentence. No grammar file can spell it."""


class Rule(NamedTuple):
    """One alternative of a nonterminal."""

    name: str
    symbols: tuple[str, ...]
    weight: float = 1.0
    switches: tuple[str, ...] = ()
    """The rule applies only while all of these are on."""
    line: int = 0
    weight_span: tuple[int, int] = (0, 0)
    """The columns of its line where the weight stands, or would."""

    def __str__(self) -> str:
        return f"{self.name} -> {' '.join(self.symbols) or 'nothing'}"


def is_terminal(symbol: str) -> bool:
    return not symbol[0].isupper()


def total_weights(rules: Iterable[Rule]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for rule in rules:
        totals[rule.name] = totals.get(rule.name, 0.0) + rule.weight
    return totals


def grounded(rules: Sequence[Rule], given: Iterable[str]) -> list[Rule]:
    """The rules that can be expanded until only `given` symbols are left."""
    users: dict[str, list[int]] = {}
    for index, rule in enumerate(rules):
        for symbol in set(rule.symbols):
            users.setdefault(symbol, []).append(index)
    lacking = [len(set(rule.symbols)) for rule in rules]
    ready = [*given, *(rule.name for rule in rules if not rule.symbols)]
    while ready:
        for index in users.pop(ready.pop(), ()):
            lacking[index] -= 1
            if not lacking[index]:
                ready.append(rules[index].name)
    return [rule for index, rule in enumerate(rules) if not lacking[index]]
