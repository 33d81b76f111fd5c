"""Random shapes that are not people. Masks cut from photographs are mostly blobs; these have parts."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from devtools.masks import Shape

_SIDE = 320
_CENTRE = np.array([_SIDE / 2, _SIDE / 2])


def clutter(count: int, rng: np.random.Generator) -> Iterator[Shape]:
    painters = (_animal, _animal, _turned, _turned, _star, _tree, _tree, _insect, _blot, _vehicle)
    for number in range(count):
        canvas = np.zeros((_SIDE, _SIDE), dtype=np.uint8)
        painter = painters[number % len(painters)]
        painter(canvas, rng)
        if rng.random() < 0.6:
            canvas = shaken(canvas, rng, rng.uniform(10, 50))
        yield Shape(canvas > 0, Path(), kind=painter.__name__.strip("_"))


def shaken(canvas: np.ndarray, rng: np.random.Generator, strength: float) -> np.ndarray:
    """A square canvas under a smooth random warp."""
    side, cells = len(canvas), int(rng.integers(5, 24))
    places = np.meshgrid(*[np.arange(side, dtype=np.float32)] * 2)
    return cv2.remap(canvas, *(each + strength / cells * _noise(rng, cells, side) for each in places), 0)


def _noise(rng: np.random.Generator, cells: int, side: int = _SIDE) -> np.ndarray:
    coarse = rng.standard_normal((cells, cells), dtype=np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def limb(canvas: np.ndarray, start: np.ndarray, angle: float, length: float, radii: tuple) -> np.ndarray:
    """Draws a tapering bar with round ends, and returns its far end."""
    end = start + length * np.array([np.cos(angle), np.sin(angle)])
    turn = np.linspace(0, 2 * np.pi, 20)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    ends = np.vstack([start + radii[0] * circle, end + radii[1] * circle])
    cv2.fillConvexPoly(canvas, cv2.convexHull(ends.astype(np.int32)), (1,))
    return end


def _bent(
    canvas: np.ndarray,
    rng: np.random.Generator,
    start: np.ndarray,
    angle: float,
    length: float,
    radius: float,
) -> np.ndarray:
    for _ in range(2):
        thinner = max(2, radius * rng.uniform(0.4, 1))
        start = limb(canvas, start, angle, length / 2, (radius, thinner))
        angle, radius = angle + rng.normal(0, 0.5), thinner
    return start


def _animal(canvas: np.ndarray, rng: np.random.Generator) -> None:
    """A beast or a bird from the side."""
    length, girth = rng.uniform(45, 110), rng.uniform(17, 36)
    rear = _CENTRE - (length / 2, 0)
    front = limb(canvas, rear, rng.normal(0, 0.12), length, (girth * rng.uniform(0.7, 1.1), girth))
    lift, skull = rng.uniform(-1.4, 0.6), girth * rng.uniform(0.25, 0.6)
    head = limb(canvas, front, lift, girth * rng.uniform(1, 2.8), (girth * rng.uniform(0.4, 0.9), skull))
    limb(canvas, head, lift + rng.uniform(0.3, 1.8), girth * rng.uniform(0.5, 1.3), (skull, skull / 2))
    if rng.random() < 0.5:
        limb(canvas, head, rng.normal(-1.6, 0.4), skull * rng.uniform(1.4, 3), (4, 2))
    if rng.random() < 0.7:
        _bent(
            canvas,
            rng,
            rear - (girth / 2, girth / 3),
            rng.normal(2.7, 0.7),
            rng.uniform(30, 80),
            rng.uniform(3, 12),
        )
    leg, thickness = girth + rng.uniform(12, 70), girth * rng.uniform(0.2, 0.6)
    for hip in [rear, rear, front, front] if rng.random() < 0.8 else [_CENTRE] * 2:
        _bent(canvas, rng, hip, rng.normal(np.pi / 2, 0.3), leg, thickness)


def _turned(canvas: np.ndarray, rng: np.random.Generator) -> None:
    """A profile about an axis, as a bottle, a tool or a fish has."""
    knots = int(rng.integers(3, 9))
    along = np.linspace(0, 1, 120)
    places = np.sort(np.r_[0, rng.random(knots - 2), 1])
    widths = rng.uniform(0.12, 1, knots) * rng.uniform(14, 75)
    sides = [
        np.interp(along, places, widths * rng.uniform(1 - s, 1 + s, knots))
        for s in [rng.choice([0, 0.7])] * 2
    ]
    blur = int(rng.choice([1, 9, 21]))
    sides = [np.convolve(side, np.ones(blur) / blur, "same") + 2 for side in sides]
    axis = _SIDE / 2 + rng.choice([0, 35]) * rng.random() * np.sin(along * rng.uniform(2, 8))
    y = 30 + 260 * along
    outline = np.vstack([np.column_stack([axis + sides[0], y]), np.column_stack([axis - sides[1], y])[::-1]])
    cv2.fillPoly(canvas, [outline.astype(np.int32)], (1,))
    for at in rng.integers(0, len(along), rng.choice([0, 0, 1, 2, 4])):
        limb(
            canvas,
            np.array([axis[at], y[at]]),
            rng.uniform(0, 7),
            sides[0][at] + rng.uniform(10, 45),
            (12, 3),
        )


def _star(canvas: np.ndarray, rng: np.random.Generator) -> None:
    rays, radii = int(rng.integers(3, 9)), (rng.uniform(8, 45), rng.uniform(2, 32))
    unevenness = rng.choice([0, 0.2])
    for ray in range(rays):
        angle = 2 * np.pi * ray / rays + unevenness * rng.normal()
        limb(canvas, _CENTRE, angle, 100 * (1 + unevenness * rng.normal()), radii)


def _tree(canvas: np.ndarray, rng: np.random.Generator) -> None:
    """Bars and boxes stuck together at random."""
    ends = [_CENTRE]
    for number in range(rng.integers(2, 8)):
        start, angle = ends[rng.integers(len(ends))], rng.uniform(0, 7)
        radius = rng.uniform(5, 45) / (1 + number / 3)
        if rng.random() < 0.3:
            box = cv2.boxPoints((start.tolist(), (rng.uniform(50, 170), 2 * radius), 90.0 * rng.integers(2)))
            cv2.fillPoly(canvas, [box.astype(np.int32)], (1,))
        else:
            radii = radius, radius * rng.uniform(0.2, 1.3)
            ends.append(limb(canvas, start, angle, rng.uniform(30, 90), radii))


def _insect(canvas: np.ndarray, rng: np.random.Generator) -> None:
    """A body with pairs of legs or wings, from above."""
    length = rng.uniform(50, 150)
    tail = _CENTRE - (length / 2, 0)
    limb(canvas, tail, 0, length, (rng.uniform(6, 40), rng.uniform(8, 30)))
    for _ in range(rng.choice([1, 3, 3, 4])):
        start, angle = tail + np.array([length * rng.random(), 0]), rng.uniform(0.4, 2.7)
        if rng.random() < 0.25:
            limb(canvas, start, angle, rng.uniform(50, 100), (rng.uniform(8, 30), rng.uniform(4, 35)))
        else:
            _bent(canvas, rng, start, angle, rng.uniform(50, 120), rng.uniform(3, 9))
    canvas |= canvas[::-1]


def _blot(canvas: np.ndarray, rng: np.random.Generator) -> None:
    y, x = np.ogrid[-1 : 1 : _SIDE * 1j, -1 : 1 : _SIDE * 1j]
    height = 1 - np.hypot(x / rng.uniform(0.2, 0.7), y / 0.75) + 0.25 * _noise(rng, int(rng.integers(5, 14)))
    canvas[height > 0] = 1


def _vehicle(canvas: np.ndarray, rng: np.random.Generator) -> None:
    """A long body with a cabin or two, on wheels."""
    height, wheel = rng.uniform(25, 70), rng.uniform(12, 30)
    floor = _SIDE / 2 + 40
    along = np.sort(np.r_[40, rng.uniform(40, 280, rng.integers(3, 8)), 280])
    roof = floor - height * (
        rng.uniform(0.7, 1, len(along)) + rng.random() * (abs(along - rng.normal(160, 40)) < 60)
    )
    outline = [
        (40, floor - wheel * rng.random()),
        *zip(along, roof, strict=True),
        (280, floor - wheel * rng.random()),
    ]
    cv2.fillPoly(canvas, [np.array([*outline, (230, floor), (90, floor)], dtype=np.int32)], (1,))
    for x in (rng.uniform(65, 110), rng.uniform(210, 255), *rng.uniform(90, 230, rng.choice([0, 0, 1]))):
        limb(canvas, np.array([x, floor - wheel / 3]), 0, 0, (wheel, wheel))
