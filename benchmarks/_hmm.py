"""The fixed-point forward kernel beside hmmlearn, for the `kernels` benchmark."""

import numpy as np
from hmmlearn.hmm import GaussianHMM

from benchmarks._strokes import Strokes
from benchmarks._support import cpu_seconds, show
from edge.geometry import Array
from edge.models.hmm import Hmm, log_likelihood
from edge.models.hmm_bank import Bank
from edge.models.hmm_shapes import STEPS, Shape, learn_shape

MODELS = 10
FRAMES = 45
TIMED = 50


def compare_hmms() -> dict[str, float]:
    """Prints a table and returns `hmm_vs_hmmlearn` and `hmm_agreement`."""
    strokes = Strokes()
    examples = strokes.examples(strokes.people[0], 20)[:MODELS]
    # hmmlearn has no weights for the last state, so both sides go without.
    models = [learn_shape([strokes.paths[index] for index in each])._replace(end=np.ones(6)) for each in examples]
    gestures = np.stack([Shape(path).features()[np.arange(FRAMES) * STEPS // FRAMES] for path in strokes.paths])
    bank, timed = Bank(models), gestures[:: len(gestures) // TIMED]
    ours = cpu_seconds(lambda: [bank.score(gesture) for gesture in timed]) / len(timed)
    theirs = min(_peer_seconds(models, timed, implementation) for implementation in ("log", "scaling"))
    fixed = np.array([bank.score(gesture) for gesture in gestures])
    floating = np.column_stack([log_likelihood(model, gestures) for model in models])
    agreement = float((fixed.argmax(axis=1) == floating.argmax(axis=1)).mean())
    header = ["ours, us", "hmmlearn, us", "ratio", f"same choice as floating point, of {len(gestures)}"]
    show(f"{MODELS} models over {FRAMES} frames", header, [(ours * 1e6, theirs * 1e6, theirs / ours, agreement)])
    return {"hmm_vs_hmmlearn": theirs / ours, "hmm_agreement": agreement}


def as_hmmlearn(model: Hmm, implementation: str = "log") -> GaussianHMM:
    peer = GaussianHMM(len(model.start), "diag", implementation=implementation, init_params="")
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    peer.means_, peer.covars_ = model.means, model.variances
    return peer


def _peer_seconds(models: list[Hmm], gestures: Array, implementation: str) -> float:
    peers = [as_hmmlearn(model, implementation) for model in models]
    return cpu_seconds(lambda: [peer.score(gesture) for gesture in gestures for peer in peers], 3) / len(gestures)
