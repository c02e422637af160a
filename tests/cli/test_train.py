"""`catwalk train`, from pixels to events."""

import json

import pytest

from edge.cli.spans import read_spans
from edge.domains.desk.activities.spans import Labelled
from edge.errors import InputError
from edge.objects.actions.library import parse_library
from edge.simulator.desk import Desk
from edge.simulator.render.looks import skin_tone
from edge.simulator.saving import save_film
from tests.cli.running import catwalk, events

NAMES = ["stir", "wipe", "write"]


def film(folder, seed, script, side, fps):
    desk = Desk(seed, size=(480, 270), surface="white", fps=fps)
    arm = desk.person(side, skin=skin_tone(seed / 3), sleeve="short")[0]
    book = desk.thing("book", (0.45 + seed / 20, 0.5), colour=(200, 150, 90))
    for name in script:
        desk.gesture(name, book, arm)
    desk.touch(book, arm=arm)
    desk.pass_over(book, arm)
    return save_film(folder, desk.frames(), desk.truth()), desk.truth()["gestures"]


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    clip, gestures = film(tmp_path_factory.mktemp("lesson"), 1, NAMES * 3, "bottom", 20)
    rows = "".join(f"{each['name']},{each['start']:.1f},{each['end']:.1f}\n" for each in gestures)
    clip.with_name("spans.csv").write_text("name,start,end\n" + rows)
    return clip, gestures


def stored(folder):
    return [action.name for action in parse_library((folder / "models" / "actions.json").read_bytes()).actions]


def test_what_is_trained_is_found_in_another_persons_clip(lesson, tmp_path):
    config = tmp_path / "desk.toml"
    config.write_text('[device]\nstate_dir = "kept"\n')
    result = catwalk("train", lesson[0], lesson[0].with_name("spans.csv"), "--config", config)
    assert (result.exit_code, result.stdout, result.stderr.count("found in 3 of 3 spans")) == (0, "", 3)
    assert stored(tmp_path / "kept") == NAMES

    clip, gestures = film(tmp_path, 2, ["write", "scroll", "stir", "wipe"], "top", 15)
    found = [
        event for event in events(catwalk("replay", clip, "--config", config).stdout) if event.get("name") in NAMES
    ]
    known = [each for each in gestures if each["name"] in NAMES]
    assert [event["name"] for event in found] == [each["name"] for each in known]
    for event, each in zip(found, known, strict=True):
        assert (event["start"], event["end"]) == pytest.approx((each["start"], each["end"]), abs=0.7)


def test_an_action_on_a_declared_article_names_it(lesson, tmp_path):
    config = tmp_path / "desk.toml"
    config.write_text('[[scene.zones]]\nrole = "book"\npolygon = [[0.3, 0.3], [0.7, 0.3], [0.7, 0.7], [0.3, 0.7]]\n')
    spans = [f"stir={each['start']}-{each['end']}" for each in lesson[1] if each["name"] == "stir"]
    assert "stir (on an article)" in catwalk("train", lesson[0], *spans, "--config", config).stderr
    found = events(catwalk("replay", lesson[0], "--config", config).stdout)
    assert [event["object"] for event in found if event.get("name") == "stir"] == ["book"] * 3


def test_without_a_config_replay_finds_them_and_each_training_keeps_the_others(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clip, (stir, wipe, *_) = lesson
    assert "Learned stir" in catwalk("train", clip, f"stir={stir['start']}-{stir['end']}").stderr
    assert "Also found at" in catwalk("train", clip, f"{wipe['start']}-{wipe['end']}", "--name", "wipe").stderr
    assert {"stir", "wipe"} <= {event.get("name") for event in events(catwalk("replay", clip).stdout)}
    assert catwalk("train", "--forget", "Stir").exit_code == 0
    assert stored(tmp_path / "state") == ["wipe"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["CLIP"], "Give a clip and its spans"),
        (["CLIP", "wave=0.1-0.6"], "wave at 0.1-0.6 s: no hand moves"),
        (["CLIP", "wave=1:05:00-1:06:00"], "is only"),
        (["--forget", "wave"], "no action called wave"),
    ],
)
def test_nothing_is_saved_after_a_mistake(lesson, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = catwalk("train", *(lesson[0] if each == "CLIP" else each for each in arguments))
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in result.stderr


def test_a_newer_file_is_not_overwritten(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "state" / "models" / "actions.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"version": 2}')
    assert "newer format" in catwalk("train", lesson[0], "wave=2-4").stderr
    assert json.loads(path.read_text()) == {"version": 2}


@pytest.mark.parametrize(
    "text",
    [
        "name,start,end\nwave,1.5,3\nwave,62,64.25\n",
        "\ufeffAction;Start (s);End (s)\r\nwave;1,5;3\r\n;;\r\nWave;62;64,25\r\n",
        "My clip\n\nend_time\tnotes\tlabel\tstart_time\n3\tgood, slow\twave\t1.5\n1:04.25\t\twave\t1:02",
        'sep=,\nstart,end\n"1,5",3s\n00:01:02,00:01:04.25\n',
        "1.5\t3\twave\n62\t64.25\twave\n",
        "name,start,end\nwave,1.5,3\nwave,62,64.25\nTotal,63.5,67.25\nAverage,31.8,33.6\n",
        "name,start,end,length\nwave,1.5,3,1.5\nSubtotal,1.5,3,1.5\nwave,62,64.25,2.25\nTOTAL:,,,3.75\n",
        "notes,name,start,end\n,wave,1.5,3\n,wave,62,64.25\nGrand total,,63.5,67.25\n",
        "# by eye\n1.5 3\n62  64.25\n",
    ],
)
def test_spans_as_people_save_them(tmp_path, text):
    (tmp_path / "spans.csv").write_bytes(text.encode())
    assert read_spans([str(tmp_path / "spans.csv")], "wave") == [Labelled("wave", 1.5, 3), Labelled("wave", 62, 64.25)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a row of headings"),
        ("name,start,end\n", "has no spans"),
        ("name,start_frame,end_frame\nwave,30,60", "needs a row of headings"),
        ("name,start,duration\nwave,1,2", "needs a row of headings"),
        ("name,start,end\nwave,1,2\nTotal,7,9", "line 3: is 'Total' an action, or a summary"),
        ("wave,1,5,3,2", "needs a row of headings"),
        ("name,start,end\nwave,1,5,3,2", "line 2: .* more cells"),
        ("name,start,end\nwave,1,2\nwave,soon,4", "line 3: 'soon' is not a time"),
        ("name,start,end\nwave,3,2", "line 2: the span must end after"),
        ("start,end\n1,2", "no action name"),
        ("name,start,end\n=cmd(),1,2", "the name should be"),
        ("wave,1,2\n" * 2001, "limit is 2000"),
    ],
    ids=lambda value: value[:30],
)
def test_unclear_spans_are_refused(tmp_path, text, message):
    (tmp_path / "spans.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_spans([str(tmp_path / "spans.csv")], None)


def test_an_action_may_be_called_total(tmp_path):
    (tmp_path / "spans.csv").write_text("name,start,end\nscan,1,2\ntotal,3,4\ntotal,8,9\nTotal,12,15")
    assert [span.start for span in read_spans([str(tmp_path / "spans.csv")], None)] == [1, 3, 8]
