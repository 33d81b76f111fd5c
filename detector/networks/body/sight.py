"""What the body network says about one person."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.findings import Box, Joint
from detector.networks.body.crops import MASK_STRIDE, Frame
from detector.skeleton import JOINTS
from detector.tracing import trace

OUT_OF_VIEW = 0.7
"""A joint is left out from this probability of its absence."""
_LEAST_PIECE = 0.02
"""Of the person. A smaller piece of the mask is noise."""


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
        rings = (self.grid_to_picture(ring) for ring in trace(self.person, _LEAST_PIECE))
        return tuple(tuple(ring.clip(0, self.picture_size).ravel().tolist()) for ring in rings)

    def skin_share(self) -> float | None:
        return float(self.skin_mask[self.mask].mean()) if self.mask.any() else None
