import itertools
import math
import random
from collections import defaultdict

import nltk
import pytest

from benchmarks._grammars import as_nltk
from edge.errors import InputError
from edge.models import grammar_parser
from edge.models.grammar import parse_grammar
from edge.models.grammar_parser import END, Parser, Recovery
from edge.models.grammar_rules import is_terminal, total_weights
from edge.models.grammar_tree import Step

TABLE = parse_grammar("""
    Round -> bet Meddling card card Play Settle
    Meddling -> nothing | Touch [0.001]
    !Touch -> touch
    Play -> hit card Play | stand [2]
    Settle -> pay | collect | Forgot [0.001]
    !Forgot -> nothing
""")


def fed(grammar, inputs, recovery=None, beam=0.0):
    parser = Parser(grammar, recovery, beam)
    for seen in inputs.split() if isinstance(inputs, str) else inputs:
        assert parser.step(seen)
    return parser


def random_grammar(seed, recursive, empty=True):
    """Ambiguous, with unit rules. Unless it is recursive, its derivations can all be listed."""
    rng = random.Random(seed)
    names = ["S", "A", "B", "C"]
    lines = []
    for index, name in enumerate(names):
        symbols = ["a", "b", *(names if recursive else names[index + 1 :])]
        bodies = {" ".join(rng.choices(symbols, k=rng.randint(1, 3 if recursive else 2))) for _ in range(2)}
        bodies |= {rng.choice("ab")} | ({"nothing"} if empty and rng.random() < 0.4 else set())
        alternatives = " | ".join(f"{body} [{rng.uniform(0.2, 2):.3f}]" for body in sorted(bodies))
        lines.append(f"{'!' if name in 'AC' else ''}{name} -> {alternatives}")
    return parse_grammar("\n".join(lines))


def derivations(grammar, symbols):
    """Brute force: (probability, terminals and the names of nonterminals where they begin) for each."""
    if not symbols:
        return [(1.0, ())]
    head, totals = symbols[0], total_weights(grammar.rules)
    firsts = [(1.0, (head,))]
    if not is_terminal(head):
        rules = [rule for rule in grammar.rules if rule.name == head]
        firsts = [(r.weight / totals[head] * p, (head, *s)) for r in rules for p, s in derivations(grammar, r.symbols)]
    rests = derivations(grammar, symbols[1:])
    return [(p * q, first + rest) for p, first in firsts for q, rest in rests]


def alignments(trace, inputs, recovery, whole, run=0):
    """Brute force: (likelihood, nonterminals begun) for each way to read the inputs as the trace, or a start of it."""
    if not whole:
        yield recovery.spurious ** len(inputs), set()
    at = next((i for i, symbol in enumerate(trace) if is_terminal(symbol)), None)
    if at is None:
        if whole:
            yield recovery.spurious ** len(inputs), set(trace)
        return
    begun, terminal, rest = set(trace[:at]), trace[at], trace[at + 1 :]
    for skipped, seen in enumerate(inputs):
        cost = recovery.spurious**skipped * max(seen.get(terminal, 0), recovery.substituted)
        yield from ((cost * p, begun | more) for p, more in alignments(rest, inputs[skipped + 1 :], recovery, whole))
    if run < recovery.gap:
        ways = list(alignments(rest, inputs, recovery, whole, run + 1))
        yield from ((recovery.missed * p, begun | more) for p, more in ways[0 if whole else 1 :])


