from pathlib import Path

import pytest

from edge.domains.desk.classes import shipped_classes
from edge.domains.desk.deeds import Deed, Spot, Touch
from edge.domains.desk.follower import SWAP_S, Follower
from edge.domains.desk.plan import read_plan
from edge.domains.desk.plan_learning import learn_plan
from edge.errors import InputError

ROWS = {"a": 0.1, "b": 0.3, "c": 0.5, "d": 0.7, "x": 0.9}


def deeds(script):
    """`a` moves a along its row, `x>a` puts x where a belongs, `a-` only lifts it, and `!` presses the button."""
    done = []
    for word in script.split():
        source, target = Spot((0.1, ROWS.get(word[0], 0))), Spot((0.8, ROWS.get(word[-1], 0)))
        if word == "!":
            done.append(Deed("press", 3.0 * len(done), "button", Spot((0.5, 0.5)), kind="button", declared=True))
            continue
        done.append(Deed("pickup", 3.0 * len(done), word[0], source))
        if word[-1] != "-":
            done.append(Deed("move", 3.0 * len(done), word[0], target, source))
    return done


def learned(*scripts):
    return read_plan(learn_plan(list(map(deeds, scripts)), "test").dump())


def rules(plan, script):
    follower = Follower(plan, shipped_classes())
    events = [event for deed in deeds(script) for event in follower.see(deed.at, deed)] + follower.finish(99)
    return [event.rule for event in events if event.type == "alert"]


@pytest.mark.parametrize(
    ("script", "raised"),
    [
        ("! a b c !", []),
        ("! b a c !", []),
        ("! ! a b c ! !", []),
        ("! a b c ! x ! b a c !", []),
        ("! a b- c !", []),
        ("! a c !", ["step_skipped"]),
        ("a b c !", ["step_skipped"]),
        ("! a b c", ["step_skipped"]),
        ("! a c b !", ["step_out_of_order"]),
        ("! a b ! c", ["step_out_of_order"]),
        ("! a b ! ! c", ["step_out_of_order"]),
        ("a ! b c !", ["step_out_of_order"]),
        ("! c b a !", ["step_out_of_order"]),
        ("! c a !", ["step_skipped"]),
        ("! a c ! b", ["step_skipped"]),
        ("! a b ! a b c !", ["step_skipped", "step_skipped"]),
        ("! a x b c !", ["step_extra"]),
        ("! a b x- c !", ["step_extra"]),
        ("! a x>b c !", ["wrong_object"]),
    ],
)
def test_departures_from_two_demonstrations(script, raised):
    assert rules(learned("! a b c !", "! b a c !"), script) == raised


@pytest.mark.parametrize(
    ("script", "touched", "raised"),
    [
        ("a b c !", [("button", -2)], []),
        ("! a b c", [("button", 0), ("button", 25)], []),
        ("! a b c", [("button", 0)], ["step_skipped"]),
        ("a b c !", [("lamp", -2)], ["step_skipped"]),
        ("a b c !", [("button", -500)], ["step_skipped"]),
    ],
)
def test_an_unexplained_contact_stands_for_a_press_that_was_missed(script, touched, raised):
    follower = Follower(learned("! a b c !"), shipped_classes())
    for name, at in touched:
        follower.feel(Touch(Deed("touch", at, name, Spot((0.5, 0.5)), kind=name, declared=True), at + 2))
    events = [event for deed in deeds(script) for event in follower.see(deed.at, deed)]
    events += follower.step(30, anyone=True) + follower.finish(99)
    assert [event.rule for event in events if event.type == "alert"] == raised


def test_one_demonstration_fixes_the_order():
    assert rules(learned("a b c"), "b a c") == ["step_out_of_order"]


