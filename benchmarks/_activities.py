"""Scoring that the activity benchmarks share. A count `KEY` is out of the count `of KEY`."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from edge.domains.desk.activities.labelling import NOTHING, Reading
from edge.domains.desk.activities.model import Model
from edge.domains.desk.activities.narrator import WORTH_SAYING, next_label, next_thing
from edge.domains.desk.activities.spans import Labelled
from edge.domains.desk.activities.story import Story
from edge.domains.desk.activities.tracks import GAP, RATE
from edge.domains.desk.activities.truth import Lesson, following, label_of, things_in_hand


def shares(counts: Counter[str]) -> dict[str, float]:
    return {
        key[3:]: counts[key[3:]] / total for key, total in sorted(counts.items()) if key.startswith("of ") and total
    }


def tally(counts: Counter[str], **results: bool) -> None:
    for key, right in results.items():
        counts.update({key: int(right), f"of {key}": 1})


def anticipation_counts(
    model: Model, readings: Sequence[Reading], spans: Sequence[Labelled], taught: Sequence[Sequence[Labelled]]
) -> Counter[str]:
    """After each window, from the past alone, against two baselines.

    They are the usual successor of the present sub-activity in `taught`, and the object nearest the hand.
    """
    names, story, counts = model.names.sub_activities, Story(model.names.counts), Counter[str]()
    things, usual = (
        things_in_hand(Lesson([[each.tracks for each in readings]], spans)),
        _usual_successors(taught, names),
    )
    for reading in readings:
        story.add(reading)
        coming, (guess, chance) = following(spans, reading.tracks.end / RATE), next_label(model, story, reading)
        label, now = label_of(coming.name, names) if coming else NOTHING, reading.labels[-1, 0]
        if coming:
            tally(counts, next=guess == label, next_by_usual_successor=usual.get(now) == label)
        if coming and coming in things and len(reading.tracks.names) > 1:
            ours = next_thing(model, story, reading, guess)[0]
            nearest = reading.tracks.names[int(reading.signals.reach[-1, :, GAP].argmin())]
            tally(counts, next_object=ours == things[coming], next_object_by_nearest=nearest == things[coming])
        if chance >= WORTH_SAYING and now != NOTHING:
            tally(counts, next_when_said=guess == label)
    return counts


def _usual_successors(taught: Sequence[Sequence[Labelled]], names: Sequence[str]) -> dict[int, int]:
    pairs: Counter[tuple[int, int]] = Counter()
    for spans in taught:
        labels = [NOTHING, *(label_of(span.name, names) for span in spans)]
        pairs.update(pair for pair in pairwise(labels) if pair[0] != pair[1])
    return dict(pair for pair, _ in reversed(pairs.most_common()))
