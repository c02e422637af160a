"""Boards as data. Each is a folder in boards/ with a board.toml."""

import hashlib
import socket
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from edge.settings import Settings

PROFILES = Path(__file__).with_name("profiles")
GADGET = "/dev/ttyGS0"


class Camera(Settings):
    csi: Literal["rpicam", "argus"] | None = None
    """The vendor's capture program."""
    width: int = 1920
    height: int = 1080
    fps: int = 30


class Serial(Settings):
    uart: tuple[str, ...] = ()
    """The names that the header's port has under different kernels."""
    gadget: bool = False
    advice: str = "Check the name in serial.port, and that the user is in the group dialout."


class Encoder(Settings):
    x264_preset: str = "superfast"


class Sensors(Settings):
    thermal_zone: str | None = None
    """The `type` of the processor's zone. Without one, the hottest counts."""
    throttles_at: float = 95
    undervoltage: str | None = None
    """The name of the hwmon device that raises the alarm."""


class Image(Settings):
    device_trees: list[str]
    modules: list[str]
    """What the kernel needs to reach the card."""


class Board(Settings):
    name: str
    compatible: tuple[str, ...] = ()
    """The board is this one if its device tree names any of these."""
    camera: Camera = Camera()
    serial: Serial = Serial()
    encoder: Encoder = Encoder()
    sensors: Sensors = Sensors()
    image: Image | None = None

    def ports(self, root: Path = Path("/")) -> list[str]:
        """Where to listen for commands. A port that is the kernel's console has a login on it, and is left alone."""
        consoles = read(root / "sys/class/tty/console/active").split()
        present = (name for name in self.serial.uart if (root / name[1:]).exists())
        free = [name for name in present if (root / name[1:]).resolve().name not in consoles]
        return free[:1] + [GADGET] * self.serial.gadget


def read(path: Path) -> str:
    """What the kernel says in a file, or nothing if this machine has no such file or cannot read it now."""
    with suppress(OSError, TypeError):  # A sensor that is powered down gives None instead of bytes.
        return str(path.read_bytes(), errors="replace").strip()
    return ""


@cache
def boards() -> dict[str, Board]:
    files = sorted(PROFILES.glob("*/board.toml"))
    return {file.parent.name: Board.model_validate(tomllib.loads(file.read_text())) for file in files}


def detect(root: Path = Path("/")) -> str:
    names = set(read(root / "sys/firmware/devicetree/base/compatible").split("\0"))
    return next((key for key, board in boards().items() if names & set(board.compatible)), "generic")


@cache
def this_board() -> Board:
    return boards()[detect()]


def own_id(root: Path = Path("/")) -> str:
    """A device id that no other machine has, and that does not give the machine id away."""
    secret = read(root / "etc/machine-id") or socket.gethostname()
    return f"catwalk-{hashlib.sha256(f'catwalk {secret}'.encode()).hexdigest()[:8]}"
