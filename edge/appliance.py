"""The loop that `run`, `replay`, `demo` and the tests share: frames in, events out."""

from collections.abc import Iterable, Iterator

from edge.analysis import Analysis
from edge.camera.frame import Frame
from edge.camera.health import Health
from edge.camera.view import Motion, View
from edge.domains.settings import SceneSettings
from edge.errors import InputError
from edge.events import Alert, Event, prepare_events
from edge.knowledge import Knowledge
from edge.scene.events import HandsEvent

GAP_S = 2.0
"""Too much can happen between frames this far apart to carry on as if nothing had."""


class Appliance:
    """Analysis, for as long as the camera's picture can be trusted. Like analysis, it does no I/O."""

    def __init__(
        self, settings: SceneSettings, knowledge: Knowledge | None = None, view: View | None = None, hands: bool = False
    ) -> None:
        """`view` is what `health.view` was last time. With `hands`, every frame also gives a `hands` event."""
        self.health = Health([zone.polygon for zone in settings.zones], view)
        self._drawn, self._knowledge, self._hands = settings, knowledge or Knowledge(), hands
        self._analysed_t: float | None = None
        self._held: list[Event] = []
        self._start_analysis()
        prepare_events()

    def watch(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame | None, list[Event]]]:
        """Each frame with its events, then None with the closing ones, even when the source breaks off."""
        try:
            for frame in frames:
                yield frame, self.step(frame)
        except InputError:
            yield None, self.finish()
            raise
        yield None, self.finish()

    def step(self, frame: Frame) -> list[Event]:
        events = self.health.step(frame)
        if self.health.state != "ok":
            self._held.clear()
            nobody: list[Event] = [HandsEvent(t=frame.t, frame=frame.index, hands=[])] if self._hands else []
            return nobody + events + self._suspend(frame.t)
        events += self._catch_up(frame)
        self._analysed_t = frame.t
        events += self._vetted(self.analysis.step(frame), frame)
        return [HandsEvent.of(self.analysis.scene.sight), *events] if self._hands else events

    def idle(self, t: float) -> list[Event]:
        """No frame has come, and the source's clock says `t`."""
        events = self.health.idle(t)
        return self._release() + events + self._suspend(t) if events else []

    def finish(self) -> list[Event]:
        return self._release() + self.analysis.finish()

    def confirm_view(self) -> None:
        """The zones, as drawn, are right for what the camera sees now."""
        self.health.confirm()

    def _start_analysis(self) -> None:
        view, self.settings = self.health.view, self._drawn
        if view and view.drift != Motion():
            zones = [z.model_copy(update={"polygon": list(map(view.place, z.polygon))}) for z in self._drawn.zones]
            self.settings = self._drawn.model_copy(update={"zones": zones})
        self.analysis = Analysis(self.settings, self._knowledge)
        self._aim = self.health.aim
        self._size: tuple[int, ...] | None = None

    def _catch_up(self, frame: Frame) -> list[Event]:
        """Closes what a gap in time has broken, and starts afresh if the picture is no longer where it was."""
        gap = self._analysed_t is not None and frame.t - self._analysed_t > GAP_S
        events = self._suspend(frame.t) if gap else []
        if self._aim != self.health.aim or self._size not in (None, frame.shape):
            events += self._suspend(frame.t) + self.analysis.finish()
            self._knowledge = self._knowledge.updated(self.analysis.learned())
            self._start_analysis()
        self._size = frame.shape
        return events

    def _suspend(self, t: float) -> list[Event]:
        running, self._analysed_t = self._analysed_t is not None, None
        return self.analysis.suspend(t) if running else []

    def _vetted(self, events: list[Event], frame: Frame) -> list[Event]:
        """A fault takes seconds to report. Alerts raised meanwhile wait, and go out only if there was none."""
        alerts = [event for event in events if isinstance(event, Alert)]
        if alerts:
            self.health.look_again(frame)
        if not self.health.in_doubt:
            return self._release() + events
        self._held += alerts
        return [event for event in events if not isinstance(event, Alert)]

    def _release(self) -> list[Event]:
        held, self._held = self._held, []
        return held
