import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.errors import InputError
from edge.models.grammar import parse_grammar
from edge.models.grammar_learning import reestimate
from edge.models.grammar_parser import Parser, Recovery

TEXT = """version 1
# One seat.
Round -> card Play  # the start
Play -> hit Play [2] | stand
      | Double [1] if double
      | Cheat [0.001]
Double -> chips card if double shoe
!Cheat -> touch
"""


def first_moves(grammar):
    parser = Parser(grammar)
    parser.step("card")
    return parser.expected()


def test_reads_alternatives_weights_marks_and_switches():
    grammar = parse_grammar(TEXT)
    assert (grammar.start, grammar.marks, grammar.switches) == ("Round", ("Cheat",), ("double", "shoe"))
    assert [(str(rule), rule.weight, rule.line) for rule in grammar.rules[1:4]] == [
        ("Play -> hit Play", 2, 4),
        ("Play -> stand", 1, 4),
        ("Play -> Double", 1, 5),
    ]


@pytest.mark.parametrize(
    "saved",
    [b"\xef\xbb\xbf" + TEXT.encode(), TEXT.replace("\n", "\r\n"), TEXT.replace(" ", "\t"), TEXT.encode() + b"#\xe9"],
)
def test_reads_files_as_editors_save_them(saved):
    assert first_moves(parse_grammar(saved)) == first_moves(parse_grammar(TEXT))


@pytest.mark.parametrize("switch", ["double", "shoe"])
def test_a_switch_removes_its_rules_and_those_that_need_them(switch):
    expected = first_moves(parse_grammar(TEXT).without([switch]))
    assert expected == pytest.approx({"hit": 2 / 3.001, "stand": 1 / 3.001, "touch": 0.001 / 3.001})


def test_switches_must_leave_something():
    with pytest.raises(InputError, match=r"allows nothing .* x"):
        parse_grammar("S -> a if x").without(["x"])


DOUBLING = "\n".join(f"N{i} -> N{i + 1} N{i + 1}" for i in range(60)) + "\nN60 -> nothing"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# empty", "no rules"),
        ("version 2\nS -> a", "line 1: this is a version '2' grammar"),
        ("S -> a\nS = b", "line 2: expected"),
        ("| a", "line 1: expected"),
        ("s -> a", "line 1: s has rules"),
        ("S -> a |", "line 1: an alternative is empty"),
        ("S -> a nothing", "stand alone"),
        ("S -> a*", "'a\\*' is not a name"),
        ("S -> a [0,5]", "not a weight"),
        ("S -> a [12", "one weight"),
        ("S -> a if x [2]", "one weight"),
        ("S -> a [0]", "must lie between"),
        ("S -> a [nan]", "must lie between"),
        ("S -> a if", "needs the name of a switch"),
        ("S -> a\n\n | Typo", "line 3: Typo has no rule"),
        ("S -> a | L\nL -> L a", "line 2: L can never finish"),
        ("S -> a\n | S a [1e9]", "line 2: S almost always starts with itself"),
        ("S -> a L\nL -> M L | nothing\nM -> a | nothing", "line 2: L can repeat without reading"),
        (DOUBLING, "rules to say nothing"),
        ("S -> " + "|".join([" M" * 24] * 200) + "\nM -> a | nothing", "too many optional symbols"),
        ("S ->" + " a" * 25, "at most 24 symbols"),
        ("S -> a" + " | a" * 2000, "limit is 2000"),
        ("S -> " + "|".join(f"t{i}" for i in range(201)), "201 terminals"),
        ("\n".join(f"N{i} -> a" for i in range(301)), "301 nonterminals"),
        ("\n".join(f"!N{i} -> a" for i in range(25)), "25 marks"),
        ("#" * 256_001, "at most 256,000 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_grammar(text)


PIECES = ["S", "A", "a", "b", "S", "A", "| nothing |", "|", "\n!A -> a", "[1e-12] |", "[1e5] |", "if", "#", "[", "->"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_is_refused_or_usable(pieces):
    try:
        grammar = parse_grammar(f"S -> a {' '.join(pieces)} b\nA -> b")
    except InputError:
        return
    parser = Parser(grammar, Recovery())
    assert all(map(parser.step, "abba"))
    assert 0 <= parser.suspicion <= 1
    assert sum(step.input is not None for step in parser.best().steps) == 4


def test_reestimation_follows_the_log_and_keeps_the_text():
    log = [["card", "hit", "stand"]] * 100 + [["card", "stand"]] * 200 + [["card", "touch"]] * 50 + [["stand"]]
    learned = reestimate(parse_grammar(TEXT).without(["double"]), log)
    assert first_moves(learned) == pytest.approx({"hit": 0.255, "stand": 0.745, "touch": 0.001 / 3}, rel=0.01)
    assert learned.text == TEXT.replace("[2] | stand", "[0.7654] | stand [2.235]")


def test_reestimation_needs_a_sentence_that_parses():
    with pytest.raises(InputError, match="nothing to learn"):
        reestimate(parse_grammar(TEXT), [["stand"]])
