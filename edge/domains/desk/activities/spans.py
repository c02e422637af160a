"""What a person says of a stretch of a clip."""

from typing import NamedTuple


class Labelled(NamedTuple):
    name: str
    """The sub-activity."""
    start: float
    end: float
    activity: str = ""
    affordance: str = ""
    """What the object in hand is used as."""
    target: str = ""
    """The same, for the object that it is used on."""
    clip: str = ""
    """The name of its file, where there are several."""
