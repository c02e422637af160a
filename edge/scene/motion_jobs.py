"""The jobs that [scene.motion] switches on. This module is imported only if one of them is."""

from typing import ClassVar, Protocol

import numpy as np

from edge.camera.frame import Frame
from edge.events import Event, Fraction, Record, Seconds
from edge.extraction.extractor import Extractor
from edge.extraction.sight import Sight
from edge.objects.actions.library import Library
from edge.objects.dynamics import continuous
from edge.objects.dynamics.arm_figure import ArmFigure
from edge.objects.dynamics.course import Course, Phase
from edge.objects.shapes import Subjects
from edge.objects.shapes.bodies import Bodies
from edge.objects.shapes.library import Shapes
from edge.objects.shapes.silhouettes import Arms, Describer
from edge.objects.shapes.tracker import ShapeTracker, Shown
from edge.scene.events import ActionEvent
from edge.scene.motion_settings import MotionSettings
from edge.scene.scene import Scene

BODY_RATE, ARM_RATE = 25, 15
"""Silhouettes a second."""
HIDDEN_S = 0.6
"""How long a hand that is out of sight is predicted."""


class PhaseEvent(Event):
    """A hand has started to rest, reach, work or retract."""

    type: str = "phase"
    phase: Phase
    hand: int
    at: Seconds


class ArmJoints(Record):
    hand: int
    elbow: tuple[Fraction, Fraction]
    wrist: tuple[Fraction, Fraction]
    tip: tuple[Fraction, Fraction]
    bend: Fraction
    """Of the hand from the forearm's line, in radians, clockwise in the picture."""


class JointsEvent(Event):
    """Every arm whose forearm is in view, in one frame."""

    local: ClassVar[bool] = True

    type: str = "joints"
    arms: list[ArmJoints]


class Job(Protocol):
    def step(self) -> list[Event]:
        """Called after the scene's own step."""

    def finish(self) -> list[Event]:
        """Ends what is under way. More steps may follow."""


def describer(subjects: Subjects, scene: Scene) -> Describer:
    if subjects == "bodies":
        return Describer(Bodies(), BODY_RATE)
    return Describer(Arms(lambda hand: person.id if (person := scene.person(hand)) else 0), ARM_RATE)


def no_table(frame: Frame) -> Sight:
    """Stands in for extraction in a view of bodies, where there are no hands, cards or chips to look for."""
    nothing = np.zeros((1, 1), np.uint8)
    return Sight(frame, [], [], max(frame.shape), nothing, nothing)


class ShapeJob:
    def __init__(self, scene: Scene, subjects: Subjects, shapes: Shapes) -> None:
        self._scene, self._describer, self._tracker = scene, describer(subjects, scene), ShapeTracker(shapes)

    def step(self) -> list[Event]:
        sight = self._scene.sight
        return list(map(self._event, self._tracker.step(sight.frame.t, self._describer.step(sight))))

    def finish(self) -> list[Event]:
        return list(map(self._event, self._tracker.finish()))

    def _event(self, run: Shown) -> Event:
        frame = self._scene.sight.frame
        x, y = frame.fraction(run.centre)
        return ActionEvent(
            t=frame.t, name=run.name, object=None, hand=run.hand, person=run.subject,
            start=run.start, end=run.end, x=x, y=y,
        )  # fmt: skip


class ContinuousJob:
    def __init__(self, scene: Scene, library: Library) -> None:
        self._scene, self._actions = scene, continuous.ContinuousActions(library)
        self._describer = Describer(Arms(lambda hand: hand), continuous.RATE)

    def step(self) -> list[Event]:
        sight = self._scene.sight
        moment = continuous.Moment(sight.frame.t, sight.hands, dict(self._scene.poses))
        return list(map(self._scene.event, self._actions.step(moment, self._describer.step(sight))))

    def finish(self) -> list[Event]:
        return list(map(self._scene.event, self._actions.finish()))


class DynamicsJob:
    def __init__(self, scene: Scene, phases: bool) -> None:
        self._scene, self._phases = scene, phases
        self._courses: dict[int, Course] = {}

    def step(self) -> list[Event]:
        t, events = self._scene.sight.frame.t, list[Event]()
        self._courses = {hand: each for hand, each in self._courses.items() if 0 <= t - each.seen <= HIDDEN_S}
        for hand in self._scene.sight.hands:
            course = self._courses[hand.id] = self._courses.get(hand.id) or Course(t, hand)
            course.follow(t, hand)
            if self._phases and (new := course.new_phase()):
                events.append(PhaseEvent(t=t, phase=new[0], hand=hand.id, at=new[1]))
        return events

    def hidden(self, t: float) -> dict[int, complex]:
        """How far each hand that the last frame did not show will have gone at `t`."""
        return {
            hand: each.shift(t)
            for hand, each in self._courses.items()
            if each.seen < self._scene.sight.frame.t and t - each.seen <= HIDDEN_S
        }

    def finish(self) -> list[Event]:
        self._courses = {}
        return []


class JointsJob:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._figures: dict[int, ArmFigure] = {}

    def step(self) -> list[Event]:
        frame, hands = self._scene.sight.frame, list(filter(ArmFigure.can_follow, self._scene.sight.hands))
        self._figures = {hand.id: self._figures.get(hand.id) or ArmFigure(frame.y, hand) for hand in hands}
        arms = []
        for hand in hands:
            joints = self._figures[hand.id].follow(frame.y, hand)
            elbow, wrist, tip = map(frame.fraction, joints[:3])
            arms.append(ArmJoints(hand=hand.id, elbow=elbow, wrist=wrist, tip=tip, bend=joints.bend))
        return [JointsEvent(t=frame.t, arms=arms)] if arms else []

    def finish(self) -> list[Event]:
        self._figures = {}
        return []


class MotionJobs:
    def __init__(self, settings: MotionSettings, scene: Scene, actions: Library, shapes: Shapes | None) -> None:
        self._settings, self._dynamics = settings, DynamicsJob(scene, settings.phases)
        self._jobs: list[Job] = [self._dynamics] if settings.predict or settings.phases else []
        if settings.shapes != "off" and shapes and (taught := shapes.of(settings.shapes)).names:
            self._jobs.append(ShapeJob(scene, settings.shapes, taught))
        if settings.continuous and actions.actions:
            self._jobs.append(ContinuousJob(scene, actions))
        if settings.joints:
            self._jobs.append(JointsJob(scene))

    def sight(self, frame: Frame, extractor: Extractor) -> Sight:
        if self._settings.shapes == "bodies":
            return no_table(frame)
        for hand, shift in self._dynamics.hidden(frame.t).items() if self._settings.predict else ():
            extractor.expect(hand, shift)
        return extractor.step(frame)

    def step(self) -> list[Event]:
        return [event for job in self._jobs for event in job.step()]

    def finish(self) -> list[Event]:
        return [event for job in self._jobs for event in job.finish()]
