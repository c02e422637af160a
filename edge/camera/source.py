"""Opens any source of frames."""

import ctypes
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from pydantic import SecretStr

from edge.boards.profile import this_board
from edge.camera.csi import PROGRAMS, CsiCamera
from edge.camera.limits import DECODER_LIMITS, MAX_BYTES
from edge.camera.pictures import Pictures, is_picture, pictures_in
from edge.camera.rtsp import open_rtsp
from edge.camera.settings import CameraSettings, Source, source_name
from edge.camera.usb import UsbCamera, open_usb
from edge.camera.video import Video, cause
from edge.errors import InputError

Footage = Video | Pictures | UsbCamera | CsiCamera
"""Iterates over Frames once. Has `name`, `fps`, `duration` (seconds, if known) and `live`."""

# No playlists or other formats that name further files or addresses.
FILE_FORMATS = (
    "mov,matroska,avi,mpeg,mpegts,flv,asf,mxf,ogg,nut,ivf,dhav,gif,"
    "yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mjpeg,mpjpeg,jpeg_pipe"
)
FILE_OPTIONS = {"protocol_whitelist": "file", "format_whitelist": FILE_FORMATS}
V4L2_DEVICES = Path("/sys/class/video4linux")


@contextmanager
def open_source(source: Source, camera: CameraSettings | None = None) -> Iterator[Footage]:
    """Raises InputError: at once if nothing can be read, and after the last good frame if the rest cannot.

    `camera` has the size and rate to ask for. Frames stay valid for as long as they are held; do not write to them.
    """
    source = find_camera() if source == "auto" else source
    with ExitStack() as stack:
        try:
            footage = _open(source, camera or CameraSettings(), stack)
        except av.InvalidDataError:
            fault = "is not a video, or is damaged or truncated" if isinstance(source, Path) else "does not speak RTSP"
            raise InputError(f"{source_name(source)} {fault}.") from None
        except (av.FFmpegError, OSError) as error:
            raise InputError(f"Cannot open {source_name(source)}: {cause(error)}.") from None
        yield footage


def find_camera() -> Source:
    """The first USB camera, or else the CSI port, or else the first video device. A Pi lists its codecs as those."""
    nodes = sorted(V4L2_DEVICES.glob("video*"), key=lambda node: (len(node.name), node))
    usb = [node for node in nodes if "/usb" in str(node.resolve())]
    if not usb and (csi := this_board().camera.csi) and shutil.which(PROGRAMS[csi]):
        return "csi"
    if not nodes:
        raise InputError("No camera found. Plug in a USB camera, or set camera.source.")
    return Path("/dev", (usb or nodes)[0].name)


def _open(source: Source, camera: CameraSettings, stack: ExitStack) -> Footage:
    def video(container: InputContainer, live: bool) -> Video:
        return stack.enter_context(closing(Video(stack.enter_context(container), source_name(source), live)))

    if isinstance(source, SecretStr):
        return video(open_rtsp(source), True)
    if not isinstance(source, Path):
        return stack.enter_context(closing(CsiCamera(this_board().camera.csi, camera)))
    if source.is_char_device():
        return stack.enter_context(open_usb(source, camera))
    if source.is_dir():
        return Pictures(pictures_in(source), str(source), camera.fps)
    if source.stat().st_size == 0:
        raise InputError(f"{source} is empty.")
    return Pictures([source], str(source), camera.fps) if is_picture(source) else video(_open_file(source), False)


def _open_file(path: Path) -> InputContainer:
    # In a raw stream FFmpeg gathers up to 2 GB while it looks for a frame's end. PyAV does not wrap its limit on that.
    ctypes.CDLL(av.packet.__file__).av_max_alloc(ctypes.c_size_t(MAX_BYTES))
    try:
        return av.open(
            f"file:{path.absolute()}", options=DECODER_LIMITS, container_options=FILE_OPTIONS, metadata_errors="replace"
        )
    except (av.ArgumentError, av.EOFError):
        raise InputError(f"{path} is not a video, or is damaged or truncated.") from None
