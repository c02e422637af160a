"""Actions with and without rests between them, from pixels: taught at one simulated desk, looked for at the others."""

from random import Random
from typing import NamedTuple, get_args

from edge.extraction.extractor import Extractor
from edge.objects.actions.library import Library
from edge.objects.actions.tracker import Match
from edge.objects.actions.training import Recording, Span, learn
from edge.objects.dynamics.continuous import RATE, ContinuousActions, Moment
from edge.objects.shapes.silhouettes import Arms, Describer, Segment
from edge.simulator.desk import FACING, GESTURES, Desk, Side
from edge.simulator.desk_art import Surface
from edge.simulator.flowing import fidget, in_a_row
from edge.simulator.render.hand import RELAXED

ROUNDS, REST = 3, 0.7


class Film(NamedTuple):
    moments: list[tuple[Moment, list[Segment]]]
    spans: list[Span]

    def recording(self) -> Recording:
        recording = Recording()
        for moment, _ in self.moments:
            recording.add(*moment)
        return recording

    def continuous(self, library: Library) -> list[Match]:
        actions = ContinuousActions(library)
        return [match for each in self.moments for match in actions.step(*each)] + actions.finish()


def scripted(seed: int, rest: float) -> tuple[Desk, list[Span]]:
    """The same seed gives the same actions, whatever the rest."""
    surfaces, side, chance = get_args(Surface), get_args(Side)[seed % 4], Random(seed)
    desk, spans = Desk(seed, (480, 360), surface=surfaces[seed % len(surfaces)], fps=25), []
    arm = desk.person(side)[0]
    for turn in range(ROUNDS):
        arm.go(desk.clock + 0.8, 110 * FACING[side], RELAXED)
        arm.stay(arm.last.t + REST)
        spans += in_a_row(desk, arm, FACING[side], chance.sample(sorted(GESTURES), len(GESTURES)), rest, chance)
        fidget(desk, arm, FACING[side], 1.5, seed * ROUNDS + turn)
    return desk, spans


def filmed(seed: int, rest: float) -> Film:
    desk, spans = scripted(seed, rest)
    extractor, describer, moments = Extractor(), Describer(Arms(int), RATE), []
    for frame in desk.frames():
        sight = extractor.step(frame)
        moments.append((Moment(frame.t, sight.hands, {}), describer.step(sight)))
    return Film(moments, spans)


def cross_test(rested: list[Film], restless: list[Film]) -> dict[str, tuple[float, float]]:
    """Recall and precision."""
    found: dict[str, list[tuple[list[Match], list[Span]]]] = {}
    for teacher, lesson in enumerate(rested):
        library = learn(lesson.recording(), lesson.spans)
        for kind, films in (("rests", rested), ("no_rests", restless)):
            for film in films[:teacher] + films[teacher + 1 :]:
                found.setdefault(kind, []).append((film.continuous(library), film.spans))
                found.setdefault(f"{kind}_uncut", []).append((film.recording().matches(library), film.spans))
    return {kind: _scores(results) for kind, results in found.items()}


def _scores(results: list[tuple[list[Match], list[Span]]]) -> tuple[float, float]:
    right = sum(span.is_among(matches) for matches, spans in results for span in spans)
    return right / sum(len(spans) for _, spans in results), right / sum(len(matches) for matches, _ in results)
