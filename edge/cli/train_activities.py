"""The part of `catwalk train` that learns sub-activities, affordances and activities."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import PureWindowsPath

from edge.camera.settings import Source
from edge.cli.clips import watch
from edge.config.schema import Config
from edge.domains.desk.activities.learning import learn
from edge.domains.desk.activities.model import Model
from edge.domains.desk.activities.review import announces, is_found, narrate, told_spans
from edge.domains.desk.activities.spans import Labelled
from edge.domains.desk.activities.tracks import RATE
from edge.domains.desk.activities.truth import Lesson, episodes, vocabulary
from edge.domains.desk.activities.windows import collect
from edge.errors import InputError
from edge.objects.actions.training import Span

OVERLAP_S = 0.5
ADVISED_EXAMPLES = 5
ANY_USE = "in_use"


def teach_activities(clips: Sequence[Source], spans: list[Labelled], config: Config) -> tuple[Model, list[str]]:
    """Also gives a report."""
    if config.scene.domain != "desk":
        raise InputError(f'Activities are learned at a desk, and this config has domain = "{config.scene.domain}".')
    if not any(span.affordance for span in spans):
        spans = [span._replace(affordance=ANY_USE) for span in spans]
    vocabulary(spans)  # too many names are refused before any clip is watched
    lessons = [_lesson(clip, own, config) for clip, own in _by_clip(clips, spans).items()]
    model = learn(lessons)
    return model, list(_report(model, lessons))


def _by_clip(clips: Sequence[Source], spans: Sequence[Labelled]) -> dict[Source, list[Labelled]]:
    owned: dict[Source, list[Labelled]] = {clip: [] for clip in clips}
    by_cell = {cell: _named_clip(clips, cell) for cell in sorted({span.clip for span in spans})}
    for span in spans:
        owned[by_cell[span.clip]].append(span)
    for clip, own in owned.items():
        if not own:
            raise InputError(f"No row of the table is about {clip}.")
        for one, other in pairwise(own):
            if one.end - other.start > OVERLAP_S:
                raise InputError(f"{_span(one)} overlaps {_span(other)} in {clip}. A person does one thing at a time.")
    return owned


def _named_clip(clips: Sequence[Source], cell: str) -> Source:
    """The cell may leave out the folders and the suffix."""
    if not cell and len(clips) > 1:
        raise InputError("With several clips, every row of the table must name its own in a `clip` column.")
    wanted, paths = PureWindowsPath(cell), {clip: PureWindowsPath(str(clip)) for clip in clips}
    named = [clip for clip, path in paths.items() if not cell or wanted.name.casefold() in _short_names(path)]
    named = [clip for clip in named if paths[clip].parent.name == wanted.parent.name] if len(named) > 1 else named
    if len(named) != 1:
        raise InputError(f"The table's clip {cell!r} is {'more than one' if named else 'none'} of the clips given.")
    return named[0]


def _short_names(path: PureWindowsPath) -> tuple[str, str]:
    return path.name.casefold(), path.stem.casefold()


def _lesson(clip: Source, spans: list[Labelled], config: Config) -> Lesson:
    windows = collect(watch(clip, config, _span(spans[-1])))
    if not any(s.start * RATE < each.end and each.first < s.end * RATE for each in chain(*windows) for s in spans):
        raise InputError(f"No hand is seen during the spans of {clip}. Check with `catwalk replay --annotate`.")
    return Lesson(windows, spans)


def _span(row: Labelled) -> Span:
    return Span(row.name, row.start, row.end)


def _report(model: Model, lessons: Sequence[Lesson]) -> Iterator[str]:
    results: dict[str, list[bool]] = defaultdict(list)
    for lesson in lessons:
        told = told_spans(events := narrate(model, lesson))
        for span in lesson.spans:
            results[f"sub-activity {span.name}"].append(is_found(span, told))
        for episode in episodes(lesson.spans):
            results[f"activity {episode.name}"].append(any(announces(event, episode) for event in events))
    for name, found in sorted(results.items(), reverse=True):
        advice = f" {ADVISED_EXAMPLES} or more would make it surer." * (len(found) < ADVISED_EXAMPLES)
        yield f"Learned the {name}. Here it is found in {sum(found)} of {len(found)} examples.{advice}"
    yield "These take the place of all the sub-activities and activities that were known before."
