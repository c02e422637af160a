"""The console's HTTP routes. Each module has a table of them called `routes`."""

from pathlib import Path

STATIC = Path(__file__).parent.parent / "static"
