"""Learn the projection that gives an outline its vector, from the people of scenes-train."""

import argparse
from pathlib import Path

import numpy as np

from detector.silhouette.contour import mask_outline
from detector.silhouette.vector import DIRECTIONS, PROJECTION, SHAPE_SIZE, histograms
from detector.skeleton import SIDES
from devtools import masks
from devtools.masks import Shape, middle

_COMPONENTS = 40
_RIDGE = 0.002
_BONES = {("hip", "knee"): 1, ("knee", "ankle"): 1, ("shoulder", "elbow"): 0.5, ("elbow", "wrist"): 0.5}


def posture(joints: dict[str, np.ndarray]) -> np.ndarray:
    """Where the torso and each pair of limbs point, in a form that does not tell left from right."""
    torso = complex(*(middle(joints, "shoulder") - middle(joints, "hip")))
    numbers = [1.5 * torso / abs(torso)]
    for (near, far), weight in _BONES.items():
        bones = (complex(*(joints[f"{side}_{far}"] - joints[f"{side}_{near}"])) for side in SIDES)
        left, right = (bone / max(abs(bone), 0.6 * abs(torso)) for bone in bones)
        numbers += [weight * (left + right) / 2, weight * ((left - right) / 2) ** 2]
    return np.array(numbers).view(float)


def fit_projection(people: list[Shape]) -> np.ndarray:
    """Half of a distance comes from the histograms' main components, and half from the posture that they
    predict. Each person also counts in a mirror."""
    plain = histograms([mask_outline(person.mask) for person in people])
    mirror = np.arange(plain[0].size).reshape(plain[0].shape)[::-1, :, -np.arange(DIRECTIONS)].ravel()
    plain = plain.reshape(len(people), -1).astype(float)
    rows = np.vstack([plain, plain[:, mirror]])
    mean = rows.mean(axis=0)
    rows -= mean
    postures = [
        posture({name: point * (flip, 1) for name, point in person.joints.items()})
        for flip in (1, -1)
        for person in people
    ]

    covariance = np.cov(rows.T)
    variances, axes = (each[..., -_COMPONENTS:] for each in np.linalg.eigh(covariance))
    ridge = _RIDGE * np.trace(covariance) * np.eye(len(mean))
    halves = axes / variances**0.25, np.linalg.solve(covariance + ridge, rows.T @ postures)
    both = np.hstack([half / np.linalg.norm(rows @ half) for half in halves]) * np.sqrt(len(rows) / 2)

    columns = []
    for sign in (1, -1):
        part = (both + sign * both[mirror]) / 2
        columns.append(part @ np.linalg.svd(rows @ part, full_matrices=False)[2][: SHAPE_SIZE // 2].T)
    projection = np.hstack(columns)
    return np.vstack([projection, -mean @ projection]).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    np.save(PROJECTION, fit_projection(list(masks.people(parser.parse_args().data / "scenes-train"))))


if __name__ == "__main__":
    main()
