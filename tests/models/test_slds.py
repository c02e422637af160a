import numpy as np
import pytest

from benchmarks._dynamics.enumeration import disagreement, exact, joint, tiny_case
from edge.models.slds import Filter, Slds, sample
from edge.models.slds_inference import variational, viterbi
from edge.models.slds_learning import from_labels, improved


def turning(angle):
    return 0.97 * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


TWO_WAYS = Slds(
    start=np.array([0.5, 0.5]),
    switches=np.array([[0.97, 0.03], [0.03, 0.97]]),
    dynamics=np.array([turning(0.5), turning(-0.5)]),
    drifts=np.zeros((2, 2)),
    noises=np.array([0.1 * np.eye(2)] * 2),
    blur=0.01 * np.eye(2),
    mean=np.ones(2),
    spread=np.eye(2),
)


def observed(steps, seed):
    rng = np.random.default_rng(seed)
    regimes, states = sample(TWO_WAYS, steps, rng)
    return regimes, states + rng.normal(0, 0.1, states.shape)


def test_both_methods_agree_with_enumeration():
    worst = disagreement(8, blur=0.01)
    assert worst["viterbi_gap"] < 1e-9
    assert worst["variational_error"] < 0.02
    assert worst["variational_gap"] < 0.05


@pytest.mark.parametrize("seed", range(4))
def test_in_heavy_noise_the_bound_never_falls_nor_passes_the_likelihood(seed):
    case = tiny_case(seed, blur=1.0)
    bounds = variational(*case, shares=np.full((6, 2), 0.5)).bounds
    assert np.diff([*bounds, exact(*case)[1]]).min() > -1e-9
    path, score = viterbi(*case)
    assert score == pytest.approx(joint(*case, path))


def test_the_bound_is_exact_when_the_regimes_are_alike():
    model, observations = tiny_case(0, blur=0.5)
    model = model._replace(**{name: getattr(model, name)[[0, 0]] for name in ("dynamics", "drifts", "noises")})
    assert variational(model, observations).bounds[-1] == pytest.approx(exact(model, observations)[1])


def test_the_filter_agrees_with_enumeration_on_the_last_regime():
    model, observations = tiny_case(1, blur=0.05)
    online = Filter(model)
    for steps, observation in enumerate(observations, 1):
        online.step(observation)
        assert online.chances == pytest.approx(exact(model, observations[:steps])[0][-1], abs=0.01)


def test_the_filter_survives_a_wild_observation_and_a_forecast_changes_nothing():
    online = Filter(TWO_WAYS)
    for observation in [*observed(20, 0)[1], np.array([1e6, -1e6]), None]:
        online.step(observation)
    ahead = online.forecast()
    online.step(None)
    assert online.estimate == pytest.approx(ahead)
    assert online.chances.sum() == pytest.approx(1)


def test_em_recovers_the_dynamics_from_poor_labels():
    regimes, observations = observed(400, 1)
    poor = np.where(np.random.default_rng(2).random(400) < 0.35, 1 - regimes, regimes)
    model, shares, bounds = from_labels([observations], [poor]), [np.eye(2)[poor]], []
    for _ in range(12):
        model, shares, bound = improved(model, [observations], shares)
        bounds.append(bound)
    assert np.diff(bounds).min() > 0
    assert model.dynamics == pytest.approx(TWO_WAYS.dynamics, abs=0.06)
    regimes, observations = observed(200, 3)
    assert np.mean(viterbi(model, observations)[0] == regimes) > 0.95
