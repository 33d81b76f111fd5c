"""The places where people are looked for: each figure on a plain background, or else the whole picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.assembly.segments import Points, sample
from detector.boxes import Floats
from detector.classic.figures import Figure, find_figures
from detector.colour.planes import working_planes
from detector.colour.skin import shipped_filter


@dataclass(frozen=True)
class View:
    """A window on the picture at the working size. Its point z is the picture's z * scale + offset."""

    picture: NDArray[np.uint8]
    layers: Floats
    """Luma, both chromas, skin and figure, in comparable units, so that edges in each count."""
    figure: Figure | None
    monochrome: bool
    scale: float
    offset: complex

    def at(self, points: Points) -> Floats:
        return sample(self.layers, points)

    def skin_share(self, polygon: Floats) -> float | None:
        """Of a polygon in the picture's pixels. The colour filter sees no skin in monochrome."""
        corners = np.rint((polygon - (self.offset.real, self.offset.imag)) / self.scale).astype(np.int32)
        inside = cv2.fillPoly(np.zeros(self.layers.shape[:2], np.uint8), [corners], (1,)) > 0
        if self.monochrome or not inside.any():
            return None
        return float(np.mean(self.layers[inside, SKIN] > FULL / 2))


LUMA, RED, BLUE, SKIN, FIGURE = range(5)
FULL = 40
"""The value of the skin and figure layers where they are sure."""


def find_views(rgb: NDArray[np.uint8], monochrome: bool) -> list[View]:
    return [_view(rgb, monochrome, figure) for figure in find_figures(rgb)] or [_view(rgb, monochrome, None)]


def _view(rgb: NDArray[np.uint8], monochrome: bool, figure: Figure | None) -> View:
    window = rgb[figure.window] if figure else rgb
    planes = working_planes(window)
    layers = np.zeros((*planes.luma.shape, 5), np.float32)
    layers[..., LUMA] = planes.luma
    if not monochrome:
        layers[..., RED], layers[..., BLUE] = 2 * planes.red, 2 * planes.blue
        layers[..., SKIN] = FULL / (1 + np.exp(-shipped_filter().odds(planes)))
    scale = max(window.shape[:2]) / max(planes.luma.shape)
    offset = (scale - 1) / 2 * (1 + 1j)
    if figure:
        inside = cv2.resize(
            figure.mask.astype(np.float32), planes.luma.shape[::-1], interpolation=cv2.INTER_AREA
        )
        layers[..., FIGURE] = FULL * inside
        layers[..., SKIN] *= inside
        offset += complex(figure.window[1].start, figure.window[0].start)
    return View(rgb, layers, figure, monochrome, scale, offset)
