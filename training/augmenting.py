"""What pictures suffer in the world, done at random to those that the face and body networks learn from."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from detector.boxes import Floats
from devtools.pictures import Rgb, read_rgb

_LUMA = np.array([0.299, 0.587, 0.114])

pixels_of = cache(read_rgb)


def preload(paths: Iterable[Path]) -> None:
    """Before the loaders fork, so that they share one copy of the pixels."""
    with ThreadPoolExecutor() as pool:
        list(pool.map(pixels_of, set(paths)))


def turning(rng: np.random.Generator, chances: tuple[float, float, float]) -> Floats:
    """A matrix that mirrors half of the time. `chances` are those of no turn, a slant and any angle."""
    angle = rng.uniform(-1, 1) * rng.choice([0, 0.6, np.pi], p=chances)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return turn * (-1, 1) if rng.random() < 0.5 else turn


def relit(pixels: Rgb, rng: np.random.Generator) -> Rgb:
    """Black stays black, since it stands for what is outside the picture."""
    saturation, tint = rng.uniform(0.7, 1.25), rng.normal(1, 0.04, 3)
    if rng.random() < 0.15:
        saturation, tint = 0, 1 + rng.choice([0, rng.uniform(0.3, 1.2)]) * np.array([0.18, 0, -0.25])
    light = rng.uniform(0.75, 1.2) if rng.random() < 0.9 else rng.uniform(0.35, 1.5)
    mix = (saturation * np.eye(3) + (1 - saturation) * _LUMA) * tint[:, None] * light
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.2))
    return np.asarray(cv2.LUT(cv2.transform(pixels, mix), np.rint(curve).astype(np.uint8)))


def degraded(pixels: Rgb, rng: np.random.Generator) -> Rgb:
    """Now and then blurred, sharpened, grainy or saved as a poor JPEG."""
    if (focus := rng.random()) < 0.25:
        blurred = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.5, 1.3))
        pixels = blurred if focus < 0.15 else cv2.addWeighted(pixels, 1.8, blurred, -0.8, 0)
    if rng.random() < 0.15:
        grain = rng.integers(0, spread := int(rng.integers(4, 28)), pixels.shape, np.uint8)
        pixels = cv2.addWeighted(pixels, 1, grain, 1, -spread / 2)
    if rng.random() < 0.15:
        saved = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))])[1]
        pixels = cv2.imdecode(saved, cv2.IMREAD_COLOR)
    return pixels
