from collections import deque
from itertools import islice

import numpy as np
import pytest

from edge.simulator.desk import GESTURES, Desk, busy_desk
from edge.simulator.render.canvas import Light
from edge.simulator.render.looks import skin_tone


def colour(frame, x, y):
    return frame.bgr()[int(y * frame.height), int(x * frame.width)].astype(int)


def test_drawing_only_what_moved_gives_the_same_picture_as_drawing_everything():
    def frames(relit):
        desk = busy_desk(1, 1, (320, 180))
        desk.stage.lights |= {t: Light() for t in np.arange(0, 7, 0.05) if relit}
        return islice(desk.frames(), 130)

    for patched, whole in zip(frames(relit=False), frames(relit=True), strict=True):
        assert np.abs(patched.y.astype(int) - whole.y).max() <= 3


@pytest.mark.parametrize("darkness", [0, 0.5, 1])
@pytest.mark.parametrize("size", [(160, 120), (854, 480)])
def test_there_is_skin_at_every_labelled_palm(size, darkness):
    desk = Desk(size=size, surface="mat", fps=5, skin=skin_tone(darkness))
    desk.rest((0.6, 0.4), 3)
    frames = list(desk.frames())
    palms = [(frames[sample["frame"]], palm) for sample in desk.truth()["hands"] for palm in sample["hands"]]
    assert len(palms) >= 2
    for frame, palm in palms:
        assert colour(frame, palm["x"], palm["y"]) == pytest.approx(skin_tone(darkness), rel=0.2, abs=8)
        assert (palm["x"], palm["y"]) == pytest.approx((0.6, 0.4), abs=0.01)


def test_a_thing_ends_where_it_was_put_down():
    desk = Desk(surface="white", fps=5)
    desk.move(desk.thing("ball", (0.3, 0.5), colour=(0, 0, 250)), (0.7, 0.3))
    first, *_, last = desk.frames()
    reds = [[colour(frame, *at)[0] < 40 for at in ((0.3, 0.5), (0.7, 0.3))] for frame in (first, last)]
    assert reds == [[True, False], [False, True]]
    (move,) = desk.truth()["moves"]
    assert 1 < move["pickup"] < move["putdown"] < last.t


def test_every_step_leaves_the_desk_as_it_was():
    desk = Desk(size=(320, 180), fps=3)
    book = desk.thing("book", (0.5, 0.5))
    for name in GESTURES:
        desk.gesture(name, book)
    desk.lean(3)
    desk.take_away(desk.bring("pen", (0.2, 0.3)), desk.person("left")[0])
    frames = desk.frames()
    assert np.abs(next(frames).y.astype(int) - deque(frames, 1)[0].y).max() < 16
    assert [gesture["name"] for gesture in desk.truth()["gestures"]] == list(GESTURES)
