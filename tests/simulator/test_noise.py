import pytest

from edge.domains.blackjack.rules import Rules
from edge.simulator.game.game import Game
from edge.simulator.noise import Noise, measured_confidences


def heard(rate):
    game, noise = Game(Rules(), 1), Noise(rate, seed=2)
    return [event for _ in range(150) for _, event in noise.tell(game.round())]


def test_events_are_invented_lost_and_changed_at_the_rate_asked():
    clean, noisy = ({(e.at, e.seat, e.kind, e.rank) for e in heard(rate)} for rate in (0, 0.05))
    assert len(clean - noisy) / len(clean) == pytest.approx(0.10, abs=0.015)  # lost or changed
    assert len(noisy - clean) / len(clean) == pytest.approx(0.10, abs=0.015)  # invented or changed


def test_false_confidences_overlap_true_ones():
    sources = measured_confidences().values()
    assert max(max(source["false"]) for source in sources) > min(min(source["true"]) for source in sources)
