"""Contacts, pickups and putdowns, from pixels."""

from math import dist

import pytest

from edge.appliance import Appliance
from edge.domains.settings import SceneSettings
from edge.scene.zones import Zone
from edge.simulator.chip_art import ChipSet
from edge.simulator.desk import Desk
from edge.simulator.render.canvas import Light
from edge.simulator.render.sprite import Sprite

BOOK = Zone(role="book", polygon=[(0.42, 0.25), (0.58, 0.25), (0.58, 0.65), (0.42, 0.65)])


def events_of(desk, *zones, **settings):
    return [
        event
        for _, events in Appliance(SceneSettings(zones=zones, **settings)).watch(desk.frames())
        for event in events
    ]


def of_type(events, kind):
    return [event for event in events if event.type == kind]


@pytest.mark.parametrize("surface", ["pine", "mat", "white"])
def test_a_thing_keeps_its_name_from_when_it_is_brought_until_it_is_taken(surface):
    desk = Desk(1, surface=surface)
    phone = desk.bring("phone", (0.7, 0.5))
    desk.move(phone, (0.35, 0.4))
    desk.take_away(phone)
    actions = of_type(events_of(desk), "action")
    truth = [
        (name, move[name], move[place])
        for move in desk.truth()["moves"]
        for name, place in (("pickup", "from"), ("putdown", "to"))
        if name in move
    ]
    assert [action.name for action in actions] == [name for name, _, _ in truth]
    assert len({action.object for action in actions}) == 1
    for action, (_, t, place) in zip(actions, truth, strict=True):
        assert action.start - 0.2 <= t <= action.end + 0.2
        assert dist((action.x, action.y), place) < 0.05


def test_a_move_tells_what_it_came_from_and_went_into():
    desk = Desk(1)
    block = desk.thing("block", (0.2, 0.45))
    desk.move(block, (0.8, 0.45))
    desk.move(block, (0.5, 0.3))
    zones = [
        Zone(role=role, polygon=[(x, 0.2), (x + 0.25, 0.2), (x + 0.25, 0.7), (x, 0.7)])
        for role, x in (("bin", 0.08), ("fixture", 0.68))
    ]
    actions = of_type(events_of(desk, *zones), "action")
    assert [action.container for action in actions] == ["bin", "fixture", "fixture", None]
    assert {action.object for action in actions} == {"object-1"}


def test_a_hand_in_the_first_frame_leaves_no_thing_behind():
    desk = Desk(7)
    desk.clock = 0
    desk.rest((0.5, 0.45), 1.5)
    desk.wait(2)
    assert not of_type(events_of(desk), "action")


def test_touching_a_declared_article_is_a_contact_and_passing_above_it_is_not():
    desk = Desk(2)
    book = desk.thing("book", (0.5, 0.45))
    desk.pass_over(book)
    desk.touch(book, 1.5)
    desk.rest((0.48, 0.08), 1.5)  # the forearm lies across it
    events, (touch,) = events_of(desk, BOOK), desk.truth()["contacts"]
    (contact,) = of_type(events, "contact")
    assert contact.object == "book"
    assert (contact.start, contact.end) == pytest.approx((touch["start"], touch["end"]), abs=0.45)
    assert not of_type(events, "action")


def test_a_found_article_is_remembered_under_a_hand_and_through_a_change_of_light():
    desk = Desk(3, surface="gray")
    block = desk.bring("block", (0.5, 0.4))
    desk.rest((0.5, 0.4), 6)
    desk.relight(Light((0.7, 0.75, 0.8)))
    desk.touch(block, 1)
    events = events_of(desk)
    (putdown,) = of_type(events, "action")
    assert of_type(events, "contact")[-1].object == putdown.object
    assert of_type(events, "contact")[-1].start == pytest.approx(desk.truth()["contacts"][0]["start"], abs=0.45)


def test_each_hand_belongs_to_the_person_whose_side_its_arm_comes_from():
    desk = Desk(4, size=(640, 480))
    book = desk.thing("book", (0.5, 0.45))
    opposite, _ = desk.person("top")
    for arm in (desk.right, opposite, desk.left):
        desk.touch(book, 0.7, arm)
    mine, theirs, mine_again = of_type(events_of(desk, BOOK), "contact")
    assert mine.person == mine_again.person != theirs.person
    assert mine.hand != mine_again.hand


def test_a_contact_that_is_under_way_when_the_source_ends_is_reported():
    desk = Desk(5)
    desk.touch(desk.thing("book", (0.5, 0.45)), 3)
    frames = (frame for frame in desk.frames() if frame.t < 3)
    *_, (_, closing) = Appliance(SceneSettings(zones=[BOOK])).watch(frames)
    assert [event.object for event in closing] == ["book"]


def test_chips_are_followed_at_a_desk_only_on_request():
    desk = Desk(6, size=(960, 540), surface="mat")
    chip = desk.bring("ball", (0.5, 0.4))
    face = Sprite.of(ChipSet(1).face("red", 64), 64 / 39)
    chip.put_down(chip.last.t + 0.01, chip.last.at, sprite=face)
    desk.wait(5)
    (placed,) = of_type(events_of(desk, guesses=["chips"]), "chips")
    assert not of_type(events_of(desk), "chips")
    assert (placed.change, placed.color) == ("placed", "red")
