"""A person's embedding, from the picture tower's patches under their outline, with no further pass."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.networks.engine import ImageFeatures
from detector.networks.session import Session
from detector.networks.shapes import GRID, PATCH, WIDTH
from detector.perceptron import Floats

BANDS = 3
"""A person is read in this many bands from head to foot, so that a colour stays with its garment."""
SIDE = GRID * PATCH


def embed_people(
    pixels: NDArray[np.uint8], masks: Sequence[NDArray[np.uint8]], look: ImageFeatures, pooling: Session
) -> Floats:
    """A unit row for each mask: the tower's own pooling under it."""
    covers, _ = map(np.stack, zip(*(bands(pixels, mask) for mask in masks), strict=True))
    whole = covers.sum(axis=1) + np.float32(1e-6)
    pooled = pooling(tokens=look.features[None, :, -WIDTH:], covers=whole[None])["embeddings"]
    return unit(pooled)


def unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True), np.float32)


def bands(pixels: NDArray[np.uint8], mask: NDArray[np.uint8]) -> tuple[Floats, Floats]:
    """For each band of a mask, the share of each patch that it covers and a histogram of its colours.

    `pixels` and `mask`, which holds 0 and 1, are of the picture as the tower gets it.
    """
    _, top, _, height = cv2.boundingRect(mask)
    edges = top + np.rint(np.linspace(0, height, BANDS + 1)).astype(int)
    covers, colours = np.zeros((BANDS, GRID * GRID), np.float32), np.zeros((BANDS, 64), np.float32)
    for band in range(BANDS):
        part = np.zeros_like(mask)
        part[edges[band] : edges[band + 1]] = mask[edges[band] : edges[band + 1]] * 255
        covers[band] = cv2.resize(part, (GRID, GRID), interpolation=cv2.INTER_AREA).ravel() / 255
        counts = cv2.calcHist([pixels], [0, 1, 2], part, [4] * 3, [0, 256] * 3).ravel()
        colours[band] = np.sqrt(counts / max(counts.sum(), 1))
    return covers, colours
