"""The blackjack grammar under a house's rules, and one group's parse of a round."""

from functools import cache
from importlib.resources import files

from edge.domains.blackjack.accusations import Accusation
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.symbol import Symbol
from edge.errors import InputError
from edge.models.grammar import Grammar, parse_grammar
from edge.models.grammar_parser import Parser, Recovery
from edge.models.grammar_tree import Parse

FILE = "blackjack.grammar"
SURE = 0.8
"""The posterior at which a violation is alerted."""
WORTH_A_LOOK = 0.1
MISSED = 0.01
SUBSTITUTED_SHARE = 0.05
SEEN_EVENTS = ("card", "up", "hole", "reveal", "draw", "double", "split", "part", "sweep", "yield", "pay", "take")
WITH_CARDS = {"seat": ("card", "part", "sweep", "yield"), "dealer": ("up", "hole", "reveal", "draw"), "tray": ()}
RECOVERY = Recovery(missed=dict.fromkeys(SEEN_EVENTS, MISSED))
"""No illegal act is ever supposed to have been missed."""


@cache
def shipped_grammar() -> Grammar:
    return parse_grammar((files(__package__) / "grammars" / FILE).read_bytes())


def read_grammar(text: bytes) -> Grammar:
    """A grammar that can stand in for the shipped one. A misspelt name would quietly turn its rule off."""
    grammar, shipped = parse_grammar(text), shipped_grammar()
    known, used = ({*each.terminals, *each.marks, *each.switches} for each in (shipped, grammar))
    if lacking := known - used:
        raise InputError(f"This is not a whole blackjack grammar: it lacks {', '.join(sorted(lacking))}")
    for rule in grammar.rules:
        if unknown := sorted({rule.name, *rule.symbols, *rule.switches} & (used - known)):
            raise InputError(f"line {rule.line}: {unknown[0]} is not an event, a switch or a violation of blackjack")
    if grammar.start != shipped.start:
        raise InputError(f"line {grammar.rules[0].line}: the first rule is the start, and must be {shipped.start}")
    return grammar


def under_rules(grammar: Grammar, rules: Rules) -> Grammar:
    barred = {
        "hole_card": rules.hole_card is False,
        "no_hole_card": rules.hole_card is True,
        "insurance": rules.insurance is False,
        "surrender": rules.surrender is False,
        "double_after_split": rules.double_after_split is False,
        "split": rules.max_hands == 1,
        "resplit": rules.max_hands in (1, 2),
    }
    off = {switch for switch, is_barred in barred.items() if is_barred}
    return grammar.without(off) if off else grammar


class Group:
    """The parse of one seat with the dealer, of the dealer's own cards, or of a reach for the tray."""

    def __init__(self, kind: str, grammar: Grammar, recovery: Recovery | None) -> None:
        self._kind = kind
        self.parser = Parser(grammar, recovery)
        self.parser.step(kind)
        self.symbols: list[Symbol] = []
        self.failed = False
        self.expects_card = True
        """It is worth a look whether one has come or gone."""
        self._suspects: list[Symbol] = []

    @property
    def doubted(self) -> bool:
        """The cards as read show a fault by the dealer that was put down to the reading."""
        return any(symbol.instead for symbol in self._suspects)

    def read(self, symbol: Symbol) -> None:
        if symbol.accusation:
            self._suspects.append(symbol)
        if self._step(symbol):
            self.symbols.append(symbol)
            self.expects_card = self.parser.chance_of(WITH_CARDS[self._kind]) > WORTH_A_LOOK
        else:
            self.failed = True

    def finish(self) -> Parse:
        self.failed |= not self.parser.finish()
        return self.parser.best()

    def proved(self) -> Accusation | None:
        """The next violation that outweighs every innocent explanation. Each is returned once."""
        if not self._suspects or self.parser.suspicion < SURE:
            return None
        marks = self.parser.marks()
        guilty = [symbol for symbol in self._suspects if symbol.accusation and marks[symbol.accusation.mark] >= SURE]
        if not guilty:
            return None
        worst = min(guilty, key=lambda symbol: symbol.spurious)
        self._forget(worst)
        return worst.accusation

    def _step(self, symbol: Symbol) -> bool:
        return self.parser.step(symbol.readings, symbol.spurious, symbol.spurious * SUBSTITUTED_SHARE)

    def _forget(self, act: Symbol) -> None:
        """Parses again as if the act had been legal, so that another of its kind can be told from it."""
        self._suspects.remove(act)
        legal = [act._replace(readings={act.instead: 1})] if act.instead else []
        self.symbols = [kept for symbol in self.symbols for kept in (legal if symbol is act else [symbol])]
        self.parser.reset()
        self.parser.step(self._kind)
        for symbol in self.symbols:
            self._step(symbol)
