"""Runs `benchmarks/NAME.py`. Its `run` prints a table for people and returns the figures of the last line."""

import importlib
import json
import pkgutil
import sys
from pathlib import Path

import cv2

from edge.errors import InputError


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"]
    if len(sys.argv) < 2 or sys.argv[1] not in names:
        print(f"usage: python -m benchmarks {{{','.join(names)}}}", file=sys.stderr)
        return 2
    cv2.setNumThreads(1)
    try:
        print(json.dumps(importlib.import_module(f"benchmarks.{sys.argv[1]}").run(sys.argv[2:])))
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


sys.exit(main())
