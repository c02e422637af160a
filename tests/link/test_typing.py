import pytest

from edge.config.edits import is_public, is_text
from edge.errors import InputError
from edge.link import words
from edge.link.echo import echo_of_command
from edge.link.line_editor import MAX_TYPED_BYTES, LineEditor, Signal


def typed(*chunks):
    echo = []
    editor = LineEditor(echo.append, lambda line: echo_of_command(line, is_public))
    return [line for chunk in chunks for line in editor.feed(chunk)], "".join(echo)


@pytest.mark.parametrize("end", [b"\r", b"\n", b"\r\n"])
@pytest.mark.parametrize("piece", [1, 100])
def test_any_line_end_ends_one_line(end, piece):
    data = b"status" + end + b"help" + end
    assert typed(*(data[at : at + piece] for at in range(0, len(data), piece))) == (
        [b"status", b"help"],
        "status\r\nhelp\r\n",
    )


def test_editing_keys():
    assert typed("staé".encode(), b"\x7f", b"x\x08tus\r") == ([b"status"], "staé\b \bx\b \btus\r\n")
    assert typed(b"junk\x15he\x1b", b"[Alp\r")[0] == [b"help"]
    assert typed(b"half\x03")[0] == [Signal.CANCELLED]


@pytest.mark.parametrize(
    "line",
    [
        b"set mqtt.password hunter2",
        b"set mqtt.password = one hunter2",
        b"set mqtt.password:hunter2",
        b"set mqtt.url=x mqtt.password=hunter2",
        b"set mqtt.pasword hunter2",
        b"set camera.fps=5 mqtt.pass='hunter2'",
        b"ste mqtt.pw hunter2",
        b"pw=hunter2",
        b'set mqtt {"pass": "hunter2"}',
        b"set mqtt.url mqtts://u:hunter2@broker",
        b"set mqtt.url=u:hunter2@broker",
        b"set camera.source rtsp://u:hunter2@cam/",
        b'set camera.source "rtsp://u:one@hunter2@cam/"',
        b"set camera.source rtsp://cam/user=u&pwd=hunter2",
    ],
)
def test_secrets_are_echoed_as_stars(line):
    lines, echo = typed(*(bytes([key]) for key in line + b"\r"))
    assert lines == [line]
    assert "*******" in echo
    assert "hun" not in echo


@pytest.mark.parametrize(
    "line",
    [
        "set camera.fps=15 device.id=table-07",
        "SET camera.source = /dev/v4l/by-path/pci-0000:00:14",
        "set mqtt.url mqtts://broker.example",
        'set scene.zones [{"role": "cup"}]',
        "unset mqtt.password mqtt.key",
        "stauts",
    ],
)
def test_what_is_public_is_echoed_as_typed(line):
    assert typed(*(bytes([key]) for key in line.encode()))[1] == line


def test_json_is_not_echoed_and_long_lines_are_refused():
    assert typed(b'{"command": "status"}\n') == ([b'{"command": "status"}'], "")
    assert typed(b"x" * (MAX_TYPED_BYTES + 1) + b"\nhelp\n")[0] == [Signal.TOO_LONG, b"help"]


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("set mqtt.password 0123", {"mqtt.password": "0123"}),
        ("set mqtt.password it's a \\secret", {"mqtt.password": "it's a \\secret"}),
        ('SET Device.ID = "7"', {"device.id": "7"}),
        ("set mqtt.home_assistant On", {"mqtt.home_assistant": True}),
        ("set camera.fps=15 camera.source=0", {"camera.fps": 15, "camera.source": "0"}),
        ("set scene.domain desk", {"scene.domain": "desk"}),
        ('set scene.zones [{"role": "cup"}]', {"scene.zones": [{"role": "cup"}]}),
        ("unset mqtt.ca serial", {"mqtt.ca": None, "serial": None}),
    ],
)
def test_set_as_people_type_it(line, values):
    assert words.parse(words.split(line), is_text) == {"command": "set", "values": values}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stauts", "Did you mean status"),
        ("restart now", "Too many words"),
        ("set", "set KEY VALUE"),
        ('get "', "quote"),
    ],
)
def test_mistakes_are_explained(line, message):
    with pytest.raises(InputError, match=message):
        words.parse(words.split(line), is_text)


def test_a_reply_cannot_steer_the_terminal():
    assert words.render({"id": 1, "ok": True, "zone": {"name": "\x1b[2J"}}) == ["zone:", "  name: \\x1b[2J"]
