"""Real pictures whose licences allow training. sources.tsv names them, and none is kept in this repository."""

import csv
import io
import re
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av

from edge.geometry import Image

WORK = Path(__file__).parents[1] / "build" / "training"
"""Where downloads, renders and drafts are kept between runs."""


class Source(NamedTuple):
    use: str
    repository: str
    """On GitHub."""
    commit: str
    paths: str
    every: str
    """One picture in so many is used, since neighbours are near copies."""
    licence: str

    def pictures(self) -> Iterator[Image]:
        """BGR."""
        names = self._git("ls-tree", "-r", "-z", "--name-only", self.commit).decode().split("\0")
        chosen = [name for name in names if re.fullmatch(self.paths, name)]
        stills = chosen[0].lower().endswith(".jpg")
        for name in chosen[:: int(self.every) if stills else 1]:
            with av.open(io.BytesIO(self._git("show", f"{self.commit}:{name}")), "r") as file:
                for frame in islice(file.decode(video=0), 0, None, int(self.every)):
                    yield frame.to_ndarray(format="bgr24")  # type: ignore[misc]

    def _git(self, *arguments: str) -> bytes:
        clone = WORK / "sources" / self.repository.replace("/", "+")
        if not clone.exists():
            subprocess.run(["git", "clone", "--bare", f"https://github.com/{self.repository}", clone], check=True)
        return subprocess.run(["git", "-C", clone, *arguments], check=True, capture_output=True).stdout


def sources() -> list[Source]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        return [Source(**row) for row in csv.DictReader(file, delimiter="\t")]
