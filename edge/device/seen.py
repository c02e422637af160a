"""What the analysis sees at this moment, for drawing over a snapshot."""

from typing import Any

from edge.geometry import Point
from edge.scene.scene import Scene

Seen = dict[str, list[dict[str, Any]]]


def seen(scene: Scene) -> Seen:
    """Places are fractions of the picture, and a radius is a fraction of its width."""
    frame = scene.sight.frame

    def place(point: Point) -> list[float]:
        return [round(float(part), 4) for part in frame.fraction(point)]

    def disc(centre: Point, radius: float) -> dict[str, Any]:
        return {"centre": place(centre), "radius": round(float(radius) / frame.width, 4)}

    return {
        "hands": [{"id": hand.id, **disc(hand.centre, hand.radius)} for hand in scene.sight.hands],
        "cards": [
            {"rank": card.rank, "suit": card.suit, "outline": list(map(place, card.sighting.outline))}
            for card in scene.cards.cards
        ],
        "chips": [{"color": stack.color, **disc(stack.centre, stack.radius)} for stack in scene.chips.stacks],
    }
