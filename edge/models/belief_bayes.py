"""Naive Bayes: pools independent evidence about which class something has."""

from collections.abc import Iterable, Mapping
from math import exp


def posterior(log_prior: Mapping[str, float], evidence: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Each piece of evidence is a log likelihood by class. The likeliest class comes first."""
    scores = dict(log_prior)
    for likelihoods in evidence:
        for name in scores:
            scores[name] += likelihoods[name]
    best = max(scores.values())
    weights = {name: exp(score - best) for name, score in sorted(scores.items(), key=lambda pair: -pair[1])}
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}
