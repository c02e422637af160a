"""Guesses for the follower and the verifier to learn from, and what each should say about them."""

import cmath
from collections import deque
from random import Random
from typing import NamedTuple

from edge.extraction.hands.nets import PALM_OUTPUTS, encode, find_hands
from edge.extraction.hands.palm import Palm
from edge.models.net import Net
from training.hands.example import FRAMED, UNKNOWN, Example, Labels, Truth

NO_HAND = [0.0] + [UNKNOWN] * (PALM_OUTPUTS - 1)
MISTAKES_KEPT, LURES = 30_000, 60_000


class Reach(NamedTuple):
    """How far from a guess a net must find a hand, in radii."""

    found: float
    missed: float
    """From here on, it must say that there is none."""
    errors: tuple[float, ...]
    """The spreads of the guesses that it will be given."""
    least_radius: float
    """In cells."""


def near(hand: Truth | Palm, error: float, chance: Random) -> Palm:
    turn = chance.gauss(0, 0.1 + 0.5 * error) if chance.random() > 0.15 * error else chance.uniform(-3, 3)
    offset, growth = complex(chance.gauss(0, error), chance.gauss(0, error)), chance.gauss(0, 0.1 + 0.22 * error)
    return Palm(hand.centre + hand.axis * offset, hand.axis * cmath.exp(complex(growth, turn)))


def target(guess: Palm, labels: Labels, reach: Reach) -> list[float] | None:
    """None where either answer would do."""

    def away(hand: Truth) -> float:
        return abs(hand.centre - guess.centre) / max(abs(hand.axis), 0.7 * guess.radius)

    def mismatch(hand: Truth) -> float:
        return away(hand) + 0.3 * abs(cmath.phase(hand.axis / guess.axis))

    close = [hand for hand in labels.hands + labels.doubtful if away(hand) < reach.missed]
    close = [hand for hand in close if 0.3 < abs(hand.axis) / guess.radius < 2.4]
    if not close:
        return NO_HAND
    hand = min(close, key=mismatch)
    if hand in labels.doubtful or away(hand) > reach.found or not 0.5 < abs(hand.axis) / guess.radius < 2:
        return None
    place = encode(guess, Palm(*hand[:4]))
    return [1.0, *place[:-2], *(place[-2:] if hand.forearm else [UNKNOWN] * 2), hand.holding, hand.down]


class GuessMaker:
    """Guesses near hands, and others: most of those where the finder or this net itself has been led astray."""

    def __init__(self, examples: list[Example], reach: Reach, finder: Net, chance: Random) -> None:
        self._examples = [example for example in examples if example.labels.radius >= reach.least_radius]
        self._reach, self._chance = reach, chance
        self._mistakes = deque[tuple[Example, Palm]]()
        for example in chance.sample(self._examples, min(len(self._examples), LURES)):
            example = example.framed(chance) if chance.random() < FRAMED else example
            for claim in find_hands(example.pyramid(), finder, chance.choice((1.4, 2, 3)), -2)[:4]:
                self.remember(example, claim)
        self._lures, self._mistakes = list(self._mistakes), deque(maxlen=MISTAKES_KEPT)

    def make(self) -> tuple[Example, Palm, list[float]]:
        chance, ways = self._chance, (self._near_a_hand, self._elsewhere, self._at_a_lure, self._at_a_mistake)
        pick = chance.choices(ways, (0.48, 0.22, 0.16, 0.14))[0]
        while True:
            example, guess = pick()
            if guess and example.holds(guess.centre, 1.2 * guess.radius):
                wanted = target(guess, example.labels, self._reach)
                if wanted and bool(wanted[0]) == (pick == self._near_a_hand):
                    return example, guess, wanted

    def remember(self, example: Example, claim: Palm) -> None:
        """A place where a net sees a hand, if there is none. A net follows its own lead, so must not err there."""
        trusted = example.labels.complete or self._chance.random() < 0.3
        large = claim.radius > 0.75 * self._reach.least_radius
        if trusted and large and target(claim, example.labels, self._reach) is NO_HAND:
            self._mistakes.append((example, claim))

    def _example(self) -> Example:
        example = self._chance.choice(self._examples)
        return example.framed(self._chance) if self._chance.random() < FRAMED else example

    def _near_a_hand(self) -> tuple[Example, Palm | None]:
        chance, example = self._chance, self._example()
        hands = example.labels.hands
        return example, near(chance.choice(hands), chance.choice(self._reach.errors), chance) if hands else None

    def _at_a_lure(self) -> tuple[Example, Palm | None]:
        example, claim = self._chance.choice(self._lures)
        return example, near(claim, 0.15, self._chance)

    def _at_a_mistake(self) -> tuple[Example, Palm | None]:
        example, claim = self._chance.choice(self._mistakes if len(self._mistakes) > 500 else self._lures)
        return example, near(claim, 0.15, self._chance)

    def _elsewhere(self) -> tuple[Example, Palm | None]:
        example = self._example()
        chance, labels, kind = self._chance, example.labels, self._chance.random()
        axis = cmath.rect(chance.uniform(self._reach.least_radius, 1.7 * labels.radius), chance.uniform(0, 7))
        if kind < 0.35 and labels.hands:
            hand = chance.choice(labels.hands)
            if kind < 0.2:  # down the arm
                way = hand.forearm or hand.axis
                return example, near(Truth(hand.centre - way * chance.uniform(2, 6), way), 0.3, chance)
            finger = hand.centre + (hand.tip - hand.centre) * chance.random() + hand.axis * 1j * chance.uniform(-1, 1)
            size = max(chance.uniform(0.25, 0.4), 1.8 / abs(hand.axis))  # a finger must not pass for an arm
            return example, Palm(finger, hand.axis * cmath.rect(size, chance.gauss(0, 0.5)))
        if kind < 0.8 and labels.decoys:
            decoy = chance.choice(labels.decoys)
            return example, near(decoy._replace(axis=decoy.axis or axis), 0.5, chance)
        return example, Palm(
            complex(chance.uniform(0, example.columns), chance.uniform(0, example.planes.shape[1])), axis
        )
