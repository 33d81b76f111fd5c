"""Any Pillow mode to a small, opaque, 8-bit picture."""

import math
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageStat

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What sets upright a picture with each EXIF orientation."""

_PLAIN = ("L", "RGB", "CMYK", "LAB")
_BAND_PIXELS = 2_000_000
_NEARLY_WHITE, _DARK_GROUND = 220, "#404040"

# A 12-megapixel JPEG decodes to 500 x 375 at an eighth, which is near enough to 512 x 384.
_SIDE_SLACK = 0.95
_AREA_SLACK = 0.9 * 3 / 4
_PANORAMA_AREA = 8 * 3 / 4


def reduction(size: tuple[int, int], side: int) -> int:
    """The greatest whole factor that leaves what `decode` promises for `side`."""
    return max(1, _room(size, side))


def is_enough(size: tuple[int, int], side: int) -> bool:
    return _room(size, side) > 0


def _room(size: tuple[int, int], side: int) -> int:
    area = size[0] * size[1]
    panorama = max(2 * min(size), math.sqrt(area / _PANORAMA_AREA))
    return int(min(max(size) / _SIDE_SLACK, math.sqrt(area / _AREA_SLACK), panorama) / side)


def reduce(image: Image.Image, factor: int) -> Image.Image:
    """`image` at 1/`factor` of its size, in one of the modes L, LA, RGB, RGBA, CMYK and LAB."""
    if image.mode in _PLAIN and not image.has_transparency_data:
        return Image.Image.reduce(image, factor) if factor > 1 else image  # JPEG 2000 shadows the method.
    # How deep samples are scaled depends on all of them, unless they have 16 bits.
    rows = [(0, image.height)] if image.mode in ("I", "F") else bands(*image.size)
    return reduce_bands((_plain(image.crop((0, top, image.width, end))) for top, end in rows), factor)


def bands(width: int, height: int) -> list[tuple[int, int]]:
    """The top and the end of each of the runs of rows in which a large picture is handled."""
    step = max(1, _BAND_PIXELS // width)
    return [(top, min(top + step, height)) for top in range(0, height, step)]


def reduce_bands(pieces: Iterable[Image.Image], factor: int) -> Image.Image:
    """Reduces a picture that comes from the top down, so that it is never held whole."""
    done: list[Image.Image] = []
    waiting: list[Image.Image] = []
    for piece in pieces:
        band = _stacked([*waiting, piece])
        even = band.height - band.height % factor
        done += [band.reduce(factor, (0, 0, band.width, even))] if even else []
        waiting = [band.crop((0, even, band.width, band.height))] if even < band.height else []
    return _stacked(done + [each.reduce(factor) for each in waiting])


def flatten(image: Image.Image, ground: str | None) -> Image.Image:
    """Lays any transparency on `ground`; without one, on white unless the picture would vanish there."""
    if image.mode not in ("LA", "RGBA"):
        return image
    alpha = image.getchannel("A")
    if ground is None:
        shown = ImageStat.Stat(image.convert("L"), alpha)
        ground = _DARK_GROUND if shown.count[0] and shown.mean[0] > _NEARLY_WHITE else "white"
    paper = Image.new(image.mode[:-1], image.size, ground)
    paper.paste(image.convert(paper.mode), mask=alpha)
    return paper


def eight_bits(samples: NDArray[Any], white: float | None = None) -> NDArray[np.uint8]:
    """Scales deep samples, which Pillow would clip. White is by default the first usual level that fits."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind == "u" and samples.dtype.itemsize == 2:
        white = 65535
    elif white is None:
        highest = float(np.max(samples, where=np.isfinite(samples), initial=0))
        is_share = samples.dtype.kind in "bf" and highest < 2  # Filters overshoot 1 a little.
        white = 1 if is_share else next((level for level in (255, 65535) if highest <= level), highest)
    scaled = np.nan_to_num(samples.astype(np.float32) * np.float32(255 / white), copy=False)
    result: NDArray[np.uint8] = (scaled.clip(0, 255) + 0.5).astype(np.uint8)
    return result


def _plain(band: Image.Image) -> Image.Image:
    if band.mode[0] in "IF":
        samples = np.asarray(band)
        grey = eight_bits(samples)
        if "transparency" in band.info:
            grey = np.dstack([grey, eight_bits(samples != band.info["transparency"])])
        return Image.fromarray(grey)
    mode = "L" if band.mode in ("1", "L", "LA", "La") else "RGB"
    return band.convert(mode + "A" * band.has_transparency_data)


def _stacked(parts: list[Image.Image]) -> Image.Image:
    if len(parts) == 1:
        return parts[0]
    *tops, height = accumulate((part.height for part in parts), initial=0)
    whole = Image.new(parts[0].mode, (parts[0].width, height))
    for top, part in zip(tops, parts, strict=True):
        whole.paste(part, (0, top))
    return whole
