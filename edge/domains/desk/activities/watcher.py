"""Labels each window as it comes, a part in each frame, and has a narrator for each person."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from edge.domains.desk.activities.events import EVENTS
from edge.domains.desk.activities.history import History
from edge.domains.desk.activities.labelling import read_in_parts
from edge.domains.desk.activities.model import Model
from edge.domains.desk.activities.narrator import Narrator
from edge.domains.desk.activities.tracks import Tracks
from edge.domains.desk.activities.windows import Windows
from edge.events import Event
from edge.scene.scene import Scene

SLOW_FRAME_S = 0.12
"""At a lower frame rate than this, a window is labelled in one frame. In parts it would be late, or miss its turn."""


class Activities:
    def __init__(self, model: Model, kind_of: Callable[[str], str | None]) -> None:
        self._model, self._kind_of = model, kind_of
        self._windows = Windows()
        self._narrators: dict[History, Narrator] = {}
        self._work: Iterator[list[Event]] | None = None
        self._t = 0.0
        for kind in EVENTS:
            kind.model_rebuild()  # now, rather than in the frame that first needs it

    def step(self, scene: Scene, events: Sequence[Event]) -> list[Event]:
        self._windows.see(scene, events)
        interval, self._t = scene.sight.frame.t - self._t, scene.sight.frame.t
        if self._work:
            if (told := next(self._work, None)) is not None:
                return told
            self._work = None
        if window := self._windows.next_due(scene):
            work = self._label(scene, *window)
            if interval > SLOW_FRAME_S:
                return list(chain.from_iterable(work))
            self._work = work
        return []

    def finish(self, scene: Scene, events: Sequence[Event]) -> list[Event]:
        work = [self._work or (), *(self._label(scene, *window) for window in self._windows.finish(scene, events))]
        self._work = None
        return [event for parts in work for told in parts for event in told]

    def _label(self, scene: Scene, history: History, tracks: Tracks) -> Iterator[list[Event]]:
        narrator = self._narrators.pop(history, None) or Narrator(self._model, history.person, self._kind_of)
        if not tracks.last:
            self._narrators[history] = narrator
        for reading in read_in_parts(self._model.mrf, self._model.trust, tracks):
            yield narrator.hear(scene.sight.frame.t, reading) if reading else []
