import tracemalloc

import numpy as np
import pytest

from benchmarks._hmm import as_hmmlearn
from edge.models.hmm import Hmm, baum_welch, log_likelihood, viterbi
from edge.models.hmm_bank import LEAST_VARIANCE, NAT, Bank, quantised
from edge.models.hmm_shapes import Shape, learn_shape
from native.forward import TOTAL_BITS


def random_model(seed, free_end=True):
    rng = np.random.default_rng(seed)
    transitions = rng.uniform(0.1, 1, (6, 6))
    transitions = np.triu(np.tril(transitions, 2)) if seed % 2 else transitions
    end = np.ones(6) if free_end else rng.dirichlet(np.ones(6))
    transitions /= transitions.sum(axis=1, keepdims=True)
    return Hmm(rng.dirichlet(np.ones(6)), transitions, end, rng.normal(size=(6, 4)), rng.uniform(0.2, 1, (6, 4)))


SEQUENCES = np.random.default_rng(99).normal(size=(8, 45, 4))


@pytest.mark.parametrize("seed", range(4))
def test_likelihood_viterbi_and_training_agree_with_hmmlearn(seed):
    model = random_model(seed)
    peer = as_hmmlearn(model)
    assert log_likelihood(model, SEQUENCES) == pytest.approx([peer.score(each) for each in SEQUENCES])
    assert viterbi(model, SEQUENCES).tolist() == [peer.predict(each).tolist() for each in SEQUENCES]
    peer.set_params(n_iter=1, covars_prior=0).fit(SEQUENCES.reshape(-1, 4), [45] * 8)
    trained = baum_welch(model, SEQUENCES, 1e-6)
    busy = peer.predict_proba(SEQUENCES.reshape(-1, 4), [45] * 8).sum(axis=0) > 3
    assert trained.start == pytest.approx(peer.startprob_, abs=0.005)
    assert trained.transitions[busy] == pytest.approx(peer.transmat_[busy], abs=0.005)
    assert trained.means[busy] == pytest.approx(peer.means_[busy], abs=0.005)
    assert trained.variances[busy] == pytest.approx(peer.covars_.diagonal(axis1=1, axis2=2)[busy], abs=0.005)


def test_training_never_lowers_the_likelihood_and_keeps_the_topology():
    model, totals = random_model(1, free_end=False), []
    for _ in range(15):
        totals.append(log_likelihood(model, SEQUENCES).sum())
        model = baum_welch(model, SEQUENCES, 0.05)
    assert (np.diff(totals) > 0).all()
    assert not np.tril(model.transitions, -1).any()


def test_fixed_point_follows_floating_point():
    models = [random_model(seed, free_end=False) for seed in range(10)]
    floating = np.column_stack([log_likelihood(model, SEQUENCES) for model in models])
    assert np.array([Bank(models).score(each) for each in SEQUENCES]) == pytest.approx(floating, rel=1e-3)


def test_a_stream_is_scored_at_every_frame_and_holds_no_memory():
    model, observations = random_model(1), quantised(SEQUENCES[0])
    bank = Bank([model])
    for count in range(1, 46):
        bank.push(observations[count - 1 : count])
        assert bank.scores() == pytest.approx(log_likelihood(model, SEQUENCES[:1, :count]), rel=2e-3)
    many = np.tile(observations, (1000, 1))
    tracemalloc.start()
    bank.push(many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000


def test_endless_input_saturates():
    sharp = random_model(1)._replace(means=np.full((6, 4), -16.0), variances=np.full((6, 4), LEAST_VARIANCE))
    bank, worst, scores = Bank([sharp]), quantised(np.full((500_000, 4), 1e9)), []
    for _ in range(11):
        bank.push(worst)
        scores.append(bank.scores()[0])
    assert (np.diff(scores) <= 0).all()
    assert scores[-1] == scores[-2] == pytest.approx(-(2**TOTAL_BITS) / NAT)


def test_the_bank_refuses_what_it_cannot_hold():
    with pytest.raises(ValueError, match="do not fit"):
        Bank([random_model(0)._replace(variances=np.zeros((6, 4)))])
    with pytest.raises(ValueError, match="4 features"):
        Bank([random_model(0)]).score(np.zeros((5, 2)))


def test_a_shape_ignores_speed_place_size_and_the_turn_that_it_is_told():
    path = np.array([0, 3, 3 + 2j])
    moved = 5 * np.exp(0.7j) * np.array([0, 0, 0.1, 2.5, 3, 3 + 1j, 3 + 2j]) + 40
    assert Shape(moved).features(0.7) == pytest.approx(Shape(path).features(), abs=1e-6)
    assert np.isfinite(Shape(np.zeros(3, complex)).features()).all()


def test_only_motion_that_repeats_gets_loops():
    assert not np.tril(learn_shape([np.array([0, 3, 3 + 2j])]).transitions, -1).any()
    assert np.tril(learn_shape([np.array([0, 1, 0, 1, 0, 1, 0], complex)]).transitions, -1).max() > 0.1
