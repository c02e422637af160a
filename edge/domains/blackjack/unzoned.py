"""A blackjack table whose zones are yet to be drawn."""

from collections.abc import Sequence

from edge.events import Event, NoticeEvent
from edge.scene.scene import Domain, Scene

WHY = "This blackjack table has no zones yet, so no game is watched."
DRAW_ZONES = "Draw them in the console, or send them with catwalk ctl push."


class Unzoned(Domain):
    def __init__(self) -> None:
        self._told = False

    def step(self, scene: Scene, events: Sequence[Event]) -> list[Event]:
        told, self._told = self._told, True
        return [] if told else [NoticeEvent(t=scene.sight.frame.t, about="zones", why=WHY)]
