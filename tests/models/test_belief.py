from itertools import product
from math import log

import numpy as np
import pytest

from edge.models.belief import TRUST, Example, Network, fading
from edge.models.belief_bayes import posterior

LESSON = Example(np.array([[0, 1], [0, 0], [1, 1], [1, 1], [2, 0], [2, 1]]), np.array([0, 0, 1, 1, 1, 0]))


def test_tables_are_the_shares_counted_in_the_examples():
    network = Network.learn([LESSON], 2, (3, 2))
    assert network.transitions[1] == pytest.approx([1 / 3, 2 / 3], abs=0.01)
    assert network.tables[0][0] == pytest.approx([2 / 3, 0, 1 / 3], abs=0.02)
    assert min(network.tables[0][0]) > 0


def test_rolling_out_agrees_with_summing_over_every_history():
    network, roots = Network.learn([LESSON], 2, (3, 2)), LESSON.roots[1:]
    totals = np.zeros(2)
    for history in product((0, 1), repeat=len(roots)):
        chance = network.start[history[0]]
        for tick, phase in enumerate(history):
            chance *= network.transitions[history[tick - 1]][phase] if tick else 1
            chance *= (network.tables[0][phase][roots[tick, 0]] * network.tables[1][phase][roots[tick, 1]]) ** TRUST
        totals[history[-1]] += chance
    assert network.roll_out(roots)[-1] == pytest.approx(totals / totals.sum())


def test_belief_fades_until_it_is_charged_again():
    assert fading(np.array([0.8, 0, 0.1, 0.9]), 1) == pytest.approx([0.8, 0.4, 0.2, 0.9])


def test_evidence_is_pooled_without_underflow():
    beliefs = posterior({"a": log(0.75), "b": log(0.25)}, [{"a": -2000, "b": -2000 + log(3)}] * 2)
    assert list(beliefs.items()) == [("b", pytest.approx(0.75)), ("a", pytest.approx(0.25))]
