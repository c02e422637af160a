"""Says what one person is doing and will do next, or keeps quiet if it is unsure."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from edge.domains.desk.activities.events import ActivityEvent, AffordanceEvent, AnticipationEvent, SubActivityEvent
from edge.domains.desk.activities.labelling import NOTHING, Reading
from edge.domains.desk.activities.model import Model
from edge.domains.desk.activities.story import Run, Story
from edge.domains.desk.activities.tracks import RATE
from edge.events import Event
from native.segments import ARM_SEEN

BEGINS, LASTS = 0.9, 0.1
"""The chance that an activity needs to be announced, and then to go on."""
COVERED = 0.75
"""A classifier must choose even among strange things, so this share of the activity's usual parts must also be seen."""
BARE = 0.5
"""What a part counts for if no thing bears it out."""
UNDERSTOOD = 5 * RATE
WORTH_SAYING, WORTH_NAMING = 0.7, 0.5
"""The chance that the next sub-activity needs, and that its object needs."""


class Need(NamedTuple):
    label: int
    times: float
    weight: float


def next_label(model: Model, story: Story, reading: Reading) -> tuple[int, float]:
    """The likeliest sub-activity, even if it is likelier still that none comes."""
    chances = model.next_label.chances(story.outlook(reading))[1:].tolist()
    return 1 + chances.index(max(chances)), max(chances)


def next_thing(model: Model, story: Story, reading: Reading, label: int) -> tuple[str | None, float]:
    chances = model.next_thing.chances(story.prospects(reading, label))[:, 1].tolist()
    return max(zip(reading.tracks.names, chances, strict=True), key=lambda pair: pair[1], default=(None, 0))


class Narrator:
    def __init__(self, model: Model, person: int | None, kind_of: Callable[[str], str | None]) -> None:
        self._model, self._person, self._kind_of = model, person, kind_of
        self._needs = list(map(_needs, model.needs.tolist(), model.telling.tolist()))
        self._within_activities = model.telling.sum(axis=0).tolist()
        self._story = Story(model.names.counts)
        self._activity, self._arrived = NOTHING, 0
        self._said: tuple[int, int, str | None] = NOTHING, 0, None
        self._uses: dict[str, int] = {}
        self._foreseen: tuple[int, str | None] = NOTHING, None

    def hear(self, t: float, reading: Reading) -> list[Event]:
        if not self._story.runs:  # a history starts before its first hand, and nothing that is told may
            self._arrived = reading.tracks.first + int(reading.tracks.arms[..., ARM_SEEN].any(axis=1).argmax())
        runs, last = self._story.add(reading), reading.tracks.last
        events = [*self._judge_activity(t), *(event for run in runs for event in self._tell(t, run))]
        if not last:
            return [*events, *self._anticipate(t, reading)]
        return [*events, *self._tell(t, Run(NOTHING, self._story.end, 0)), *self._turn_to(t, NOTHING, None)]

    def _tell(self, t: float, run: Run) -> Iterator[Event]:
        said, start = self._said, max(run.start, self._arrived) / RATE
        if not self._is_credible(run):
            run = Run(NOTHING, run.start, run.end)
        self._said = run.label, run.start, run.thing
        if run.label == NOTHING and said[0] != NOTHING:
            yield SubActivityEvent(t=t, person=self._person, name=None, start=start)
        if run.label == NOTHING or said == self._said:
            return
        names, thing = self._model.names, run.thing
        yield SubActivityEvent(
            t=t, person=self._person, name=names.sub_activities[run.label - 1], start=start,
            object=thing, kind=thing and self._kind_of(thing), affordance=thing and self._use(run.uses[thing]),
            activity=self._activity_name(),
        )  # fmt: skip
        for name, use in run.uses.items():
            if self._uses.get(name) != use:
                kind = self._kind_of(name)
                yield AffordanceEvent(
                    t=t, person=self._person, name=self._use(use), start=start, object=name, kind=kind
                )
        self._uses = run.uses

    def _is_credible(self, run: Run) -> bool:
        """A bare hand does all sorts of things. What it only ever did as part of an activity needs one going on."""
        usual = self._model.usual[run.label]
        in_place = self._within_activities[run.label] < COVERED or self._activity != NOTHING
        return run.seen_to - run.start >= usual.steps and (run.thing is not None if usual.thing else in_place)

    def _judge_activity(self, t: float) -> Iterator[Event]:
        runs = self._story.recent(self._model.horizon)
        done = [0.0] * len(self._model.usual)
        for run in runs:
            if run.seen_to - run.start >= self._model.usual[run.label].steps:
                done[run.label] += 1 if run.uses else BARE
        covered = [activity for activity, needs in enumerate(self._needs) if _covers(done, needs)]
        if not covered and self._activity == NOTHING:
            return
        chances = self._model.activity.chances(self._story.profile(runs)).tolist()
        if sure := [activity for activity in covered if chances[activity] >= BEGINS]:
            yield from self._turn_to(t, sure[0], chances[sure[0]])
        elif chances[self._activity] < LASTS or not runs:
            yield from self._turn_to(t, NOTHING, None)

    def _turn_to(self, t: float, activity: int, chance: float | None) -> Iterator[Event]:
        if activity != self._activity:
            self._activity = activity
            yield ActivityEvent(t=t, person=self._person, name=self._activity_name(), chance=chance)

    def _anticipate(self, t: float, reading: Reading) -> Iterator[Event]:
        """Nothing is foreseen of someone whose present work is not understood, or who has handled nothing lately."""
        if reading.labels[-1, 0] == NOTHING or not any(run.thing for run in self._story.recent(UNDERSTOOD)):
            self._foreseen = NOTHING, None
            return
        label, chance = next_label(self._model, self._story, reading)
        if chance < WORTH_SAYING:
            return
        likeliest, its_chance = next_thing(self._model, self._story, reading, label)
        thing = likeliest if its_chance >= WORTH_NAMING else None
        if (label, thing) != self._foreseen:
            self._foreseen, name = (label, thing), self._model.names.sub_activities[label - 1]
            kind = thing and self._kind_of(thing)
            yield AnticipationEvent(t=t, person=self._person, name=name, object=thing, kind=kind, chance=chance)

    def _use(self, label: int) -> str:
        return self._model.names.affordances[label - 1]

    def _activity_name(self) -> str | None:
        return self._model.names.activities[self._activity - 1] if self._activity != NOTHING else None


def _needs(counts: list[float], weights: list[float]) -> list[Need]:
    return [Need(label, count, weights[label]) for label, count in enumerate(counts) if count > 0]


def _covers(done: list[float], needs: list[Need]) -> bool:
    met = sum(need.weight * min(done[need.label] / need.times, 1) for need in needs)
    return met >= COVERED * sum(need.weight for need in needs) > 0
