"""A linear category from a few examples."""

import numpy as np

from search.arrays import Mask, Vector


def learn(examples: Vector, right: Mask, mean: Vector, covariance: Vector) -> tuple[Vector, float]:
    direction = np.linalg.solve(covariance + 0.01 * np.eye(len(mean)), examples[right].mean(axis=0) - mean)
    direction = (direction / max(np.linalg.norm(direction), 1e-9)).astype(np.float32)
    return direction, float((examples[right].mean(axis=0) * 0.4 + mean * 0.6) @ direction)
