"""Holds what was told of a clip against its table."""

from collections.abc import Sequence
from itertools import pairwise

from edge.domains.desk.activities.events import ActivityEvent, SubActivityEvent
from edge.domains.desk.activities.labelling import read
from edge.domains.desk.activities.model import Model
from edge.domains.desk.activities.narrator import Narrator
from edge.domains.desk.activities.spans import Labelled
from edge.domains.desk.activities.tracks import RATE
from edge.domains.desk.activities.truth import Episode, Lesson
from edge.events import Event

LATE_S = 6.0
"""An activity may be told this long after its end."""


def narrate(model: Model, lesson: Lesson) -> list[Event]:
    """The events that the device would send. Each history counts as a person."""
    events: list[Event] = []
    for person, history in enumerate(lesson.windows):
        narrator = Narrator(model, person, lambda _: None)
        for tracks in history:
            events += narrator.hear(tracks.end / RATE, read(model.mrf, model.trust, tracks))
    return events


def told_spans(events: Sequence[Event]) -> list[Labelled]:
    """Each sub-activity lasts until that person's next event."""
    told = sorted((e for e in events if isinstance(e, SubActivityEvent)), key=lambda event: event.person or 0)
    return [Labelled(one.name, one.start, other.start) for one, other in pairwise(told) if one.name]


def shared_seconds(span: Labelled, told: Sequence[Labelled]) -> float:
    return sum(max(min(span.end, each.end) - max(span.start, each.start), 0) for each in told if each.name == span.name)


def is_found(span: Labelled, told: Sequence[Labelled]) -> bool:
    return shared_seconds(span, told) >= (span.end - span.start) / 3


def announces(event: Event, episode: Episode) -> bool:
    in_time = episode.start < event.t < episode.end + LATE_S
    return isinstance(event, ActivityEvent) and event.name == episode.name and in_time
