"""What the usual tools take for one frame of a video, in CPU milliseconds. Decoding is not counted."""

import subprocess
import venv
from functools import cache
from itertools import islice
from pathlib import Path

from benchmarks._recipes import packed, usual
from benchmarks._support import cpu_seconds, keep_freed_memory
from edge.camera.source import open_source

MEDIAPIPE = "mediapipe==0.10.21"
ENVIRONMENT = Path(__file__).parents[2] / "build" / "mediapipe"
RECIPE_FRAMES, RECIPE_EVERY = 25, 10


def recipe_ms(video: Path) -> float:
    keep_freed_memory()
    with open_source(video) as footage:
        pictures = list(map(packed, islice(footage, 0, RECIPE_FRAMES * RECIPE_EVERY, RECIPE_EVERY)))
    return 1000 * cpu_seconds(lambda: list(map(usual, pictures)), 3) / len(pictures)


@cache
def python_with_mediapipe() -> Path:
    """It needs an older NumPy than ours, so it has an environment of its own."""
    if not ENVIRONMENT.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    python = ENVIRONMENT / "bin" / "python"
    subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", MEDIAPIPE], check=True, capture_output=True)
    return python


def mediapipe_ms(video: Path, hands: int) -> float:
    """`hands` is the most that it follows. Its default is 2."""
    guest = Path(__file__).with_name("mediapipe_guest.py")
    command = list(map(str, (python_with_mediapipe(), "-I", guest, video, hands)))
    return 1000 * float(subprocess.run(command, check=True, capture_output=True).stdout)
