"""Runs `benchmarks/NAME.py`. Its `run` prints a table for people and returns the figures of the last line."""

import ast
import importlib
import json
import os
import sys
from pathlib import Path

from edge.cli import THREAD_POOLS
from edge.errors import InputError


def _summary(path: Path) -> str:
    """Read and not imported, since a benchmark's peers may be missing."""
    return (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]


def main() -> int:
    files = {path.stem: path for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))}
    if len(sys.argv) < 2 or sys.argv[1] not in files:
        lines = (f"  {name:<12} {_summary(path)}" for name, path in files.items())
        print("usage: python -m benchmarks NAME [ARGUMENTS]", *lines, sep="\n", file=sys.stderr)
        return 2
    os.environ.update(dict.fromkeys(THREAD_POOLS, "1"))
    try:
        print(json.dumps(importlib.import_module(f"benchmarks.{sys.argv[1]}").run(sys.argv[2:])))
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


sys.exit(main())
