"""Fitting the small perceptrons that the detector ships."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from detector.perceptron import Perceptron


def fit_perceptron(
    features: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    hidden: tuple[int, ...],
    epochs: int,
    decay: float = 1e-3,
) -> Perceptron:
    """Train for a fixed number of epochs. The inputs' standardisation is folded into the first layer."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    batch = int(np.clip(len(features) // 200, 64, 1024))
    model = MLPClassifier(
        hidden, alpha=decay, batch_size=batch, learning_rate_init=3e-3, max_iter=epochs, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(((features - mean) / spread).astype(np.float32), labels, weights / weights.mean())
    layers = [np.vstack(layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return Perceptron(tuple(layer.astype(np.float32) for layer in layers))
