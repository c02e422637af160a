import json

import numpy as np
import pytest

from edge.errors import InputError
from edge.extraction.sight import Hand
from edge.objects.actions.library import Library, parse_library
from edge.objects.actions.tracker import ActionTracker
from edge.objects.actions.training import Recording, Span, learn
from edge.objects.article import Pose
from native.trails import Trail

PALM = 30
U = np.linspace(0, 1, 200)


def through(*corners):
    return np.interp(U, np.linspace(0, 1, len(corners)), corners)


def wave(swings):
    return 1.3j * np.sin(np.pi * swings * U)


# In palm radii, with the arm pointing along x.
SHAPES = {
    "circle": 2 * np.exp(2j * np.pi * U) - 2,
    "zigzag": through(0, 4j, -3, -3 + 4j),
    "swipe": through(0, 5j),
    "wave": wave(5),
    "backwards": 2 * np.exp(-2j * np.pi * U) - 2,
    "hook": through(0, 4, 4 - 3j),
    "unswipe": through(0, -5j),
    "reach": through(0, 5),
}
KNOWN = ["circle", "zigzag", "swipe", "wave"]


class Actor:
    """Makes shapes one after another, each a little differently, resting between them."""

    def __init__(self, seed, facing=0.0, palm=PALM):
        self.rng, self.axis, self.palm = np.random.default_rng(seed), palm * np.exp(1j * facing), palm
        self.times, self.points, self.spans = [0.0, 1.0], [0j, 0j], []

    def do(self, name, shape=None, seconds=1.3, rest=0.8):
        shape = SHAPES[name] if shape is None else shape
        start, seconds = self.times[-1], seconds * self.rng.uniform(0.8, 1.25)
        shape = (shape + self.rng.normal(0, 0.07) * shape.conj()) * np.exp(complex(*self.rng.normal(0, 0.1, 2)))
        eased = np.interp(U * U * (3 - 2 * U), U, shape)
        self.points += [*(self.points[-1] + eased), self.points[-1] + eased[-1]]
        self.times += [*(start + seconds * U), start + seconds + rest]
        self.spans.append(Span(name, start, start + seconds))
        return self

    def does(self, names, **how):
        for name in names:
            self.do(name, **how)
        return self

    def frames(self, fps=30, jitter=0.06):
        times = np.arange(0, self.times[-1], 1 / fps)
        noise = self.rng.normal(0, jitter, (len(times), 2)) @ [1, 1j]
        for t, point in zip(times.tolist(), (np.interp(times, self.times, self.points) + noise).tolist(), strict=True):
            centre, entry = complex(point * self.axis), complex((point - 12) * self.axis)
            place = centre.real, centre.imag
            yield t, [Hand(7, place, place, self.palm, (entry.real, entry.imag), (0, 0))]


def recorded(actor, poses=None):
    recording = Recording()
    for t, hands in actor.frames():
        recording.add(t, hands, poses or {})
    return recording


def recognised(library, frames, poses=None):
    tracker = ActionTracker(library)
    return [match for t, hands in frames for match in tracker.step(t, hands, poses or {})] + tracker.finish()


def names(matches):
    return [match.name for match in matches]


@pytest.fixture(scope="module")
def library():
    actor = Actor(0).does(KNOWN * 4).do("wave", wave(4)).do("wave", -wave(6))
    return parse_library(learn(recorded(actor), actor.spans).dump())


@pytest.mark.parametrize(("fps", "facing", "palm"), [(10, 0, 30), (15, 2, 12), (25, -1.3, 120), (60, 3.1, 30)])
def test_any_frame_rate_seat_and_scale(library, fps, facing, palm):
    actor = Actor(fps, facing, palm).does(KNOWN * 3)
    matches = recognised(library, actor.frames(fps))
    assert names(matches) == KNOWN * 3
    for match, span in zip(matches, actor.spans, strict=True):
        assert (match.start, match.end) == pytest.approx((span.start, span.end), abs=0.4)
        assert (match.hand, match.article) == (7, None)


@pytest.mark.parametrize("seconds", [0.8, 2.2])
def test_faster_and_slower(library, seconds):
    assert names(recognised(library, Actor(1).does(KNOWN, seconds=seconds).frames())) == KNOWN


def test_a_wave_may_have_more_swings_or_fewer(library):
    actor = Actor(2).do("wave", wave(4)).do("wave", -wave(5)).do("wave", wave(7), seconds=1.8)
    assert names(recognised(library, actor.frames())) == ["wave"] * 3


