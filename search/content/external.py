"""Pictures that are not in the index: files and uploads. Each analysis of one runs when first needed."""

import io
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from detector import Findings, decoding
from detector.silhouette.vector import Polygons
from search.arrays import Vector
from search.content.networks import Networks

UPLOAD = "upload-"
_GRID = 64
_INK = 0.7
"""Ink has less than this share of the brightness around it."""


class ExternalImage:
    """It keeps the reduced pixels alone, so a large file takes no more room than a small one."""

    def __init__(self, source: "decoding.Source", networks: Networks) -> None:
        self.decoded = decoding.decode(source)
        self.drawing = drawn_outline(source)
        self._networks = networks

    def as_file(self) -> bytes:
        """Its reduced pixels, with none of its metadata."""
        file = io.BytesIO()
        self.decoded.image.copy().save(file, "PNG")
        return file.getvalue()

    @cached_property
    def embedding(self) -> Vector:
        return self._networks.embed(self.decoded.image)

    @cached_property
    def findings(self) -> Findings:
        return self._networks.analyse(self.decoded)


def drawn_outline(source: "decoding.Source") -> Polygons:
    """The outline of the shape in a two-colour picture, or in a drawing on paper. A scene has none."""
    from detector.silhouette.figure import GROUND, figure_outline, is_two_colour

    rgb = np.asarray(decoding.decode(source, ground=GROUND).image)
    if not is_two_colour(rgb):
        rgb = _evenly_lit(rgb)
    return figure_outline(rgb) if is_two_colour(rgb) else ()


def _evenly_lit(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Divides a photograph of paper by its light, which is the picture with the ink painted out."""
    import cv2

    def closed(image: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
        padded = np.pad(image, [(side, side), (side, side), (0, 0)], "edge")  # Or dark corners would be ink.
        result = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
        return np.asarray(result[side:-side, side:-side], np.uint8)

    small = closed(np.asarray(cv2.resize(rgb, (_GRID, _GRID), interpolation=cv2.INTER_AREA)), 3)  # Lines go.
    around = closed(small, _GRID // 2 + 1)
    ink = cv2.dilate(np.asarray((small < _INK * around).any(axis=2), np.uint8), np.ones((3, 3), np.uint8))
    light = cv2.resize(cv2.inpaint(small, ink, 3, cv2.INPAINT_NS), rgb.shape[1::-1])
    # Dividing brings out the grain in the shade.
    return np.asarray(cv2.divide(cv2.medianBlur(rgb, 3), light, scale=230), np.uint8)
