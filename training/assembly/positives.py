"""Labelled people as segments: between their joints, with widths measured on their masks."""

import numpy as np

from detector.assembly.labels import LABELS, LIMBS, MIRRORED, PARTS, TORSO
from detector.assembly.segments import Segments, joined
from detector.assembly.spans import widths_on_mask
from devtools.masks import Shape

_LEAST_TORSO = 30
"""In pixels; smaller people's labels are too coarse."""


def body_segments(shape: Shape) -> Segments | None:
    """One segment a label, in the pixels of the shape's mask."""
    assert shape.joints is not None
    at = {name: complex(*point) for name, point in shape.joints.items()}
    at["neck"], at["pelvis"] = ((at[f"left_{j}"] + at[f"right_{j}"]) / 2 for j in ("shoulder", "hip"))
    torso = at["neck"] - at["pelvis"]
    if abs(torso) < _LEAST_TORSO:
        return None
    # The labels give only the face's middle, so the head's direction leans on the torso's.
    half_head = 0.35 * (at["head"] - at["neck"]) + 0.09 * torso
    at["chin"], at["head_top"] = at["head"] - half_head, at["head"] + half_head
    start, end = np.array([[at[point] for point in ends] for ends in PARTS.values()], np.complex64).T
    lengths = np.abs(end - start) / abs(torso)
    if lengths.min() < 0.1 or lengths.max() > 1.3:  # Seen end on, a part is no rectangle.
        return None
    return Segments(start, end, widths_on_mask(shape.mask, start, end, np.array(LABELS), abs(torso)))


def stacked(bodies: list[Segments]) -> Segments:
    """Bodies as arrays of shape (bodies, labels), on one torso."""
    return on_one_torso(joined(body[None] for body in bodies))


def on_one_torso(bodies: Segments) -> Segments:
    """Turned and scaled so that every torso runs from 0 to 1."""
    torsos = bodies[:, [TORSO]]
    return bodies.moved(1 / torsos.axis, -torsos.start / torsos.axis)


def mirrored(bodies: Segments) -> Segments:
    """Stacked torsos lie on the real axis, so conjugation mirrors about them."""
    return Segments(bodies.start.conj(), bodies.end.conj(), bodies.width)[:, list(MIRRORED)]


def flip_book(bodies: Segments, count: int, rng: np.random.Generator) -> Segments:
    """New bodies whose torso and four limbs each come from a different one."""
    donors = np.tile(rng.integers(len(bodies), size=(count, 1)), len(LABELS))
    for limb in LIMBS:
        donors[:, limb] = rng.integers(len(bodies), size=(count, 1))
    return bodies[donors, LABELS]


def jittered(bodies: Segments, rng: np.random.Generator) -> Segments:
    """With errors like a segment finder's, which labelled joints do not have."""

    def noise(spread: float) -> np.ndarray:
        return rng.normal(0, spread, bodies.width.shape).astype(np.float32)

    middle = bodies.middle + noise(0.05) + 1j * noise(0.05)
    half = bodies.axis / 2 * np.exp(noise(0.15) + 1j * noise(0.1))
    return Segments(middle - half, middle + half, bodies.width * np.exp(noise(0.2)))
