"""`catwalk train` and `replay` on whole bodies."""

import json
import shutil

import numpy as np
import pytest

from benchmarks._shapes.bodies import CONFIG, paint, replayed
from tests.cli.running import catwalk, events
from tests.models.test_covariance import swinging


def person(action, phase, scale=1):
    """Waves on the spot, or crosses the picture."""
    masks = swinging(40, 1.0 if action == "wave" else 0.3, scale, phase, lean=-0.5 if action == "wave" else 1.2)
    masks = np.pad(masks, ((0, 0), (20 * scale, 20 * scale), (0, 99 * scale)))
    return np.array([np.roll(mask, scale * (2 * t if action == "walk" else t % 2), 1) for t, mask in enumerate(masks)])


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bodies")
    (folder / "c.toml").write_text(CONFIG)
    spans = paint(folder / "lesson.mp4", [(name, person(name, k)) for k in range(3) for name in ("wave", "walk")])
    result = catwalk("train", folder / "lesson.mp4", *spans, "--config", folder / "c.toml")
    assert result.stderr.count("(a shape of bodies). Here it is found in 3 of 3 spans") == 2
    return folder


@pytest.fixture
def site(taught, tmp_path):
    return shutil.copytree(taught, tmp_path / "site")


def stored(site):
    return site / "state" / "models" / "shapes.json"


def test_a_larger_person_going_the_other_way_is_recognised(site):
    paint(site / "other.mp4", [(name, person(name, 0.5, 3)[:, :, ::-1]) for name in ("walk", "wave")])
    found = events(catwalk("replay", site / "other.mp4", "--config", site / "c.toml").stdout)
    actions = [event for event in found if event["type"] == "action"]
    assert [(event["name"], event["hand"]) for event in actions] == [("walk", None), ("wave", None)]
    assert [event["start"] for event in actions] == pytest.approx([0.4, 2.4], abs=0.4)


def test_teaching_one_name_at_a_time_from_one_clip_keeps_both(site):
    stored(site).unlink()
    for name, first in (("wave", 0.4), ("walk", 2.4)):
        spans = [f"{name}={first + 4 * k}-{first + 4 * k + 1.6}" for k in range(3)]
        catwalk("train", site / "lesson.mp4", *spans, "--config", site / "c.toml")
    found = events(catwalk("replay", site / "lesson.mp4", "--config", site / "c.toml").stdout)
    assert [event["name"] for event in found if event["type"] == "action"] == ["wave", "walk"] * 3


def test_forgetting_keeps_the_others(site):
    assert catwalk("train", "--forget", "Wave", "--config", site / "c.toml").exit_code == 0
    assert {example["name"] for example in json.loads(stored(site).read_text())["examples"]} - {""} == {"walk"}


@pytest.mark.parametrize(
    ("config", "span", "message"),
    [(CONFIG, "nod=0-0.3", "no bodies are in view"), (CONFIG.replace("bodies", "off"), "nod=1-2", "needs a config")],
)
def test_a_mistake_changes_nothing(site, config, span, message):
    before = stored(site).read_bytes()
    (site / "c.toml").write_text(config)
    result = catwalk("train", site / "lesson.mp4", span, "--shape", "--config", site / "c.toml")
    assert (result.exit_code, stored(site).read_bytes()) == (2, before)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 2}', "newer format"),
        (
            '{"version": 1, "examples": [{"name": "a", "subjects": "arms", "seconds": 1, "segments": [[1]]}]}',
            "segments",
        ),
    ],
)
def test_a_bad_file_is_refused(site, text, message):
    stored(site).write_text(text)
    assert message in catwalk("replay", site / "lesson.mp4", "--config", site / "c.toml").stderr


def test_real_video_of_strangers(data):
    masks = np.load(data / "weizmann" / "masks.npz")
    lessons = [(name, masks[f"{who}_{name}"][:45]) for who in ("daria", "moshe") for name in ("jack", "walk", "run")]
    videos = [data / "weizmann" / name for name in ("eli_jack.avi", "lyova_walk.avi")]
    assert replayed(lessons, videos) == [["jack"], ["walk"]]
