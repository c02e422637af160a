import pytest
from click.testing import CliRunner

from edge.cli import main
from edge.domains.blackjack.grammar import FILE, read_grammar, shipped_grammar
from edge.domains.blackjack.referee import Referee
from edge.domains.blackjack.round import House
from edge.domains.blackjack.rules import Rules
from edge.errors import InputError
from edge.knowledge import Knowledge
from edge.simulator.game.game import Game
from edge.simulator.noise import Noise, follow


def play(games, grammar=None):
    noise = Noise(0, seed=1)
    return follow(Referee(House.of(Rules(), grammar=grammar), 5), [told for game in games for told in noise.tell(game)])


def chance(grammar, name, first):
    rules = [rule for rule in grammar.rules if rule.name == name]
    return sum(rule.weight for rule in rules if rule.symbols[:1] == (first,)) / sum(rule.weight for rule in rules)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_learns_legal_moves_and_leaves_violations_alone(tmp_path):
    game = Game(Rules(), 1)
    log = "\r\n".join(event.model_dump_json() for event in play([game.round(move="split") for _ in range(30)]))
    (tmp_path / "log.jsonl").write_text(f"\ufeff{log}\r\n\r\n", encoding="utf-8")
    assert CliRunner().invoke(main, ["grammar", "log.jsonl"]).exit_code == 0
    learned, shipped = Knowledge.load(tmp_path / "state" / "models").models[FILE], shipped_grammar()
    assert chance(learned, "Play", "Split") > 3 * chance(shipped, "Play", "Split")
    assert chance(learned, "Locked", "BetCapped") == pytest.approx(chance(shipped, "Locked", "BetCapped"), rel=0.01)
    said = play([game.round(cheat="bet_capped")], learned)
    assert [event.rule for event in said if event.type == "alert"] == ["bet_capped"]


@pytest.mark.parametrize(
    ("log", "message"),
    [("", "0 rounds"), ('{"type": "card"}\nclean. Dealer: 3', "line 2"), ('{"parses": 3}', "line 1")],
)
def test_a_bad_log_is_named_and_nothing_is_written(log, message, tmp_path):
    (tmp_path / "log.jsonl").write_text(log)
    result = CliRunner().invoke(main, ["grammar", "log.jsonl"])
    assert result.exit_code == 2
    assert message in result.output
    assert not (tmp_path / "state").exists()


def test_a_grammar_that_lacks_a_violation_is_refused():
    with pytest.raises(InputError, match="lacks LoserPaid"):
        read_grammar(shipped_grammar().text.replace("LoserPaid", "Paid").encode())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("| tip Locked", "| tipp Locked", r"line \d+: tipp is not an event"),
        ("[2.5] if split", "[2.5] if splits", r"line \d+: splits is not"),
        ("Reach      ->", "!Reach ->", "Reach is not"),
        ("version 1", "Seat -> nothing", "line 1: the first rule"),
        ("Group      ->", "Group →", "found 'Group →"),
    ],
)
def test_a_slip_in_a_grammar_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        read_grammar(shipped_grammar().text.replace(old, new).encode())


def test_a_grammar_from_a_windows_editor_is_the_same_or_its_encoding_is_named():
    text = shipped_grammar().text.replace("version", "Version").replace("casino", "café").replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "cp1252"):
        assert read_grammar(text.encode(encoding)).rules == shipped_grammar().rules
    with pytest.raises(InputError, match="UTF-16"):
        read_grammar(text.encode("utf-16"))
