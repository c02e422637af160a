"""Draws what the appliance sees over its frames."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from edge.appliance import Appliance
from edge.camera.frame import Frame
from edge.camera.layouts import Layout
from edge.drawing import Canvas, Colour
from edge.events import Alert, Event
from edge.geometry import Array, Box
from edge.objects.article import State
from edge.scene.scene import Scene
from edge.text import printable

SHOWN_EVENTS, SHOWN_S = 6, 4.0
WHITE, GREY, RED, GREEN, BLUE = (255, 255, 255), (190, 190, 190), (70, 70, 255), (90, 230, 90), (255, 200, 90)
ARTICLE_COLOURS = {State.INACTIVE: BLUE, State.TENTATIVE: (0, 220, 255), State.ACTIVE: GREEN}
PERSON_COLOURS = ((0, 230, 255), (255, 130, 255), (255, 255, 0), (60, 150, 255), (140, 255, 170), (255, 170, 150))


class Annotator:
    def __init__(self, appliance: Appliance) -> None:
        self._appliance = appliance
        self._recent: deque[Event] = deque(maxlen=SHOWN_EVENTS)
        self._alert: Alert | None = None

    def draw(self, frame: Frame, events: Sequence[Event]) -> Frame:
        """Call it straight after the appliance's step, with that step's events."""
        canvas = Canvas(frame.bgr())
        for zone in self._appliance.settings.zones:
            corners = zone.pixels(frame.width, frame.height)
            canvas.outline(corners, GREY)
            canvas.label(
                zone.label, 0.7 * corners[corners[:, 1].argmin()] + 0.3 * corners.mean(axis=0), GREY, small=True
            )
        if self._appliance.health.state == "ok":
            _draw_things(canvas, self._appliance.analysis.scene)
            _draw_hands(canvas, self._appliance.analysis.scene)
        canvas.caption(self._lines(frame, events))
        width, height = frame.width & ~1, frame.height & ~1
        as_encoded = np.asarray(cv2.cvtColor(canvas.picture[:height, :width], cv2.COLOR_BGR2YUV_I420), np.uint8)
        return Layout("YU12", width, height, width, False, "bt601").frame(as_encoded.ravel(), frame.t, frame.index)

    def _lines(self, frame: Frame, events: Sequence[Event]) -> list[tuple[str, Colour]]:
        """An alert has a line of its own, so that routine events cannot push it out."""
        for event in events:
            if isinstance(event, Alert):
                self._alert = event
            elif not event.local:
                self._recent.append(event)
        shown = [event for event in (self._alert, *self._recent) if event and frame.t - event.t < SHOWN_S]
        state = self._appliance.health.state
        lines = [(printable(f"{e.type} {e.describe()}"), RED if e is self._alert else WHITE) for e in shown]
        clock = f"{frame.t:.2f} s, frame {frame.index}"
        return [*lines, (clock, GREY) if state == "ok" else (f"{clock}: {state}, not judging", RED)]


def _draw_things(canvas: Canvas, scene: Scene) -> None:
    for article in scene.articles:
        colour = ARTICLE_COLOURS[article.state]
        canvas.outline(_corners(article.box) if article.outline is None else article.outline, colour)
        if article.outline is None:
            canvas.label(article.name, (article.box.left, article.box.top), colour, small=True)
    for card in scene.cards.cards:
        canvas.outline(card.sighting.outline, GREEN)
        canvas.label(card.rank + card.suit if card.face_up else "back", card.centre, GREEN)
    for stack in scene.chips.stacks:
        canvas.circle(stack.centre, stack.radius, WHITE)
        canvas.label(stack.color, (stack.centre[0], stack.centre[1] - 1.5 * stack.radius), WHITE, small=True)


def _draw_hands(canvas: Canvas, scene: Scene) -> None:
    for hand in scene.sight.hands:
        person = scene.person(hand.id)
        colour = PERSON_COLOURS[person.id % len(PERSON_COLOURS)] if person else WHITE
        canvas.circle(hand.centre, hand.radius, colour)
        canvas.circle(hand.tip, hand.radius / 6, colour)
        canvas.outline(np.array([hand.entry, hand.centre]), colour)
        canvas.label(f"hand {hand.id}" + (f", person {person.id}" if person else ""), hand.centre, colour, small=True)


def _corners(box: Box) -> Array:
    return np.array([(box.left, box.top), (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)])