def test_a_skipped_step_shows_at_once_and_is_reported_once_when_it_does_not_come_next():
    follower = Follower(learned("a b c"), shipped_classes())
    (progress,) = follower.see(0, deeds("b")[1])
    assert [step.state for step in progress.steps] == ["skipped", "done", "next"]
    assert follower.step(SWAP_S - 1, anyone=True) == []
    assert [alert.rule for alert in follower.step(SWAP_S, anyone=True)] == ["step_skipped"]
    (progress,) = follower.see(20, deeds("a")[1])
    assert [step.state for step in progress.steps] == ["done", "done", "next"]


@pytest.mark.parametrize("script", ["! a b", "! a d b", "! a b !", "! a d b !"])
def test_a_step_that_only_some_demonstrations_have_is_optional(script):
    assert rules(learned("! a b !", "! a d b"), script) == []


def test_a_thing_of_another_colour_from_the_right_place_is_the_wrong_object():
    plan = learn_plan([[deed._replace(colour="red") for deed in deeds("a")]], "test")
    for colour, raised in (("orange", []), (None, []), ("blue", ["wrong_object"])):
        events = Follower(plan, shipped_classes()).see(0, deeds("a")[1]._replace(colour=colour))
        assert [event.rule for event in events if event.type == "alert"] == raised


def test_the_next_steps_are_published_and_a_run_that_is_left_times_out():
    follower = Follower(learned("! a b c", "! b a c"), shipped_classes())
    (progress,) = follower.see(0, deeds("!")[0])
    assert [step.state for step in progress.steps] == ["done", "next", "next", "waiting"]
    assert follower.step(100, anyone=True) == follower.step(120, anyone=False) == []
    alert, progress = follower.step(140, anyone=False)
    assert (alert.rule, progress.state) == ("step_skipped", "abandoned")


def test_nobody_is_accused_of_skipping_what_could_not_be_seen():
    follower = Follower(learned("a b c d"), shipped_classes())
    follower.see(0, deeds("a")[1])
    follower.suspend(1)
    assert [event.type for event in follower.see(9, deeds("c")[1])] == ["plan"]
    assert follower.finish(20)[0].rule == "step_skipped"


def test_the_example_reads_as_english_and_needs_its_zones():
    plan = read_plan((Path(__file__).parents[3] / "config/plans/load-a-cd.toml").read_bytes())
    assert plan.english().splitlines()[1:3] == ["1. Press the eject-button.", "2. Put the CD on the tray."]
    assert plan.fault({"eject-button", "tray"}, (), {"press"}) is None
    assert "tray, which is not a zone" in plan.fault({"eject-button"}, (), {"press"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "steps: is missing"),
        ('[[steps]]\ndo = "move"\nafter = [2]', "no step above it"),
        ('[[steps]]\ndo = "pickup"\nto = "tray"', "takes from, not to"),
        ('[[steps]]\ndo = "mvoe"\nto = "tray"', r"do is mvoe \(did you mean move\?\)"),
        ('[[steps]]\ndo = "stir"\nto = "tray"', "do is stir. Any other action takes at"),
        ('[[steps]]\ndo = "move"\nfrom = [3, 0.5]', "from: should be a zone"),
        ('[[steps]]\ndo = "move"\nform = "tray"', "Did you mean from"),
        ('[[steps]]\ndo = "move"\nid = 1\n' * 2, "two steps"),
        ('[[steps]]\ndo = "move"\nafter = []\n' * 9, "any order"),
        ('[[steps]]\ndo = "move"\n' * 101, "at most 100"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_plan(text.encode())


@pytest.mark.parametrize(
    ("step", "meant"),
    [('do = "mvoe"', "move"), ('do = "move"\nto = "trya"', "tray"), ('do = "move"\nobject = "cpu"', "cup")],
)
def test_a_misspelt_name_gets_the_likely_one(step, meant):
    assert f"did you mean {meant}?" in read_plan(f"[[steps]]\n{step}".encode()).fault({"tray"}, {"cup"}, {"press"})


@pytest.mark.parametrize("end", [b"\r", b"\r\n"])
def test_any_line_end_will_do(end):
    plan = learned("! a b")
    assert read_plan(plan.dump().replace(b"\n", end)).dump() == plan.dump()
