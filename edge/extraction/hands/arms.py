"""Follows an arm from its hand back to the edge of the picture, and marks its cells."""

from edge.extraction.hands.palm import Palm
from native.marks import ARM, CHANGED, CLAIMED, SHADED, SKIN, Marks


def trace_arm(marks: Marks, palm: Palm) -> complex:
    """Marks the hand and its arm as ARM and, more narrowly, as CLAIMED. Returns where the arm leaves the picture."""
    radius = abs(palm.forearm)
    marks.paint((palm.centre + palm.tip) / 2, 2.4 * radius, SKIN, ARM)
    marks.paint(palm.centre, 1.3 * radius, CHANGED | SHADED, ARM | CLAIMED)
    marks.paint((palm.centre + 2 * palm.tip) / 3, 1.2 * radius, CHANGED | SHADED, ARM | CLAIMED)
    return marks.trace(palm.centre - palm.forearm, -palm.forearm)
