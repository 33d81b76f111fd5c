"""The Bayesian similarity measure: G(H) = P(C | H, person) P(person | H), at the best hypothesis.

A raw product of densities changes its scale with the number of parts. Here each Gaussian is divided by
the density that its measurements have on clutter, a constant that is learned with it. A part that fits then
multiplies the goodness by more than 1 and one that does not by less, so hypotheses of any size compare.
"""

from math import tanh

import numpy as np

from detector.boxes import Floats
from detector.silhouette.hypotheses import Hypotheses
from detector.silhouette.model import Model

_ROOT = 3.0


def log_likelihood(hypotheses: Hypotheses, model: Model) -> Floats:
    """log P(C | H, person) relative to clutter, of shape (VIEWS, hypotheses)."""
    factors = hypotheses.factors
    rows = np.concatenate([factor.rows for factor in factors.values()])
    densities = [model.gaussians(name).log_density(factor.measured) for name, factor in factors.items()]
    return np.array([np.bincount(rows, view) for view in np.concatenate(densities, axis=1)])


def log_goodness(hypotheses: Hypotheses, model: Model) -> Floats:
    goodness: Floats = log_likelihood(hypotheses, model) + np.log(hypotheses.person_given_hypothesis)
    return goodness


def similarity(log_goodness: float) -> float:
    """The goodness on a scale of 0..1, in the same order: g / (1 + g), with g its cube root."""
    return (1 + tanh(log_goodness / _ROOT / 2)) / 2
