"""`catwalk record`."""

import signal
import threading
from pathlib import Path

import click

from edge.camera.settings import Source
from edge.camera.source import open_source
from edge.camera.writer import save_clip
from edge.cli.options import config_option, to_source
from edge.cli.output import progress
from edge.config.schema import Config
from edge.errors import InputError
from edge.text import printable

QUALITY = 18
"""Close enough to the camera's own picture that a replay sees what the device would have."""


def _stop_on_signal() -> threading.Event:
    """The first signal stops between frames, so that the clip is whole. A second one stops at once."""
    stop = threading.Event()

    def handle(number: int, stack: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handle)
    return stop


@click.command()
@click.argument("out", metavar="OUT.mp4", type=click.Path(path_type=Path))
@config_option
@click.option("--source", callback=to_source, help="The camera, instead of the config's.")
@click.option("--seconds", type=click.FloatRange(0, min_open=True), help="How long. The default is until Ctrl-C.")
def command(out: Path, config: Config, source: Source | None, seconds: float | None) -> None:
    """Save what the camera sees as OUT.mp4, to replay or to train on. An existing file is never replaced."""
    if out.exists():
        raise InputError(f"{out} exists already. Delete it, or name another file.")
    frames, length = 0, 0.0
    with (
        open_source(source or config.camera.source, config.camera) as footage,
        save_clip(out, footage.fps, QUALITY) as write,
        progress(f"Recording {footage.name}", seconds) as advance,
    ):
        stop = _stop_on_signal()
        for frame in footage:
            if stop.is_set() or (seconds and frame.t >= seconds):
                break
            write(frame)
            advance(frame.t)
            frames, length = frames + 1, frame.t + 1 / footage.fps
    click.echo(printable(f"Saved {frames} frames ({length:.1f} s) as {out}."), err=True)
