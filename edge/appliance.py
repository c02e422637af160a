"""The loop that `run`, `replay`, `demo` and the tests share: frames in, events out."""

from collections.abc import Iterable, Iterator

from edge.analysis import Analysis
from edge.camera.frame import Frame
from edge.domains.settings import SceneSettings
from edge.errors import InputError
from edge.events import Event
from edge.knowledge import Knowledge
from edge.scene.events import HandsEvent


class Appliance:
    def __init__(self, settings: SceneSettings, knowledge: Knowledge | None = None, *, hands: bool = False) -> None:
        """With `hands`, every frame also gives a `hands` event."""
        self.analysis = Analysis(settings, knowledge or Knowledge())
        self._hands = hands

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
        events = self.analysis.step(frame)
        return [HandsEvent.of(self.analysis.scene.sight), *events] if self._hands else events

    def finish(self) -> list[Event]:
        return self.analysis.finish()
