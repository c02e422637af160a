"""Plays a clip for `catwalk train`."""

from collections.abc import Iterator, Sequence

from edge.appliance import Appliance
from edge.camera.settings import Source
from edge.camera.source import open_source
from edge.cli.output import progress
from edge.config.schema import Config
from edge.domains.desk.activities import model as activities
from edge.errors import InputError
from edge.events import Event
from edge.knowledge import Knowledge
from edge.objects.actions.training import Span
from edge.scene.scene import Scene


def watch(clip: Source, config: Config, last: Span) -> Iterator[tuple[Scene, Sequence[Event]]]:
    """Runs the loop that `replay` runs, so that the hands are tracked as they will be later."""
    knowledge = Knowledge.load(config.device.state_dir / "models", without=activities.FILE)
    appliance = Appliance(config.scene.model_copy(update={"activities": False}), knowledge)
    with open_source(clip, config.camera) as footage, progress(footage.name, footage.duration) as advance:
        if footage.live:
            raise InputError(f"{footage.name} is a live camera. Make a clip with `catwalk record` first.")
        if footage.duration and last.start > footage.duration:
            raise InputError(f"{last}: {footage.name} is only {footage.duration:.1f} s long.")
        for frame in footage:
            events = appliance.step(frame)
            if appliance.health.state == "ok":
                yield appliance.analysis.scene, events
            advance(frame.t)
