"""Grammars as the parser's peers need them, and sentences drawn from a grammar."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from random import Random

import nltk

from edge.models.grammar import Grammar, parse_grammar
from edge.models.grammar_rules import Rule, is_terminal, total_weights


def as_nltk(grammar: Grammar) -> nltk.PCFG:
    totals = total_weights(grammar.rules)
    productions = [
        nltk.ProbabilisticProduction(
            nltk.Nonterminal(rule.name),
            [symbol if is_terminal(symbol) else nltk.Nonterminal(symbol) for symbol in rule.symbols],
            prob=rule.weight / totals[rule.name],
        )
        for rule in grammar.rules
    ]
    return nltk.PCFG(nltk.Nonterminal(grammar.start), productions)


def without_empty_rules(grammar: Grammar) -> Grammar:
    """The same sentences with the same probabilities. NLTK's probabilistic parsers cannot use an empty rule."""
    empty = _chances_of_nothing(grammar)
    weights: dict[Rule, float] = defaultdict(float)
    for rule in grammar.rules:
        for choice in product(*([((name,), 1 - empty[name]), ((), empty[name])] for name in rule.symbols)):
            symbols = tuple(name for kept, _ in choice for name in kept)
            weights[Rule(rule.name, symbols)] += rule.weight * math.prod(chance for _, chance in choice)
    return parse_grammar("\n".join(f"{rule} [{weight}]" for rule, weight in weights.items() if rule.symbols and weight))


def _chances_of_nothing(grammar: Grammar) -> dict[str, float]:
    totals = total_weights(grammar.rules)
    empty: dict[str, float] = defaultdict(float)
    for _ in totals:
        ways = (rule._replace(weight=rule.weight * math.prod(empty[s] for s in rule.symbols)) for rule in grammar.rules)
        empty.update({name: weight / totals[name] for name, weight in total_weights(ways).items()})
    return empty


def sentences(grammar: Grammar, start: str, seed: int) -> Iterator[list[str]]:
    chance = Random(seed)
    rules = {name: [rule for rule in grammar.rules if rule.name == name] for name in total_weights(grammar.rules)}
    weights = {name: [rule.weight for rule in each] for name, each in rules.items()}

    def expand(symbol: str) -> list[str]:
        if is_terminal(symbol):
            return [symbol]
        return [word for part in chance.choices(rules[symbol], weights[symbol])[0].symbols for word in expand(part)]

    while True:
        yield expand(start)
