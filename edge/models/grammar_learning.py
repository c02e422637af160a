"""Re-estimates a grammar's weights from logged sentences."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from edge.errors import InputError
from edge.models.grammar import MAX_WEIGHT, MIN_WEIGHT, Grammar, parse_grammar
from edge.models.grammar_parser import Parser, Recovery
from edge.models.grammar_rules import Rule, total_weights

Sentence = Sequence[str | Mapping[str, float]]


def reestimate(
    grammar: Grammar, sentences: Iterable[Sentence], recovery: Recovery | None = None, prior: float = 5.0
) -> Grammar:
    """One step of Viterbi training. The result's `text` is the old one with new weights.

    The old weights count for `prior` uses of each nonterminal, so no rule is lost for not having been seen.
    Rules that use a mark keep their probability, or a log full of violations would make them ordinary. So do
    rules that are switched off. Sentences that do not parse are left out.
    """
    counts = _count_rules(Parser(grammar, recovery), sentences)
    if not counts:
        raise InputError("None of the sentences fits the grammar, so there is nothing to learn from")
    free = [rule for rule in grammar.rules if set(grammar.marks).isdisjoint(rule.symbols)]
    totals = total_weights(free)
    uses = total_weights(rule._replace(weight=counts[rule]) for rule in free)
    weights = {
        rule: (counts[rule] * totals[rule.name] + prior * rule.weight) / (uses[rule.name] + prior)
        for rule in free
        if uses[rule.name] and rule.weight != totals[rule.name]
    }
    return _rewritten(grammar, weights)


def _count_rules(parser: Parser, sentences: Iterable[Sentence]) -> Counter[Rule]:
    counts: Counter[Rule] = Counter()
    for sentence in sentences:
        parser.reset()
        if all(map(parser.step, sentence)) and parser.finish():
            counts.update(node.rule for node in parser.best().nodes)
    return counts


def _rewritten(grammar: Grammar, weights: dict[Rule, float]) -> Grammar:
    lines = grammar.text.splitlines(keepends=True)
    for rule, weight in reversed(weights.items()):  # From the right, so that the other spans stay true.
        line, (start, end) = lines[rule.line - 1], rule.weight_span
        written = f"{'' if start < end else ' '}[{min(max(weight, MIN_WEIGHT), MAX_WEIGHT):.4g}]"
        lines[rule.line - 1] = line[:start] + written + line[end:]
    learned = parse_grammar("".join(lines))
    in_force = {(rule.name, rule.symbols, rule.switches) for rule in grammar.rules}
    return replace(learned, rules=tuple(r for r in learned.rules if (r.name, r.symbols, r.switches) in in_force))
