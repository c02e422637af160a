import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from edge.cli import main
from edge.config.load import load_config, parse_config
from edge.errors import InputError
from edge.formats.toml import MAX_BYTES
from edge.formats.toml_lines import key_lines

ROOT = Path(__file__).parents[2]
FOLDER = Path("/etc/catwalk")
TEXT = """# A desk [in the hall]
[device]
id = "desk-1"

[camera]
source = "clips/a.mp4"

[[scene.zones]]
role = "mug"
polygon = [
    [0.1, 0.1],  # "top" ]
    [0.2, 0.1], [0.2, 0.2],
]

[[scene.zones]]
role = 'phone'
polygon = [[0.5, 0.5], [0.6, 0.5], [0.6, 0.6]]
"""


def refusal(text):
    with pytest.raises(InputError) as error:
        parse_config(text, FOLDER)
    return str(error.value)


def test_a_blank_config_is_a_desk_with_no_broker():
    config = parse_config("", FOLDER)
    assert (config.scene.domain, config.camera.source, config.mqtt, config.serial) == ("desk", "auto", None, None)


def test_paths_start_from_the_file():
    config = parse_config(TEXT, FOLDER)
    assert (config.device.state_dir, config.camera.source) == (FOLDER / "state", FOLDER / "clips/a.mp4")
    assert parse_config('camera.source = "/dev/video2"', FOLDER).camera.source == Path("/dev/video2")
    assert parse_config('device.state_dir = "~/cw"', FOLDER).device.state_dir == Path.home() / "cw"


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_notepad_file_reads_the_same(tmp_path, ending):
    (tmp_path / "a.toml").write_bytes(TEXT.replace("\n", ending).rstrip().encode("utf-8-sig"))
    assert load_config(tmp_path / "a.toml") == parse_config(TEXT, tmp_path)


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "a.toml").write_bytes(TEXT.encode("utf-16"))
    for path, cause in [(tmp_path / "a.toml", "UTF-8"), (tmp_path / "b.toml", "No such file"), (tmp_path, "directory")]:
        with pytest.raises(InputError, match=cause):
            load_config(path)


@pytest.mark.parametrize(
    ("saved", "named", "cause"),
    [("ca.pem.txt", "ca.pem", "Notepad"), ("CA.pem", "ca.pem", "letter case"), ("ca.pem", ".\\ca.pem", "backslash")],
)
def test_check_says_why_a_file_from_windows_is_not_found(tmp_path, saved, named, cause):
    (tmp_path / saved).touch()
    (tmp_path / "a.toml").write_text(f"[mqtt]\nurl = 'mqtts://broker'\nca = '{named}'")
    for config in ("a.toml", named):
        result = CliRunner().invoke(main, ["check", "--config", str(tmp_path / config)])
        assert (result.exit_code, cause in result.stderr) == (2, True)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("source", "sorce", "line 6: camera.sorce: unknown key. Did you mean source?"),
        ("[camera]", "[Camera]", "line 5: Camera: unknown key. Did you mean camera?"),
        ("[camera]\n", "", "line 5: device.source: unknown key. Did you mean camera.source?"),
        ("source", "zzz", "line 6: camera.zzz: unknown key. The keys here are source, width"),
        ("role = 'phone'", "rol = 'phone'", "line 16: scene.zones[1].rol: unknown key. Did you mean role?"),
        ("role = 'phone'", "", "line 15: scene.zones[1].role: is missing"),
        ("[0.6, 0.6]", "[0.6, 600]", "line 17: scene.zones[1].polygon[2][1]: should be less than or equal to 1"),
        ("[0.6, 0.6]", "[0.6, nan]", "line 17: scene.zones[1].polygon[2][1]"),
        ("desk-1", "desk/#", "line 3: device.id: should be 1 to 64 letters"),
        ("# A desk", "scene.domain = 'Blakjack' #", "line 1: scene.domain: should be 'desk' or 'blackjack'. Did you"),
        ("# A desk", "scene.domain = 'blackjack' #", "line 1: scene: 'mug' is not a blackjack role"),
        ("# A desk", "version = 2 #", "newer format"),
        ('"desk-1"', "\u201cdesk-1\u201d", "line 3: not valid TOML: Invalid value. Use straight quotes"),
        ('"desk-1"', "desk-1", "Text needs quotes"),
        ("clips/", "C:\\clips\\", "'single quotes'"),
        ("clips/a", "clips\\table", "line 6: camera.source"),
        ("\n\n[camera]", "\nstate_dir = 'C:\\cw'\n[camera]", "line 4: device.state_dir: has a backslash"),
        ("[camera]", "[device]", "line 5: not valid TOML"),
    ],
)
def test_errors_give_the_line_the_key_and_the_likely_meaning(old, new, message, ending):
    assert message in refusal(TEXT.replace(old, new).replace("\n", ending))


@pytest.mark.parametrize(
    "text",
    [
        '[mqtt]\nurl = "mqtts://broker"\npasword = "hunter2"',
        '[mqtt]\nurl = "mqtts://broker"\npassword = ["hunter2"]',
        '[mqtt]\nurl = "mqtts://broker"\npassword = hunter2',
        '[mqtt]\npassword = "hunter2"',
        '[mqtt]\nurl = "mqtt://broker"\npassword = "hunter2"',
        '[mqtt]\nurl = "mqtts://me:hunter2@broker"',
        '[camera]\nsource = "rtsp://me:hunter2#1@camera"',
        'camera = "rtsp://me:hunter2@camera"',
    ],
)
def test_secrets_are_not_echoed(text):
    assert "hunter2" not in refusal(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = " + "[" * 100_000, "nested"),
        ("a = " + "{b = " * 100_000, "nested"),
        ("a" + ".a" * 100_000 + " = 1", "nested"),
        ("#" * (MAX_BYTES + 1), "limit"),
        ("a = " + "9" * 100_000, "not valid"),
        ("a = " + '"""\\' * 100_000, "not valid"),
    ],
    ids=range(6),
)
def test_limits(text, message):
    assert message in refusal(text)


def test_lines_follow_nested_lists_of_sections_and_skip_long_strings():
    text = '[[a]]\n[[a.b]]\n[[a]]\nc = """\n[x]\n"""\n[[a.b]]\n"d.e".f = 1'
    lines = key_lines(text)
    assert tomllib.loads(text)["a"][1]["b"][0]["d.e"]["f"] == 1
    assert (lines["a", 1, "c"], lines["a", 1, "b", 0, "d.e", "f"], ("x",) in lines) == (4, 8, False)


@given(st.integers(0, len(TEXT)), st.integers(0, 9), st.text("[]{}\"'\\#=.,\n\r\0 a1\u00e9", max_size=6))
def test_any_edit_gives_a_config_or_an_input_error(place, cut, typed):
    with suppress(InputError):
        assert parse_config(TEXT[:place] + typed + TEXT[place + cut :], FOLDER).version == 1


@pytest.mark.parametrize("name", ["desk", "blackjack"])
def test_the_examples_are_valid(name):
    assert load_config(ROOT / "config" / f"{name}.toml").scene.domain == name
