"""Decomposed shapes, with the labels that their joints give to their branches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from detector.silhouette.contour import find_contours
from detector.silhouette.decomposition import Decomposition, decompose
from detector.silhouette.geometry import norm
from detector.silhouette.hypotheses import MISSING, SLOTS
from detector.silhouette.measurements import measure_branches
from devtools.masks import REGIONS, Shape, middle, regions, warped

PURE = 0.6
"""The share of a branch that must lie in a body region for it to bear that label."""
_SIDE_VIEW = 0.35  # Shoulder width over torso length.
_STANDING = {"shoulder": 0.19, "elbow": 0.34, "wrist": 0.47, "hip": 0.5, "knee": 0.71, "ankle": 0.93}


@dataclass(frozen=True)
class Example:
    shape: Decomposition
    measured: np.ndarray
    joints: dict[str, np.ndarray] | None
    """In the contour's coordinates; None for clutter."""
    fits: dict[str, np.ndarray]
    """For each part and branch, their intersection over union; -inf where the label would be wrong."""
    view: int | None
    weight: float
    damaged: bool = False
    """The head was erased. Such a shape should be labelled rightly and left undecided."""

    def quality(self, branches: np.ndarray) -> np.ndarray:
        """How much of the body each hypothesis labels, or -inf if it labels anything wrongly."""
        return sum(np.append(self.fits[part], 0)[branches[:, slot]] for slot, part in enumerate(SLOTS))

    def truth(self) -> np.ndarray:
        """The best labelling, as one row of branches."""
        row = [MISSING] * len(SLOTS)
        free = np.ones(len(self.measured), dtype=bool)
        for slot in (0, 2, 3, 1, 4, 5):
            fits = np.where(free, self.fits[SLOTS[slot]], -np.inf)
            if fits.max(initial=0) > 0 and not (slot == 1 and row[2] != MISSING):
                row[slot] = best = int(fits.argmax())
                free &= ~(self.shape.holds[best] | self.shape.holds[:, best])
        return np.array([row])


def with_standing_joints(person: Shape) -> Shape:
    """Rough joints for someone who stands upright: enough to tell a head from an arm from a leg."""

    def across(height: float, shares: list[float]) -> list[np.ndarray]:
        rows = np.flatnonzero(person.mask.any(axis=1))
        row = rows[int(height * len(rows))]
        return [np.array([x, row]) for x in np.quantile(np.flatnonzero(person.mask[row]), shares)]

    joints = {"head": across(0.07, [0.5])[0]}
    for joint, height in _STANDING.items():
        inset = {"shoulder": 0.15, "elbow": 0.08, "wrist": 0.05}.get(joint, 0.28)
        joints[f"left_{joint}"], joints[f"right_{joint}"] = across(height, [1 - inset, inset])
    return replace(person, joints=joints)


def varied(shapes: Iterable[Shape], rng: np.random.Generator) -> Iterator[Shape]:
    """Each shape in another build and from another height, which also gives a child's proportions."""
    for shape in shapes:
        scale = rng.uniform(45, 130) / np.sqrt(np.count_nonzero(shape.mask))
        yield warped(shape, rng.uniform(0, 360), scale, rng.uniform(0.85, 1.3), rng.uniform(-0.15, 0.45))


def examples(shapes: Iterable[Shape], weight: float = 1.0, *, with_view: bool = False) -> Iterator[Example]:
    for each in shapes:
        if (contour := next(find_contours(each.mask), None)) is None:
            continue
        shape = decompose(contour)
        if each.joints is None:
            yield Example(shape, measure_branches(shape), None, {}, None, weight)
            continue
        joints = {name: (point - contour.origin) / contour.unit for name, point in each.joints.items()}
        shoulders = norm(joints["left_shoulder"] - joints["right_shoulder"])
        side = shoulders < _SIDE_VIEW * norm(middle(joints, "shoulder") - middle(joints, "hip"))
        view = int(side) if with_view else None
        yield Example(shape, measure_branches(shape), joints, _fits(shape, joints), view, weight)


def _fits(shape: Decomposition, joints: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    labels = np.eye(len(REGIONS))[regions(joints, shape.samples[::3])]
    shared = shape.members[:, ::3] @ labels
    size, sizes = shared.sum(axis=1) + 1e-9, labels.sum(axis=0)
    overlap = shared / (size[:, None] + sizes - shared)
    legs = shared[:, 4:].sum(axis=1)
    one_leg = shared[:, 4:].max(axis=1) / (legs + 1e-9)
    options = {
        "head": (shared[:, 0] > PURE * size, 1.5 * overlap[:, 0]),
        "arm": (shared[:, 2:4].sum(axis=1) > PURE * size, overlap[:, 2:4].max(axis=1)),
        "leg": ((legs > PURE * size) & (one_leg > 0.7), overlap[:, 4:].max(axis=1)),
        "lower": ((legs > PURE * size) & (one_leg < 0.8), 1.2 * legs / (size + sizes[4:].sum() - legs)),
    }
    return {part: np.where(right, fit, -np.inf) for part, (right, fit) in options.items()}
