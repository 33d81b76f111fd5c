"""What the body network says about one person."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.findings import Box, Joint
from detector.networks.body.crops import MASK_STRIDE, Frame
from detector.skeleton import JOINTS
from detector.tracing import trace

if TYPE_CHECKING:
    from detector.faces import Heads

OUT_OF_VIEW = 0.7
"""A joint is left out from this probability of its absence."""
_LEAST_PIECE = 0.02
"""Of the person. A smaller piece of the mask is noise."""
_TOP_AND_NECK = np.array([0.62, -0.55])
"""How far the first two of `JOINTS` lie above the middle of the face, in its heights."""


@dataclass(frozen=True)
class BodySight:
    box: Box
    frame: Frame
    picture_size: tuple[int, int]
    peaks: Floats
    """For each of `JOINTS`, its likeliest places, best first: x and y in the picture, and a probability."""
    absent: Floats
    """The probability that each joint is out of frame or wholly hidden."""
    person: NDArray[np.float32]
    skin: NDArray[np.float32]
    """These two are probabilities on the crop's grid. `skin` holds where the cell is the person's."""
    head: Heads | None = None
    """What the face finder saw of them: one row, without its axis."""

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        return self.person > 0.5

    @property
    def skin_mask(self) -> NDArray[np.bool_]:
        return self.mask & (self.skin > 0.5)

    def grid_to_picture(self, points: Floats) -> Floats:
        """`points` are columns and rows of the grid, whole at a cell's centre."""
        return self.frame.to_picture((points + 0.5) * MASK_STRIDE)

    def claims(self, centres: Floats, heights: Floats) -> Floats:
        """From 0 to 1, how much each of these faces is this person's: on the mask, and where the head is."""
        cells = ((centres * self.frame.scale + self.frame.shift) / MASK_STRIDE).astype(int)
        columns, rows = cells.clip(0, np.subtract(self.person.shape[::-1], 1)).T
        gaps = np.linalg.norm(centres - self.peaks[:2, 0, :2].mean(axis=0), axis=1) / heights.clip(min=1)
        return np.asarray((self.person[rows, columns] + np.exp(-np.square(gaps))) / 2)

    def with_head(self, head: Heads) -> BodySight:
        """The face as evidence for the assembler: a peak each for the top of the head and for the neck.

        They take the place of the weakest peaks, and peaks far from the face lose weight.
        """
        centre, height, trust = head.boxes[:2] + head.boxes[2:] / 2, max(head.boxes[3], 1), head.head_scores
        up = centre - self.peaks[2:4, 0, :2].mean(axis=0) if self.absent[2:4].min() < 0.5 else (0, -1)
        expected = centre + np.outer(_TOP_AND_NECK * height / (np.hypot(*up) + 1e-6), up)
        peaks = self.peaks.copy()
        peaks[:2, -1] = np.column_stack([expected.clip(0, self.picture_size), [0.1 * trust] * 2])
        gaps = np.linalg.norm(peaks[:2, :, :2] - expected[:, None], axis=2) / height
        masses = peaks[:2, :, 2] * (1 - trust * (1 - np.exp(-(gaps**4))))
        peaks[:2, :, 2] = (
            masses * self.peaks[:2, :, 2].sum(axis=1, keepdims=True) / masses.sum(axis=1, keepdims=True)
        )
        peaks[:2] = np.take_along_axis(peaks[:2], np.argsort(-peaks[:2, :, 2:], axis=1), axis=1)
        absent = self.absent.copy()
        absent[:2] *= 1 - trust * ((expected > 0) & (expected < self.picture_size)).all(axis=1)
        return replace(self, peaks=peaks, absent=absent, head=head)

    def top_joints(self) -> dict[str, Joint]:
        """Each joint in view at its likeliest place, whatever the others do."""
        rows = zip(JOINTS, self.peaks[:, 0].tolist(), self.absent < OUT_OF_VIEW, strict=True)
        return {name: Joint(*peak) for name, peak, is_in_view in rows if is_in_view}

    def outline(self) -> tuple[tuple[float, ...], ...]:
        rings = (self.grid_to_picture(ring) for ring in trace(self.person, _LEAST_PIECE))
        return tuple(tuple(ring.clip(0, self.picture_size).ravel().tolist()) for ring in rings)

    def skin_share(self) -> float | None:
        return float(self.skin_mask[self.mask].mean()) if self.mask.any() else None
