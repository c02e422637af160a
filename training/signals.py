"""Makes the blackjack hand signals from the simulator's hand paths: `python -m training.signals`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from edge.domains.blackjack import signals
from edge.errors import InputError
from edge.extraction.sight import Hand
from edge.objects.actions.library import Action, Library
from edge.objects.actions.training import REPEATING, Recording, Span, learn
from edge.simulator.game.acts import DEALER, Act
from edge.simulator.table.film import Film, Wish

TRAINING, TESTING = range(8), range(100, 106)
WISHES = [Wish(move="new_dealer"), Wish(), Wish()]
JITTER = 0.03
"""The tracker's noise, in palm radii."""
SHARES = {"hit": (0.35, 1.0), "stand": (0.35, 1.0), "clear_hands": (0.25, 0.65)}
"""The part of each act that is the signal itself, without the reach that leads to it."""
SWINGS = {"hit": (1, 0.5, 1.1), "stand": (1j, 1.0, 3.0)}
"""The direction from the arm, and the least and greatest width in palm radii."""
HALF_THRESHOLD = -1.0
PALM = 42.0

Frames = list[tuple[float, list[Hand]]]


def main() -> None:
    recording, spans, clock = Recording(signals.STILL), [], 0.0
    for frames, labels in [*map(table, TRAINING), *map(swinging, range(40))]:
        for t, hands in frames:
            recording.add(clock + t, hands, {})
        spans += [span._replace(start=clock + span.start, end=clock + span.end) for span in labels]
        clock += frames[-1][0] + 10
    library = Library().updated(map(_adjusted, learn(recording, list(_visible(recording, spans))).actions))
    Path(signals.__file__).with_name(signals.FILE).write_bytes(library.dump())
    print(evaluate(library))


def table(seed: int) -> tuple[Frames, list[Span]]:
    """Every hand's path through a few rounds, in millimetres, and the signals among them."""
    film, rng = Film(seed, WISHES), np.random.default_rng(seed)
    figures = film.stage.figures
    framing = seed % 4 / 3  # The picture may end anywhere from the elbow to the shoulder.
    frames = []
    for t in np.arange(0, film.stage.seconds, 1 / film.stage.fps).tolist():
        postures = [posture for figure in figures for posture in figure.postures(t)]
        entries = [posture.elbow + framing * (posture.shoulder - posture.elbow) for posture in postures]
        frames.append((t, [_hand(id_, p.palm, entries[id_], p.radius, rng) for id_, p in enumerate(postures)]))
    first_hand = {figure.name: 2 * index for index, figure in enumerate(figures)}
    acts = [act for game in film.rounds for act in game.acts if act.kind in SHARES]
    return frames, [span for act in acts for span in _spans(act, first_hand, film)]


def _spans(act: Act, first_hand: dict[str, int], film: Film) -> list[Span]:
    start, end = (act.start + share * (act.end - act.start) for share in SHARES[act.kind])
    if act.who == DEALER:
        return [Span(name, start, end, first_hand["dealer"] + side) for side, name in enumerate(signals.HALVES)]
    travel = np.abs(np.diff(film.hand_paths(act, margin=0)[..., :2], axis=1)).sum(axis=(1, 2))
    return [Span(act.kind, start, end, first_hand[f"seat{act.who}"] + int(travel.argmax()))]


def swinging(seed: int) -> tuple[Frames, list[Span]]:
    """People repeat a signal more times than the simulator's players do."""
    rng, name = np.random.default_rng(seed), list(SWINGS)[seed % 2]
    (direction, narrowest, widest), swings = SWINGS[name], rng.integers(3, 7)
    seconds, width = swings * rng.uniform(0.16, 0.3), rng.uniform(narrowest, widest) * PALM * rng.choice((-1, 1))
    times = np.arange(0, seconds + 2, 0.05)
    path = direction * width / 2 * np.cos(np.pi * swings * np.clip((times - 1) / seconds, 0, 1))
    frames = [(t, [_hand(0, point, -8 * PALM, PALM, rng)]) for t, point in zip(times.tolist(), path, strict=True)]
    return frames, [Span(name, 1, 1 + seconds, 0)]


def _hand(id_: int, palm: complex, entry: complex, radius: float, rng: np.random.Generator) -> Hand:
    x, y = rng.normal((palm.real, palm.imag), JITTER * radius).tolist()
    return Hand(id_, (x, y), (x, y), radius, (entry.real, entry.imag), (0, 0))


def _visible(recording: Recording, spans: list[Span]) -> Iterator[Span]:
    """Leaves out the taps that do not move the palm, and signals that run on into other motion."""
    for span in spans:
        with suppress(InputError):
            motion = recording.example(span).motion
            repeats = span.name not in SWINGS or motion.shape.winding > REPEATING
            if repeats and max(abs(motion.start - span.start), abs(motion.end - span.end)) < 0.25:
                yield span


def _adjusted(action: Action) -> Action:
    """A half of a clearing counts only beside the other, so it can be judged more loosely than a signal."""
    if action.name in signals.HALVES:
        return action.model_copy(update={"threshold": HALF_THRESHOLD})
    return action.model_copy(update={"winding": (REPEATING, action.winding[1])})


def evaluate(library: Library) -> dict[str, int]:
    """Counts on tables that were not trained on. As in the domain, only players signal and only dealers clear."""
    counts: Counter[str] = Counter()
    for frames, spans in map(table, TESTING):
        dealers, players = signals.Signals(library), signals.Signals(library)
        dealer = {span.hand for span in spans if span.name in signals.HALVES}
        found = []
        for t, hands in frames:
            cleared = dealers.step(t, [hand for hand in hands if hand.id in dealer], cards_out=False)
            found += [match for match in cleared if match.name == "clear_hands"]
            found += players.step(t, [hand for hand in hands if hand.id not in dealer], cards_out=True)
        made = [
            s._replace(name="clear_hands") if s.name in signals.HALVES else s for s in spans if s.name != "clear_left"
        ]
        counts.update(f"{span.name} made" for span in made)
        for match in found:
            true = any(span.is_among([match]) for span in made)
            counts[f"{match.name} {'found' if true else 'false'}"] += 1
    return dict(sorted(counts.items()))


if __name__ == "__main__":
    main()
