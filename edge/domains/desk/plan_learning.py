"""Learns a plan from what was done in one or several demonstrations."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import dist
from statistics import fmean
from typing import TypeVar

from pydantic import ValidationError

from edge.domains.desk.deeds import Deed, Spot, Wording
from edge.domains.desk.plan import MAX_STEPS, PLACES, Plan, Step
from edge.errors import InputError
from edge.geometry import Point
from edge.mistakes import mistakes

WITHIN = Plan.model_fields["within"].default
LEAST_PATIENCE_S = 30
Agreed = TypeVar("Agreed")
Takes = dict[int, tuple[int, Deed]]
"""One step: by demonstration, its position there and what was done."""


def learn_plan(demonstrations: Sequence[Sequence[Deed]], name: str, wording: Wording = lambda deed: deed) -> Plan:
    lessons = [_steps_done(deeds) for deeds in demonstrations]
    if max(map(len, lessons)) > MAX_STEPS:
        raise InputError(f"A plan may have {MAX_STEPS} steps, and a demonstration has {max(map(len, lessons))}.")
    steps: list[Takes] = []
    for number, lesson in enumerate(lessons):
        _align(steps, number, lesson)
    steps.sort(key=lambda takes: fmean((place + 0.5) / len(lessons[n]) for n, (place, _) in takes.items()))
    pause = max((after.at - before.at for lesson in lessons for before, after in pairwise(lesson)), default=0)
    steps = [{number: (place, wording(deed)) for number, (place, deed) in takes.items()} for takes in steps]
    written = [_step(index, steps, len(lessons)) for index in range(len(steps))]
    try:
        return Plan(name=name, patience_s=max(round(3 * pause), LEAST_PATIENCE_S), steps=written)
    except ValidationError as error:
        raise InputError(f"The demonstrations make no plan: {mistakes(error, Plan)[0]}") from None


def _steps_done(deeds: Sequence[Deed]) -> list[Deed]:
    """Without the pickups that began a move, what was put back, and a gesture's repeats."""
    done: list[Deed] = []
    for deed in deeds:
        if deed.source:
            pickups = [each for each in done if each.do == "pickup" and each.object == deed.object]
            done = [each for each in done if each not in pickups[-1:]]
        repeats = done and deed.do not in PLACES and (done[-1].do, done[-1].object) == (deed.do, deed.object)
        if deed.do != "return" and not repeats:
            done.append(deed)
    return done


def _align(steps: list[Takes], number: int, lesson: list[Deed]) -> None:
    left = dict(enumerate(lesson))
    likenesses: tuple[Callable[[Deed, Deed], bool], ...] = (_same_places, _same_thing)
    for alike in likenesses:
        for place, deed in list(left.items()):
            for takes in steps:
                first = next(iter(takes.values()))[1]
                if number not in takes and first.do == deed.do and alike(first, deed):
                    takes[number] = place, left.pop(place)
                    break
    steps += [{number: take} for take in left.items()]


def _same_places(one: Deed, other: Deed) -> bool:
    if one.declared and one.do not in PLACES:
        return one.object == other.object
    return _near(one.spot, other.spot) and (not one.source or _near(one.source, other.source))


def _same_thing(one: Deed, other: Deed) -> bool:
    """Like things, of which one end of the move may be anywhere."""
    alike = one.kind == other.kind if one.kind and other.kind else bool(one.colour) and one.colour == other.colour
    return (
        alike
        and not one.declared
        and (not one.source or _near(one.spot, other.spot) or _near(one.source, other.source))
    )


def _near(one: Spot, other: Spot | None) -> bool:
    return other is not None and (dist(one.point, other.point) < WITHIN or one.zones[:1] == other.zones[:1] != ())


def _step(index: int, steps: list[Takes], lessons: int) -> Step:
    deeds = [deed for _, deed in steps[index].values()]
    do, spot = deeds[0].do, _place([deed.spot for deed in deeds])
    places = {"pickup": {"from": spot}, "putdown": {"to": spot}}.get(do, {"at": spot})
    if do == "move":
        places = {"from": _place([deed.source for deed in deeds if deed.source]), "to": spot}
    looks = {"object": _agreed(deed.kind for deed in deeds), "colour": _agreed(deed.colour for deed in deeds)}
    what = {"object": deeds[0].object} if deeds[0].declared and do not in PLACES else looks | places
    after = _after(index, steps, lessons)
    order = {"id": index + 1, "after": None if after == [index][:index] else after}
    return Step.model_validate({"do": do, "optional": len(deeds) < lessons} | what | order)


def _after(index: int, steps: list[Takes], lessons: int) -> list[int]:
    """The ids of the last steps that came before this one in every demonstration."""

    def precedes(first: int, then: int) -> bool:
        always = len(steps[first]) == lessons
        return first < then and always and all(steps[first][n][0] < place for n, (place, _) in steps[then].items())

    before = [other for other in range(index) if precedes(other, index)]
    return [other + 1 for other in before if not any(precedes(other, between) for between in before)]


def _place(spots: list[Spot]) -> Point | str | None:
    if zone := _agreed(spot.zones[0] if spot.zones else None for spot in spots):
        return zone
    x, y = (round(fmean(values), 3) for values in zip(*(spot.point for spot in spots), strict=True))
    return (x, y) if all(dist(spot.point, (x, y)) < WITHIN for spot in spots) else None


def _agreed(values: Iterable[Agreed]) -> Agreed | None:
    first, *others = values
    return first if all(other == first for other in others) else None
