"""What the body network says about one person."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.findings import Box, Joint
from detector.networks.body.crops import MASK_STRIDE, Frame
from detector.skeleton import JOINTS

OUT_OF_VIEW = 0.7
"""A joint is left out from this probability of its absence."""
_LEAST_PIECE = 0.02
"""Of the person. A smaller piece of the mask is noise."""
_TOLERANCE = 0.45
"""How far a polygon may stray from the mask's border, in cells."""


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

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        return self.person > 0.5

    @property
    def skin_mask(self) -> NDArray[np.bool_]:
        return self.mask & (self.skin > 0.5)

    def grid_to_picture(self, points: Floats) -> Floats:
        """`points` are columns and rows of the grid, whole at a cell's centre."""
        return self.frame.to_picture((points + 0.5) * MASK_STRIDE)

    def top_joints(self) -> dict[str, Joint]:
        """Each joint in view at its likeliest place, whatever the others do."""
        rows = zip(JOINTS, self.peaks[:, 0].tolist(), self.absent < OUT_OF_VIEW, strict=True)
        return {name: Joint(*peak) for name, peak, is_in_view in rows if is_in_view}

    def outline(self) -> tuple[tuple[float, ...], ...]:
        """A polygon for each piece, largest first. It cannot have a hole, so one is let in by a slit."""
        # A contour runs through the centres of its cells, which on this grid would thin every limb.
        fine = cv2.resize(self.person, None, fx=2, fy=2) > 0.42
        contours, family = cv2.findContours(fine.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        areas = [cv2.contourArea(each) for each in contours]
        least = max(4, _LEAST_PIECE * max(areas, default=0))
        rings: dict[int, Floats] = {}
        for row in sorted(range(len(contours)), key=lambda row: -areas[row]):
            parent = int(family[0, row, 3])
            if areas[row] >= (least if parent < 0 else least / 4):
                ring = cv2.approxPolyDP(contours[row], 2 * _TOLERANCE, closed=True)[:, 0].astype(float)
                if parent < 0:
                    rings[row] = ring
                elif parent in rings:
                    rings[parent] = _slit(rings[parent], ring)
        placed = (self.grid_to_picture(ring / 2 - 0.25).clip(0, self.picture_size) for ring in rings.values())
        return tuple(tuple(ring.ravel().tolist()) for ring in placed if len(ring) > 2)

    def skin_share(self) -> float | None:
        return float(self.skin_mask[self.mask].mean()) if self.mask.any() else None


def _slit(ring: Floats, hole: Floats) -> Floats:
    """One polygon that goes round both, joined where they are nearest."""
    gaps = np.square(ring[:, None] - hole).sum(axis=2)
    at, to = divmod(int(gaps.argmin()), len(hole))
    return np.vstack([ring[: at + 1], hole[to:], hole[: to + 1], ring[at:]])
