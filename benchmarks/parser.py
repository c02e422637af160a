"""The parser beside NLTK's on the blackjack grammar, and its memory over many rounds: `parser [ROUNDS]`."""

import math
import resource
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import nltk

from benchmarks._grammars import as_nltk, sentences, without_empty_rules
from benchmarks._support import cpu_seconds, show
from edge.domains.blackjack.grammar import RECOVERY
from edge.models.grammar import Grammar, parse_grammar
from edge.models.grammar_parser import Parser, Recovery

GRAMMAR = Path(__file__).resolve().parents[1] / "config" / "grammars" / "blackjack.grammar"
STRINGS = 30
NOISE = 0.01


def run(arguments: list[str]) -> dict[str, Any]:
    grammar = parse_grammar(GRAMMAR.read_bytes())
    return _speed(grammar) | _endurance(grammar, int(arguments[0]) if arguments else 100_000)


def _seat_rounds(grammar: Grammar) -> Iterator[list[str]]:
    return (["seat", *words] for words in sentences(grammar, "Seat", seed=1))


def _speed(shipped: Grammar) -> dict[str, float]:
    grammar, strings = without_empty_rules(shipped), list(islice(_seat_rounds(shipped), STRINGS))
    truth = [_best(grammar, words) for words in strings]
    ours = cpu_seconds(lambda: [_best(grammar, words) for words in strings])
    repairing = cpu_seconds(lambda: [_best(grammar, words, RECOVERY) for words in strings])
    peers = {name: _time_peer(peer, strings, truth) for name, peer in _peers(as_nltk(grammar)).items()}
    fastest = min(seconds for seconds, _ in peers.values())
    rows = [("Catwalk", ours, 1.0), ("Catwalk, with recovery", repairing, ""), *((n, *row) for n, row in peers.items())]
    header = ["parser", "ms a string", "same best probability"]
    show(f"{STRINGS} seat-rounds, {len(grammar.rules)} rules", header, [(n, s / STRINGS * 1e3, a) for n, s, a in rows])
    return {"parser_vs_nltk": fastest / ours, "recovering_vs_nltk": fastest / repairing}


def _best(grammar: Grammar, words: list[str], recovery: Recovery | None = None) -> float:
    """All that NLTK does for a string, the tree included."""
    parser = Parser(grammar, recovery)
    if not (all(map(parser.step, words)) and parser.finish() and (parse := parser.best()).nodes):
        raise RuntimeError(f"no parse of {words}")
    return parse.log_probability


def _peers(grammar: nltk.PCFG) -> dict[str, Any]:
    kinds = (nltk.ViterbiParser, nltk.InsideChartParser, nltk.LongestChartParser, nltk.UnsortedChartParser)
    return {f"NLTK {kind.__name__}": kind(grammar) for kind in kinds}


def _time_peer(peer: Any, strings: list[list[str]], truth: list[float]) -> tuple[float, float]:
    start = time.process_time()
    trees = [next(peer.parse(words)) for words in strings]
    seconds = time.process_time() - start
    same = sum(math.isclose(math.log(tree.prob()), best) for tree, best in zip(trees, truth, strict=True))
    return seconds, same / len(strings)


def _endurance(grammar: Grammar, rounds: int) -> dict[str, float]:
    """Noisy rounds as the domain parses them: a new parser for each, and the marks read after every symbol."""
    chance, source, rows = Random(2), _seat_rounds(grammar), []
    for tenth in range(1, 11):
        seconds, symbols = 0.0, 0
        for words in islice(source, rounds // 10):
            noisy, start = _noisy(words, grammar, chance), time.process_time()
            _follow(grammar, noisy)
            seconds, symbols = seconds + time.process_time() - start, symbols + len(noisy)
        rows.append((tenth * (rounds // 10), _resident_mb(), seconds / symbols * 1e6))
    show("Noisy seat-rounds, with recovery", ["rounds", "resident MB", "us a symbol"], rows)
    growth, cost = rows[-1][1] - rows[0][1], sum(row[2] for row in rows) / len(rows)
    return {"rounds": rows[-1][0], "memory_growth_mb": growth, "us_per_symbol": cost}


def _noisy(words: list[str], grammar: Grammar, chance: Random) -> list[str]:
    kept = [word for word in words[1:] if chance.random() > NOISE]
    if chance.random() < NOISE * len(kept):
        kept.insert(chance.randrange(len(kept)), chance.choice(grammar.terminals))
    return [words[0], *kept]


def _follow(grammar: Grammar, words: list[str]) -> None:
    parser = Parser(grammar, RECOVERY)
    for word in words:
        parser.step(word)
        parser.marks()
    parser.finish()
    _ = parser.best().repairs


def _resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6
