"""Frames in, events out: the layers put together. A pure function of the frames, the config and the models."""

from edge.camera.frame import Frame
from edge.domains.blackjack import grammar
from edge.domains.blackjack.domain import Blackjack
from edge.domains.settings import SceneSettings
from edge.events import Event
from edge.extraction import skin_file
from edge.extraction.extractor import Extractor
from edge.extraction.skin import Skin
from edge.knowledge import Knowledge
from edge.objects import action_library
from edge.objects.chips.tracker import ChipTracker
from edge.scene.scene import Domain, Scene


class Analysis:
    def __init__(self, settings: SceneSettings, knowledge: Knowledge) -> None:
        at_desk = settings.domain == "desk"
        table = next((zone.polygon for zone in settings.zones if zone.role == "table" and not at_desk), ())
        self.extractor = Extractor(Skin(knowledge.models.get(skin_file.FILE)), table, things=at_desk)
        actions = knowledge.models.get(action_library.FILE) or action_library.Library()
        self.scene = Scene(
            settings.zones if at_desk else (), ChipTracker(settings.chips, expected=not at_desk), actions
        )
        self.domain: Domain | None = (
            None if at_desk else Blackjack(settings.rules, settings.zones, knowledge.models.get(grammar.FILE))
        )
        self._t = 0.0

    def step(self, frame: Frame) -> list[Event]:
        self._t = frame.t
        events = self.scene.step(self.extractor.step(frame), self.domain.attention() if self.domain else ())
        return events + self.domain.step(self.scene, events) if self.domain else events

    def suspend(self, t: float) -> list[Event]:
        """The picture cannot be trusted from `t` until the next step."""
        return self.scene.finish() + (self.domain.suspend(t) if self.domain else [])

    def finish(self) -> list[Event]:
        """The source has ended."""
        return self.scene.finish() + (self.domain.finish(self._t) if self.domain else [])

    def relearn(self) -> None:
        """Forgets the background and the skin table."""
        self.extractor.relearn()

    def learned(self) -> dict[str, bytes]:
        """Files for the models folder, by name."""
        return {skin_file.FILE: skin_file.write_skin(self.extractor.skin.on_hands)}
