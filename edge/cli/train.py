"""`catwalk train`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from edge.appliance import Appliance
from edge.camera.settings import Source
from edge.camera.source import open_source
from edge.cli.options import config_option, to_source
from edge.cli.output import progress
from edge.cli.spans import read_spans
from edge.config.schema import Config
from edge.errors import InputError
from edge.knowledge import Knowledge, read_model
from edge.objects.action_library import FILE, Library
from edge.objects.action_training import Recording, Span, learn
from edge.objects.actions import Match
from edge.storage import write_atomically

ADVISED_EXAMPLES = 3
MOST_LISTED = 8


@click.command()
@click.argument("clip", callback=to_source, required=False)
@click.argument("spans", nargs=-1)
@click.option("--name", help="The action, for spans that do not name one.")
@click.option("--forget", multiple=True, metavar="NAME", help="Remove a learned action. Needs no clip.")
@config_option
def command(
    clip: Source | None, spans: tuple[str, ...], name: str | None, forget: tuple[str, ...], config: Config
) -> None:
    """Learn actions from what a hand does in CLIP during SPANS of time.

    A span is NAME=START-END, in seconds or m:ss, or a CSV file with the columns name, start and end:

    \b
      catwalk train desk.mp4 wave=2-3.5 wave=6-7.4 wave=0:11-0:12.5
      catwalk train desk.mp4 spans.csv --config desk.toml

    Actions are kept in the config's state_dir, where `replay` and `run` find them. Without a config that is ./state,
    so give those commands from the same folder. Training a name again replaces that action and keeps the others.
    """
    if not spans and (clip is not None or not forget):
        raise click.UsageError("Give a clip and its spans, as in: catwalk train desk.mp4 wave=2-3.5 wave=6-7.4")
    path = config.device.state_dir / "models" / FILE
    _check_known(forget, _stored(path))
    learned, report = Library(), [f"Forgot {each}." for each in forget]
    if clip is not None:
        examples = read_spans(spans, name)
        recording = _watch(clip, config, examples)
        learned = learn(recording, examples)
    old = _stored(path).without(forget)  # Read again: a long clip leaves time for another writer.
    library = old.updated(learned.actions)
    if clip is not None:
        report += _report(old, learned, examples, recording.matches(library))
    _save(path, library)
    click.echo("\n".join([*report, f"Saved in {path}. A device that is running reads it at its next start."]), err=True)


def _stored(path: Path) -> Library:
    library: Library = read_model(path) if path.exists() else Library()
    return library


def _check_known(names: Sequence[str], library: Library) -> None:
    for name in names:
        if name not in library:
            known = ", ".join(action.name for action in library.actions) or "none"
            raise InputError(f"There is no action called {name}. Learned so far: {known}.")


def _watch(clip: Source, config: Config, spans: list[Span]) -> Recording:
    """Runs the loop that `replay` runs, so that the hands are tracked as they will be later."""
    appliance, recording = Appliance(config.scene, Knowledge.load(config.device.state_dir / "models")), Recording()
    with open_source(clip, config.camera) as footage, progress(footage.name, footage.duration) as advance:
        if footage.live:
            raise InputError(f"{footage.name} is a live camera. Make a clip with `catwalk record` first.")
        if footage.duration and spans[-1].start > footage.duration:
            raise InputError(f"{spans[-1]}: {footage.name} is only {footage.duration:.1f} s long.")
        for frame in footage:
            appliance.step(frame)
            if appliance.health.state == "ok":
                recording.add(frame.t, appliance.analysis.scene.sight.hands, appliance.analysis.scene.poses)
            advance(frame.t)
    return recording


def _report(old: Library, learned: Library, spans: list[Span], matches: list[Match]) -> Iterator[str]:
    for action in learned.actions:
        own = [span for span in spans if span.name == action.name]
        found = [match for match in matches if match.name == action.name]
        missed = [span for span in own if not any(span.holds(match.start, match.end) for match in found)]
        extra = [match for match in found if not any(span.holds(match.start, match.end) for span in own)]
        verb, kind = "Replaced" if action.name in old else "Learned", "on an article" if action.place else "a gesture"
        yield f"{verb} {action.name} ({kind}). Here it is found in {len(own) - len(missed)} of {len(own)} spans."
        if missed:
            yield f"  Not found at {_times(missed)}: unlike the other examples, or too like another action."
        if extra:
            yield f"  Also found at {_times(extra)}."
        if len(own) < ADVISED_EXAMPLES:
            yield f"  {ADVISED_EXAMPLES} examples or more would make it surer."


def _times(items: Sequence[Span] | Sequence[Match]) -> str:
    more = f" and {len(items) - MOST_LISTED} more" if len(items) > MOST_LISTED else ""
    return ", ".join(f"{item.start:.1f}" for item in items[:MOST_LISTED]) + f" s{more}"


def _save(path: Path, library: Library) -> None:
    try:
        write_atomically(path, library.dump())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
