"""Opens any source of frames."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from pydantic import SecretStr

from edge.camera.pictures import Pictures, is_picture, pictures_in
from edge.camera.settings import CameraSettings, Source, source_name
from edge.camera.video import Video, cause
from edge.errors import InputError

Footage = Video | Pictures
"""Iterates over Frames once. Has `name`, `fps`, `duration` (seconds, if known) and `live`."""

# No playlists or other formats that name further files or addresses.
FILE_FORMATS = (
    "mov,matroska,avi,mpeg,mpegts,flv,asf,mxf,ogg,nut,ivf,dhav,gif,"
    "yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mjpeg,mpjpeg,jpeg_pipe"
)
FILE_OPTIONS = {"protocol_whitelist": "file", "format_whitelist": FILE_FORMATS}
RTSP_OPTIONS = {
    "protocol_whitelist": "rtsp,tcp",
    # UDP would need listening ports, and loses parts of pictures.
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "fpsprobesize": "0",
}
RTSP_TIMEOUT_S = 5.0
V4L2_DEVICES = Path("/sys/class/video4linux")


@contextmanager
def open_source(source: Source, camera: CameraSettings | None = None) -> Iterator[Footage]:
    """Raises InputError: at once if nothing can be read, and after the last good frame if the rest cannot.

    `camera` has the size and rate to ask for. Frames stay valid for as long as they are held; do not write to them.
    """
    camera = camera or CameraSettings()
    source = find_camera() if source == "auto" else source
    name = source_name(source)
    try:
        opened = _open(source, camera)
    except av.InvalidDataError:
        fault = "is not a video, or is damaged or truncated" if isinstance(source, Path) else "does not speak RTSP"
        raise InputError(f"{name} {fault}.") from None
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"Cannot open {name}: {cause(error)}.") from None
    if isinstance(opened, Pictures):
        yield opened
    else:
        live = not isinstance(source, Path) or source.is_char_device()
        with opened, closing(Video(opened, name, live)) as video:
            yield video


def find_camera() -> Path:
    """The first USB camera, or else the first video device. A Pi lists its codecs as video devices too."""
    nodes = sorted(
        V4L2_DEVICES.glob("video*"), key=lambda node: ("/usb" not in str(node.resolve()), len(node.name), node)
    )
    if not nodes:
        raise InputError("No camera found. Plug in a USB camera, or set camera.source.")
    return Path("/dev", nodes[0].name)


def _open(source: Source, camera: CameraSettings) -> InputContainer | Pictures:
    if isinstance(source, SecretStr):
        return av.open(
            source.get_secret_value(), "r", "rtsp", RTSP_OPTIONS, timeout=RTSP_TIMEOUT_S, metadata_errors="replace"
        )
    if not isinstance(source, Path):
        raise InputError("This version cannot read a CSI camera. Use a USB or RTSP camera.")
    if source.is_char_device():
        return _open_device(source, camera)
    if source.is_dir():
        return Pictures(pictures_in(source), str(source), camera.fps)
    if source.stat().st_size == 0:
        raise InputError(f"{source} is empty.")
    if is_picture(source):
        return Pictures([source], str(source), camera.fps)
    return _open_file(source)


def _open_file(path: Path) -> InputContainer:
    try:
        return av.open(f"file:{path.absolute()}", container_options=FILE_OPTIONS, metadata_errors="replace")
    except (av.ArgumentError, av.EOFError):
        raise InputError(f"{path} is not a video, or is damaged or truncated.") from None


def _open_device(path: Path, camera: CameraSettings) -> InputContainer:
    """MJPEG comes first because USB 2 carries large raw pictures at only a few frames a second."""
    wanted = {"video_size": f"{camera.width}x{camera.height}", "framerate": str(camera.fps)}
    try:
        return av.open(str(path), "r", "v4l2", container_options=wanted | {"input_format": "mjpeg"})
    except av.FFmpegError:
        return av.open(str(path), "r", "v4l2", container_options=wanted)
