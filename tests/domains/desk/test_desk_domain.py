"""The domain, from pixels."""

from math import dist

import pytest

from edge.appliance import Appliance
from edge.camera.source import open_source
from edge.domains.desk.attention import ALL
from edge.domains.desk.domain import shipped_actions
from edge.domains.desk.guesses import GUESSES
from edge.domains.desk.memory import FILE
from edge.domains.settings import SceneSettings
from edge.geometry import Box
from edge.knowledge import Knowledge
from edge.objects.actions.library import Library
from edge.simulator.desk_scripts import Bench, any_desk, zone

GRAY = 3
GUESSING = SceneSettings(guesses=list(GUESSES))


def watch(desk, kind, appliance=None):
    appliance = appliance or Appliance(GUESSING)
    return [event for _, events in appliance.watch(desk.frames()) for event in events if event.type == kind]


@pytest.fixture(scope="module")
def lesson():
    desk, appliance = any_desk(GRAY), Appliance(GUESSING)
    notebook = desk.bring("notebook", (0.5, 0.45))
    for action in ("flip_forward", "write", "erase"):
        desk.gesture(action, notebook)
    return desk, watch(desk, "object", appliance), appliance


def test_belief_grows_with_each_piece_of_evidence(lesson):
    _, told, _ = lesson
    assert [event.evidence for event in told] == ["image", "flip_forward", "write", "erase"]
    assert (told[0].kind, told[-1].kind) == (None, "notebook")


def everything(desk, **files):
    knowledge = Knowledge().updated({f"{name}.toml": text.encode() for name, text in files.items()})
    return [event for _, events in Appliance(SceneSettings(), knowledge).watch(desk.frames()) for event in events]


def test_by_default_nothing_is_guessed(lesson):
    events = everything(lesson[0])
    assert {event.type for event in events} <= {"contact", "action", "object", "summary"}
    assert [event.name for event in events if event.type == "action"] == ["putdown"]
    assert [(event.kind, event.beliefs) for event in events if event.type == "object"] == [(None, {})]


def test_a_sites_own_classes_and_the_actions_in_its_plan_need_no_setting(lesson):
    own = '[classes.notebook]\nparent = "document"\nactions = ["write", "erase"]'
    events = everything(lesson[0], classes=own, plan='[[steps]]\ndo = "write"')
    assert [event.name for event in events if event.type == "action"] == ["putdown", "write"]
    assert [event.state for event in events if event.type == "plan"][-1] == "done"
    assert {kind for event in events if event.type == "object" for kind in event.beliefs} == {"notebook"}


def test_a_press_that_is_held_too_long_to_be_recognised_is_not_called_skipped():
    bench = Bench(desk := any_desk(GRAY), 1)
    desk.touch(desk.stage.props[-1], 2.5)
    bench.run(Bench.ORDERS[0][1:])
    appliance = Appliance(SceneSettings(zones=list(Bench.ZONES)), Knowledge({"plan.toml": Bench.plan()}))
    events = [event for _, events in appliance.watch(desk.frames()) for event in events]
    assert sum(event.type == "action" and event.name == "press" for event in events) == 1
    assert [event.state for event in events if event.type == "plan"][-1] == "done"
    assert not [event for event in events if event.type == "alert"]


def test_attention_runs_fewer_models_for_the_same_result(lesson):
    desk, told, attentive = lesson
    heedless = Appliance(GUESSING)
    heedless.analysis.domain.watcher.policy = ALL
    assert watch(desk, "object", heedless)[-1].beliefs == told[-1].beliefs
    assert 0 < attentive.analysis.domain.watcher.evaluations < heedless.analysis.domain.watcher.evaluations


@pytest.mark.parametrize("still_there", [True, False])
def test_a_name_survives_a_restart_if_the_object_does(lesson, still_there):
    desk, knowledge = any_desk(GRAY), Knowledge().updated({FILE: lesson[2].analysis.learned()[FILE]})
    if still_there:
        desk.thing("notebook", (0.5, 0.45))
    desk.bring("block", (0.8, 0.6))
    old, new = watch(desk, "object", Appliance(GUESSING, knowledge))
    assert (old.object, old.kind, old.present) == ("object-1", "notebook", still_there)
    assert new.object == "object-2"


def test_a_playing_card_is_called_a_card_and_never_guessed_at(data):
    appliance = Appliance(GUESSING)
    with open_source(data / "clips" / "baccarat-1.mp4") as footage:
        told = [event for _, events in appliance.watch(footage) for event in events if event.type == "object"]
    assert len({event.object for event in told}) >= 3
    assert all((event.kind, event.beliefs) == ("card", {"card": 1}) for event in told)
    assert not appliance.analysis.domain.memory().objects


def test_repeated_action_in_an_undeclared_place_makes_a_zone_and_names_it():
    desk = any_desk(GRAY)
    dish = desk.thing("bowl", (0.5, 0.4))
    for action in ("stir", "cut", "feed", "cut", "stir"):
        desk.gesture(action, dish)
    told = watch(desk, "object")
    assert {(event.object, event.origin) for event in told} == {("object-1", "activity")}
    assert told[-1].kind == "table"
    assert Box(*told[-1].box).contains((0.5, 0.4))


def test_only_a_brief_touch_that_moves_nothing_is_a_press():
    desk, tray = any_desk(GRAY), zone("tray", (0.5, 0.4), (0.12, 0.2))
    button = desk.thing("block", (0.5, 0.4))
    desk.touch(button, 2)
    desk.pass_over(button)
    desk.touch(button, 0.3)
    desk.move(button, (0.2, 0.4))
    press, *others = watch(desk, "action", Appliance(SceneSettings(zones=[tray])))
    assert [action.name for action in (press, *others)] == ["press", "pickup", "putdown"]
    assert press.start == pytest.approx(desk.truth()["contacts"][1]["start"], abs=0.4)
    assert dist((press.x, press.y), (0.5, 0.4)) < 0.01


def test_a_plan_that_names_a_missing_zone_is_not_followed_and_says_so():
    (told,) = watch(any_desk(GRAY), "plan", Appliance(GUESSING, Knowledge({"plan.toml": Bench.plan()})))
    assert (told.state, "button" in told.why) == ("unusable", True)


def test_a_taught_action_silences_the_shipped_one_that_it_resembles(lesson):
    mine = [
        action.model_copy(update={"name": "sign"}) for action in shipped_actions().actions if action.name == "write"
    ]
    appliance = Appliance(GUESSING, Knowledge({"actions.json": Library(actions=tuple(mine))}))
    names = [action.name for action in watch(lesson[0], "action", appliance)]
    assert names == ["putdown", "flip_forward", "sign", "erase"]
