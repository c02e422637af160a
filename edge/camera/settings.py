"""The [camera] section, and what the text of a source means."""

import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, PlainSerializer, PlainValidator, SecretStr, WithJsonSchema

from edge.settings import Settings

Source = Path | SecretStr | Literal["auto", "csi"]
"""A file, folder or device; an RTSP address, which may hold a password; or a camera to be found."""

MAX_SOURCE_LENGTH = 2048


def parse_source(text: object) -> Source:
    """Raises ValueError, with a message that never quotes the text."""
    if isinstance(text, Path | SecretStr):
        return text
    if isinstance(text, str) and "://" not in text and re.search(r"[\\\b\t\n\f\r]", text.strip()):
        # TOML has already turned the \t of "clips\table.mp4" into a tab.
        raise ValueError("has a backslash. Write paths with /, as the device names them")
    if not isinstance(text, str) or not 0 < len(text.strip()) <= MAX_SOURCE_LENGTH or re.search(r"[\0-\x1f]", text):
        raise ValueError('should be a file, a folder, a device such as "/dev/video0", an rtsp:// address or "auto"')
    text = text.strip()
    if text.lower() in ("auto", "csi"):
        return "auto" if text.lower() == "auto" else "csi"
    return _address(text) if re.search(r"://|^rtsps?:|:.*@", text, re.IGNORECASE) else Path(text)


def _address(text: str) -> SecretStr:
    scheme, _, rest = text.partition("://")
    if scheme.lower() != "rtsp":
        raise ValueError("the only kind of address that works is rtsp://HOST/PATH")
    try:
        parts = urlsplit(text)
        sound = parts.hostname and parts.port != 0 and "@" not in rest.removeprefix(parts.netloc)
    except ValueError:
        sound = False
    if not sound:
        raise ValueError(
            "should look like rtsp://USER:PASSWORD@HOST:PORT/PATH. "
            "In a password write / as %2F, ? as %3F and # as %23; in a path write @ as %40"
        )
    return SecretStr(f"rtsp://{rest}")


def source_name(source: Source) -> str:
    """What messages call a source. Some cameras take their password in the path, so an address loses that too."""
    if isinstance(source, SecretStr):
        return f"rtsp://{urlsplit(source.get_secret_value()).netloc.rpartition('@')[2]}/..."
    return str(source)


class CameraSettings(Settings):
    source: Annotated[
        Source, PlainValidator(parse_source), PlainSerializer(source_name), WithJsonSchema({"type": "string"})
    ] = "auto"
    """A device such as `/dev/video0`, `csi`, an `rtsp://` address, a video file or a folder of pictures. `auto` is
    the first USB camera, or else the CSI camera."""
    width: Annotated[int, Field(ge=64, le=8192)] = 1920
    """The width to ask a USB or CSI camera for. A USB camera gives the nearest size that it has."""
    height: Annotated[int, Field(ge=64, le=8192)] = 1080
    """The height to ask for."""
    fps: Annotated[float, Field(ge=1, le=240)] = 30
    """Frames a second: what to ask a camera for, and the pace of a folder of pictures."""
    mains_hz: Literal[50, 60] | None = None
    """The frequency of the mains, so that lamps do not flicker in the picture. Unset, the camera chooses."""