def check_tree(grammar, parse, inputs, recovery):
    """The nodes form a derivation of the steps, whose probability is the one reported."""
    totals, stack, nodes = total_weights(grammar.rules), [grammar.start], iter(parse.nodes)
    terminals = [step.terminal for step in parse.steps if step.terminal]
    probability, read = 1.0, 0
    for node in nodes:
        while is_terminal(stack[-1]):
            assert stack.pop() == terminals[read]
            read += 1
        assert stack.pop() == node.name
        stack += reversed(node.rule.symbols)
        probability *= node.rule.weight / totals[node.name]
    assert stack[::-1][: len(terminals) - read] == terminals[read:]
    assert [step.input for step in parse.steps if step.input is not None] == list(range(len(inputs)))
    for terminal, index, repair in parse.steps:
        if repair in ("missed", "spurious"):
            probability *= getattr(recovery, repair)
        else:
            probability *= max(inputs[index].get(terminal, 0), recovery.substituted)
    assert parse.log_probability == pytest.approx(math.log(probability))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("recovery", [Recovery(0, 0, 0, 0), Recovery(0.1, 0.05, 0.02, 2)], ids=["plain", "repairs"])
def test_agrees_with_brute_force(seed, recovery):
    grammar, rng = random_grammar(seed, recursive=False), random.Random(seed)
    language = derivations(grammar, ["S"])
    parser, inputs = Parser(grammar, recovery, beam=0), []
    for whole in [False] * rng.randint(0, 3) + [True]:
        seen = [] if whole else [{name: rng.uniform(0.1, 1) for name in rng.sample("ab", rng.randint(1, 2))}]
        ways = [
            (p * q, begun) for p, trace in language for q, begun in alignments(trace, inputs + seen, recovery, whole)
        ]
        total = sum(p for p, _ in ways)
        assert (parser.finish() if whole else parser.step(*seen)) == (total > 0)
        if total:
            inputs += seen
            assert parser.log_probability == pytest.approx(math.log(total))
            assert parser.marks() == pytest.approx({m: sum(p for p, begun in ways if m in begun) / total for m in "AC"})
            check_tree(grammar, parser.best(), inputs, recovery)
        if total and whole:
            assert parser.best().log_probability == pytest.approx(math.log(max(p for p, _ in ways)))
            assert all(node.complete for node in parser.best().nodes)


@pytest.mark.parametrize("seed", range(25))
def test_viterbi_agrees_with_nltk(seed):
    grammar = random_grammar(seed, recursive=True, empty=False)
    peer = nltk.ViterbiParser(as_nltk(grammar))
    for words in itertools.chain(*(itertools.product(grammar.terminals, repeat=n) for n in range(1, 5))):
        parser, tree = Parser(grammar, beam=0), next(peer.parse(list(words)), None)
        assert (all(map(parser.step, words)) and parser.finish()) == (tree is not None)
        if tree:
            assert parser.best().log_probability == pytest.approx(math.log(tree.prob()))
            check_tree(grammar, parser.best(), [{word: 1} for word in words], Recovery())


def inside(grammar, words):
    """The sentence's probability, by iterating the inside equations until cycles have died away."""
    totals, chart = total_weights(grammar.rules), defaultdict(float)
    chart.update({(word, i, i + 1): 1.0 for i, word in enumerate(words)})

    def span(symbols, i, j):
        if not symbols:
            return float(i == j)
        return sum(p * span(symbols[1:], k, j) for k in range(i, j + 1) if (p := chart[symbols[0], i, k]))

    for length in range(len(words) + 1):
        for i, _, name in itertools.product(range(len(words) - length + 1), range(60), totals):
            ways = (r.weight * span(r.symbols, i, i + length) for r in grammar.rules if r.name == name)
            chart[name, i, i + length] = sum(ways) / totals[name]
    return chart[grammar.start, 0, len(words)]


def compiles(seed):
    try:
        return random_grammar(seed, recursive=True)
    except InputError:
        return None


@pytest.mark.parametrize("grammar", list(filter(None, map(compiles, range(40)))))
def test_sums_over_left_recursion_unit_cycles_and_empty_rules(grammar):
    rng, parser, words = random.Random(0), Parser(grammar, beam=0), []
    for _ in range(4):
        expected, before = parser.expected(), parser.log_probability
        assert sum(expected.values()) == pytest.approx(1)
        assert expected.pop(END, 0) * math.exp(before) == pytest.approx(inside(grammar, words), rel=1e-4)
        if not expected:
            break
        words.append(rng.choice(sorted(expected)))
        assert parser.step(words[-1])
        assert parser.log_probability == pytest.approx(before + math.log(expected[words[-1]]))
        check_tree(grammar, parser.best(), [{word: 1} for word in words], Recovery())


