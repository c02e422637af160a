"""`catwalk replay`."""

from contextlib import ExitStack
from pathlib import Path

import click

from edge.annotate import Annotator
from edge.appliance import Appliance
from edge.camera.settings import Source
from edge.camera.source import open_source
from edge.camera.writer import save_clip
from edge.cli.options import config_option, to_source
from edge.cli.output import print_messages, progress
from edge.config.schema import Config
from edge.envelope import Stamper
from edge.errors import InputError
from edge.knowledge import Knowledge
from edge.stats import Meter


@click.command()
@click.argument("video", callback=to_source)
@config_option
@click.option("--hands", is_flag=True, help="Add a `hands` event for every frame.")
@click.option("--annotate", type=click.Path(path_type=Path), metavar="OUT.mp4", help="Draw what it sees into a video.")
@click.option("--stats", is_flag=True, help="End with a `stats` event: CPU time and memory.")
def command(video: Source, config: Config, hands: bool, annotate: Path | None, stats: bool) -> None:
    """Analyse VIDEO, a file or a folder of pictures, as fast as it decodes.

    Without a config the whole picture is watched as a desk. Nothing is sent to a broker, and no state is changed.
    """
    stamper = Stamper(config.device.id)
    appliance = Appliance(config.scene, Knowledge.load(config.device.state_dir / "models"), hands=hands)
    annotator = Annotator(appliance)
    with ExitStack() as stack:
        footage = stack.enter_context(open_source(video, config.camera))
        if annotate and isinstance(video, Path) and annotate.exists() and annotate.samefile(video):
            raise InputError(f"--annotate would overwrite {video} itself. Name another file.")
        write = stack.enter_context(save_clip(annotate, footage.fps, hasty=True)) if annotate else None
        advance = stack.enter_context(progress(footage.name, footage.duration))
        meter = Meter(footage)
        if stats:
            stack.callback(lambda: print_messages([stamper.stamp(meter.stats())]))
        for frame, events in appliance.watch(meter):
            print_messages(map(stamper.stamp, events))
            if frame:
                advance(frame.t)
            if frame and write:
                write(annotator.draw(frame, events))
