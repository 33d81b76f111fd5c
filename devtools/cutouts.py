"""People and other shapes on plain backgrounds, made alike so that only the figure tells them apart."""

from collections.abc import Sequence

import cv2
import numpy as np

from detector.pixels import resize_mask
from devtools.datasets import Labelled
from devtools.masks import Shape
from devtools.pictures import Mask, Rgb, as_jpeg, read_rgb


def own_pixels(shape: Shape) -> Rgb:
    (x, y), (height, width) = shape.corner, shape.mask.shape
    return read_rgb(shape.picture)[y : y + height, x : x + width]


def on_plain_background(
    pixels: Rgb, mask: Mask, rng: np.random.Generator, degrees: float = 0
) -> tuple[Rgb, np.ndarray]:
    """A JPEG of the figure on some light colour, and the 2 × 3 matrix from the mask's pixels to its own."""
    height, width = mask.shape
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, rng.uniform(240, 340) / max(height, width))
    corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ matrix.T
    before, after = rng.uniform(6, 70, (2, 2))
    matrix[:, 2] = before - corners.min(axis=0)
    size = (np.ptp(corners, axis=0) + before + after).astype(int).tolist()
    cover = cv2.warpAffine(mask.astype(np.float32), matrix, size)
    colour = rng.integers(170, 256, 3) if rng.random() < 0.7 else np.full(3, min(255, rng.integers(190, 290)))
    background = np.tile(colour.astype(np.uint8), (*cover.shape, 1))
    figure = cv2.warpAffine(pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    return as_jpeg(cv2.blendLinear(figure, background, cover, 1 - cover), int(rng.integers(75, 96))), matrix


def cut_out(shape: Shape, rng: np.random.Generator, degrees: float = 0) -> Rgb:
    return on_plain_background(own_pixels(shape), shape.mask, rng, degrees)[0]


def textured(shape: Shape, photos: Sequence[Labelled], rng: np.random.Generator, degrees: float = 0) -> Rgb:
    """The shape filled with one of the photos."""
    x, y, width, height = cv2.boundingRect(shape.mask.astype(np.uint8))
    scale = 300 / max(width, height)
    size = max(1, round(height * scale)), max(1, round(width * scale))
    mask = resize_mask(shape.mask[y : y + height, x : x + width], size)
    photo = cv2.resize(
        read_rgb(photos[rng.integers(len(photos))].path), (300, 300), interpolation=cv2.INTER_AREA
    )
    top, left = (rng.integers(301 - side) for side in size)
    return on_plain_background(photo[top : top + size[0], left : left + size[1]], mask, rng, degrees)[0]
