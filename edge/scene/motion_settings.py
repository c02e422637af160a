"""The [scene.motion] section of a config."""

from typing import Literal, Self

from pydantic import model_validator

from edge.objects.shapes import Subjects
from edge.settings import Settings


class MotionSettings(Settings):
    shapes: Literal["off"] | Subjects = "off"
    """Tell taught actions by the silhouette of each person's `arms` or, from a side view with no table, of `bodies`."""
    continuous: bool = False
    """Find taught hand actions that follow each other with no rest."""
    predict: bool = False
    """Know a hidden hand again where learned dynamics expect it."""
    phases: bool = False
    """Send a `phase` event when a hand starts to rest, reach, work or retract."""
    joints: bool = False
    """Print each arm's elbow, wrist and fingertip in a local `joints` event."""

    @model_validator(mode="after")
    def _bodies_have_no_hands(self) -> Self:
        if self.shapes == "bodies" and (self.continuous or self.predict or self.phases or self.joints):
            raise ValueError('hands are not followed when shapes is "bodies", so the other keys must be false')
        return self
