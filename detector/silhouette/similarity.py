"""The Bayesian similarity measure: G(H) = P(C | H, person) P(person | H), at the best hypothesis.

A raw product of densities changes its scale with the number of parts. Here each Gaussian is divided by
the density that its measurements have on clutter, a constant that is learned with it. A part that fits then
multiplies the goodness by more than 1 and one that does not by less, so hypotheses of any size compare.
"""

import numpy as np

from detector.silhouette.contour import Floats
from detector.silhouette.hypotheses import Hypotheses
from detector.silhouette.model import VIEWS, Model

_ROOT = 3.0


def log_likelihood(hypotheses: Hypotheses, model: Model) -> Floats:
    """log P(C | H, person) relative to clutter, of shape (VIEWS, hypotheses)."""
    count = len(hypotheses.branches)
    total = np.zeros((len(VIEWS), count))
    for name, (rows, measured) in hypotheses.factors.items():
        for view, densities in enumerate(model.gaussians(name).log_density(measured)):
            total[view] += np.bincount(rows, densities, count)
    return total


def log_goodness(hypotheses: Hypotheses, model: Model) -> Floats:
    goodness: Floats = log_likelihood(hypotheses, model) + np.log(hypotheses.person_given_hypothesis)
    return goodness


def similarity(log_goodness: float) -> float:
    """The goodness on a scale of 0..1, in the same order: g / (1 + g), with g its cube root."""
    return float(1 + np.tanh(log_goodness / _ROOT / 2)) / 2
