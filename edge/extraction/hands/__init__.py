"""Finds and follows hands on the grid. This runs for every hand in every frame, so it is compiled: see follower.pyx."""

from functools import cache
from pathlib import Path

from edge.models.net import Net

WEIGHTS = Path(__file__).with_name("palms.npz")
SIDE, CHANNELS, OUTPUTS = 32, 8, 10
"""The palm net sees a square of samples, and says so many numbers."""


@cache
def shipped_net() -> Net:
    return Net.load(WEIGHTS)