def test_other_motion_is_rejected(library):
    actor = Actor(3).does(["backwards", "hook", "unswipe", "reach"] * 3)
    actor.do("small", SHAPES["circle"] / 4).do("half", SHAPES["circle"][np.arange(200) // 2])
    assert recognised(library, actor.frames()) == []


def test_wandering_is_rejected(library):
    actor = Actor(4)
    for _ in range(60):
        actor.do("wander", through(0, *np.cumsum(actor.rng.normal(0, 2, (4, 2)) @ [1, 1j])))
    assert len(recognised(library, actor.frames())) <= 2


def test_an_action_is_reported_soon_and_while_the_hand_stays(library):
    actor, tracker = Actor(5).do("circle", rest=3), ActionTracker(library)
    reported = [t for t, hands in actor.frames() if tracker.step(t, hands, {})]
    assert len(reported) == 1
    assert reported[0] - actor.spans[0].end < 0.8


def test_a_hand_that_leaves_ends_its_action_and_a_few_lost_frames_do_not(library):
    actor, tracker = Actor(6).do("circle", rest=2), ActionTracker(library)
    frames = [(t, [] if 1.5 < t < 1.62 or t > actor.spans[0].end else hands) for t, hands in actor.frames()]
    assert names(match for t, hands in frames for match in tracker.step(t, hands, {})) == ["circle"]


def test_an_action_with_a_pause_in_it_beats_its_own_first_half():
    def perform(actor):
        for _ in range(3):
            start = actor.do("swipe", rest=1.5).do("swipe", rest=0.5).spans.pop().start
            actor.spans.append(Span("return", start, actor.do("unswipe", rest=1.5).spans.pop().end))
        return actor

    teacher = perform(Actor(7))
    assert (
        names(recognised(learn(recorded(teacher), teacher.spans), perform(Actor(8)).frames()))
        == ["swipe", "return"] * 3
    )


def test_an_action_on_an_article_follows_the_article():
    teacher = Actor(9).does(["circle"] * 3)
    library = learn(recorded(teacher, {7: Pose("mug", (-60, 0), 0, 100)}), teacher.spans)

    def seen(pose):
        return [match.article for match in recognised(library, Actor(10, np.pi / 2).do("circle").frames(), {7: pose})]

    assert seen(Pose("cup", (0, -60), np.pi / 2, 100)) == ["cup"]
    assert seen(Pose("turned", (0, -60), -np.pi / 2, 100)) == []
    assert seen(Pose("aside", (150, -60), np.pi / 2, 100)) == []
    assert seen(None) == []


def test_rough_spans_give_the_same_action():
    actor = Actor(11).does(["zigzag"] * 3)
    recording = recorded(actor)
    rough = [span._replace(start=span.start + 0.2, end=span.end + 0.6) for span in actor.spans]
    assert learn(recording, rough) == learn(recording, actor.spans)


def test_spans_with_nothing_to_learn_are_refused():
    recording = recorded(Actor(12).do("endless", 2 * np.exp(30j * np.pi * U) - 2, seconds=14))
    with pytest.raises(InputError, match=r"idle at 0-0.8 s: no hand moves"):
        learn(recording, [Span("idle", 0, 0.8)])
    with pytest.raises(InputError, match="must rest just before and after"):
        learn(recording, [Span("circle", 5, 6)])


def test_a_hand_that_never_rests_takes_bounded_memory():
    hands = [Hand(1, (100 * np.cos(i / 3), 100 * np.sin(i / 3)), (0, 0), PALM, (0, 0), (0, 0)) for i in range(3000)]
    trail = Trail(0, hands[0])
    assert not [stroke for i, hand in enumerate(hands) for stroke in trail.step(i / 30, hand, None)]
    assert len(trail.finish()[0].samples) < 310


def test_an_empty_library_finds_nothing():
    assert recognised(parse_library(Library().dump()), Actor(0).do("circle").frames()) == []


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["version"], 2, "newer format"),
        (["actions", 0, "name"], "WAVE", "same name"),
        (["actions", 0, "name"], "=1+1\n", "name: should be 1 to 64"),
        (["actions", 0, "threshold"], float("nan"), "threshold"),
        (["actions", 0, "threshold"], "1", "threshold"),
        (["actions", 0, "seconds"], [2, 1], "least value"),
        (["actions", 0, "treshold"], 1, "Did you mean threshold"),
        (["actions", 0, "model", "start"], [1, 1, 0, 0, 0, 0], "add up to 1"),
        (["actions", 0, "model", "means", 2], [0, 0], r"means\[2\]"),
        (["actions", 0, "model", "variances", 0, 0], 0, "variances"),
    ],
)
def test_the_reader_is_strict(library, path, value, message):
    part = document = json.loads(library.dump())
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with pytest.raises(InputError, match=message):
        parse_library(json.dumps(document).encode())


@pytest.mark.parametrize("data", [b"", b"{}", b"[" * 100_000, b"\xff\xfe", b" " * 2_000_000], ids=range(5))
def test_what_is_not_an_action_file_is_refused(data):
    with pytest.raises(InputError):
        parse_library(data)
