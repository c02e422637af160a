"""Stochastic context-free grammars and their text files. docs/grammars.md describes the format."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from edge.errors import InputError
from edge.models.grammar_rules import Rule, grounded, is_terminal
from edge.models.grammar_tables import Tables

VERSION = 1
MAX_CHARACTERS = 256_000
MAX_NONTERMINALS = 300
MAX_TERMINALS = 200
MAX_RULES = 2000
MAX_SYMBOLS = 24
MAX_MARKS = 24
MIN_WEIGHT, MAX_WEIGHT = 1e-12, 1e12

_HEAD = re.compile(r"\s*(?P<mark>!?)(?P<name>[^\s|]+?)\s*->")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_TOKEN = re.compile(r"\[[^\[\]|]*\]|[^\s\[|]+|[\[|]")


@dataclass(frozen=True)
class Grammar:
    text: str
    start: str
    rules: tuple[Rule, ...]
    """The rules in force, in the order of the text."""
    terminals: tuple[str, ...]
    marks: tuple[str, ...]
    switches: tuple[str, ...]

    def without(self, switches: Collection[str]) -> "Grammar":
        """The grammar with these switches off. What is left of each nonterminal shares its probability."""
        off = set(switches)
        rules = grounded([rule for rule in self.rules if off.isdisjoint(rule.switches)], self.terminals)
        if not any(rule.name == self.start for rule in rules):
            raise InputError(f"The grammar allows nothing once these switches are off: {', '.join(sorted(off))}")
        return replace(self, rules=tuple(rules))

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.start, self.rules, self.terminals, self.marks)


def parse_grammar(source: str | bytes) -> Grammar:
    """Reads and compiles a grammar file, which may come from anyone. Raises only InputError."""
    if len(source) > MAX_CHARACTERS:
        raise InputError(f"A grammar may have at most {MAX_CHARACTERS:,} characters")
    text = source if isinstance(source, str) else source.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("The grammar is not UTF-8 text; save it as UTF-8, not as UTF-16 or 'Unicode'")
    rules, marks = _read(text)
    symbols = _distinct(symbol for rule in rules for symbol in rule.symbols)
    terminals = tuple(filter(is_terminal, symbols))
    _check_sizes(rules, terminals, marks)
    _check_names(rules, terminals)
    switches = _distinct(switch for rule in rules for switch in rule.switches)
    grammar = Grammar(text, rules[0].name, tuple(rules), terminals, marks, switches)
    _ = grammar.tables  # Compiling finds the faults that lie in how rules combine.
    return grammar


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _read(text: str) -> tuple[list[Rule], tuple[str, ...]]:
    rules: list[Rule] = []
    marks: list[str] = []
    for number, whole in enumerate(text.splitlines(), 1):
        line = whole.partition("#")[0]
        try:
            if head := _HEAD.match(line):
                rules += _alternatives(_nonterminal(head["name"]), line, head.end(), number)
                marks += [head["name"]] if head["mark"] else []
            elif line.lstrip().startswith("|") and rules:
                rules += _alternatives(rules[-1].name, line, line.index("|") + 1, number)
            elif line.strip():
                _check_version(line.split())
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if not rules:
        raise InputError("The grammar has no rules")
    return rules, _distinct(marks)


def _check_version(words: list[str]) -> None:
    if words[0].lower() != "version" or len(words) != 2:
        found = " ".join(words)[:40]
        raise InputError(f"expected `Name -> symbols`, or `| symbols` to continue a rule, and found {found!r}")
    if words[1] != str(VERSION):
        raise InputError(f"this is a version {words[1][:20]!r} grammar, and this Catwalk reads version {VERSION}")


def _alternatives(name: str, line: str, column: int, number: int) -> Iterator[Rule]:
    tokens: list[re.Match[str]] = []
    for token in _TOKEN.finditer(line + "|", column):
        if token[0] == "|":
            yield _rule(name, tokens, number)
            tokens = []
        else:
            tokens.append(token)


def _rule(name: str, tokens: list[re.Match[str]], number: int) -> Rule:
    """Reads `symbols [weight] if switches`."""
    words = [token[0] for token in tokens]
    end = words.index("if") if "if" in words else len(words)
    if end == len(words) - 1:
        raise InputError("`if` needs the name of a switch")
    switches = tuple(map(_name, words[end + 1 :]))
    if end and words[end - 1].startswith("["):
        return Rule(name, _symbols(words[: end - 1]), _weight(words[end - 1]), switches, number, tokens[end - 1].span())
    return Rule(name, _symbols(words[:end]), 1.0, switches, number, (tokens[end - 1].end(),) * 2)


def _symbols(words: list[str]) -> tuple[str, ...]:
    if words == ["nothing"]:
        return ()
    if not words:
        raise InputError("an alternative is empty; write `nothing` if that is meant")
    if "nothing" in words:
        raise InputError("`nothing` must stand alone in its alternative")
    if len(words) > MAX_SYMBOLS:
        raise InputError(f"an alternative may have at most {MAX_SYMBOLS} symbols")
    return tuple(map(_name, words))


def _name(word: str) -> str:
    if word.startswith("["):
        raise InputError("an alternative has one weight, after its symbols and before `if`")
    if not _NAME.fullmatch(word):
        raise InputError(f"{word[:70]!r} is not a name: use up to 64 letters, digits and _, starting with a letter")
    return word


def _nonterminal(word: str) -> str:
    if is_terminal(_name(word)):
        raise InputError(f"{word} has rules, so it must start with a capital")
    return word


def _weight(word: str) -> float:
    try:
        weight = float(word[1:-1])
    except ValueError:
        raise InputError(f"{word[:70]!r} is not a weight, such as [3] or [0.25]") from None
    if not MIN_WEIGHT <= weight <= MAX_WEIGHT:
        raise InputError(f"a weight must lie between {MIN_WEIGHT:g} and {MAX_WEIGHT:g}")
    return weight


def _check_sizes(rules: list[Rule], terminals: tuple[str, ...], marks: tuple[str, ...]) -> None:
    for kind, count, limit in (
        ("alternatives", len(rules), MAX_RULES),
        ("nonterminals", len({rule.name for rule in rules}), MAX_NONTERMINALS),
        ("terminals", len(terminals), MAX_TERMINALS),
        ("marks", len(marks), MAX_MARKS),
    ):
        if count > limit:
            raise InputError(f"The grammar has {count} {kind}; the limit is {limit}")


def _check_names(rules: list[Rule], terminals: tuple[str, ...]) -> None:
    known = {*terminals, *(rule.name for rule in rules)}
    for rule in rules:
        if undefined := [symbol for symbol in rule.symbols if symbol not in known]:
            raise InputError(f"line {rule.line}: {undefined[0]} has no rule (a terminal starts in lower case)")
    finite = {rule.name for rule in grounded(rules, terminals)}
    if endless := [rule for rule in rules if rule.name not in finite]:
        raise InputError(f"line {endless[0].line}: {endless[0].name} can never finish; every alternative recurses")
