"""Sub-activities, affordances and activities on CAD-120. `features` or `tracks` runs that half alone."""

import importlib
from typing import Any

from edge.errors import InputError

HALVES = ("features", "tracks")


def run(arguments: list[str]) -> dict[str, Any]:
    if not set(arguments) <= set(HALVES):
        raise InputError(f"usage: python -m benchmarks cad120 [{'|'.join(HALVES)}]")
    figures: dict[str, Any] = {}
    for half in arguments or HALVES:
        figures |= importlib.import_module(f"benchmarks._cad120.{half}").measure()
    return figures
