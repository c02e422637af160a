"""What a hand did at a place."""

from typing import NamedTuple

from edge.geometry import Point


class Interaction(NamedTuple):
    name: str
    """`pickup`, `putdown` or `press`."""
    article: str
    hand: int
    start: float
    end: float
    centre: Point
    container: str | None = None
    """The article that it was put into or onto, or was taken from."""