def test_a_confident_violation_is_kept_and_a_doubtful_one_dropped():
    sure, doubtful = fed(TABLE, "bet", Recovery()), fed(TABLE, "bet", Recovery())
    sure.step("touch", spurious=1e-6)
    doubtful.step("touch", spurious=0.1)
    assert sure.marks()["Touch"] == sure.suspicion > 0.99
    assert [(node.inputs, node.complete) for node in sure.best().find("Touch")] == [([1], True)]
    assert not sure.best().find("Round")[0].complete
    assert doubtful.suspicion < 0.02
    assert doubtful.best().repairs == [Step(None, 1, "spurious")]


def test_an_omission_counts_once_it_has_been_passed():
    parser = fed(TABLE, "bet card card stand")
    assert parser.marks()["Forgot"] == 0
    assert parser.finish()
    assert parser.marks()["Forgot"] == 1
    assert parser.best().find("Forgot")[0].steps == []
    assert not parser.step("pay")


def test_each_repair_is_named():
    parser = fed(TABLE, ["bet", "card", "stand", "bet", {"hit": 0.6, "pay": 0.4}], Recovery())
    assert parser.finish()
    repairs = [Step("card", None, "missed"), Step(None, 3, "spurious"), Step("pay", 4, "substituted")]
    assert parser.best().repairs == repairs


def test_without_recovery_a_wrong_input_changes_nothing():
    parser = fed(TABLE, "bet card")
    before = parser.log_probability, parser.expected(), parser.best().steps
    assert not parser.step("pay", spurious=0.5)
    assert not parser.step("unheard_of")
    assert not parser.finish()
    assert (parser.log_probability, parser.expected(), parser.best().steps) == before


def test_only_the_terminals_named_can_be_missed():
    recovery = Recovery(missed={"card": 0.1}, spurious=0)
    assert fed(TABLE, "bet stand pay", recovery).finish()
    assert not Parser(TABLE, recovery).step("card")


def test_the_beam_barely_moves_the_answer():
    words = "bet touch card card hit stand bet pay"
    exact, pruned = (fed(TABLE, words, Recovery(substituted=0.001), beam) for beam in (0, 1e-9))
    assert pruned.log_probability == pytest.approx(exact.log_probability, abs=1e-3)
    assert pruned.best().steps == exact.best().steps


def test_long_input_does_not_underflow():
    parser = fed(parse_grammar("S -> S a | S b | a"), ["a"] * 20_000)
    assert parser.finish()
    assert parser.log_probability == pytest.approx(20_000 * math.log(1 / 3))
    assert len(parser.best().nodes) == 20_000


@pytest.mark.parametrize("text", ["S -> S a | a", "S -> S S | S S S | a [3]"], ids=["memory", "work"])
def test_limits_refuse_input_and_keep_the_parse(monkeypatch, text):
    monkeypatch.setattr(grammar_parser, "MEMORY", 1_000_000 if "S a" in text else 16_000_000)
    parser = Parser(parse_grammar(text), Recovery(0.3, 0.3), beam=0 if "S S" in text else 1e-3)
    taken = sum(1 for _ in itertools.takewhile(parser.step, ["a"] * 50_000))
    assert parser.full
    assert len(parser.best().steps) == taken > 20
    parser.reset()
    assert parser.step("a")
    assert not parser.full


@pytest.mark.parametrize("value", [-1, math.nan, math.inf])
def test_impossible_likelihoods_are_refused(value):
    with pytest.raises(ValueError, match="likelihood"):
        Parser(TABLE).step({"bet": value})
    with pytest.raises(ValueError, match="likelihood"):
        Parser(TABLE, Recovery()).step("bet", spurious=value)
