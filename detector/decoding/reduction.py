"""Any Pillow mode to a small, opaque, 8-bit picture."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from PIL import Image

_PLAIN = ("L", "RGB", "CMYK", "LAB")
_BAND_PIXELS = 4_000_000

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


def reduce(image: Image.Image, factor: int, ground: str = "white") -> Image.Image:
    """`image` at 1/`factor` of its size, on `ground`, in one of the modes L, RGB, CMYK and LAB."""
    if image.mode in _PLAIN and not image.has_transparency_data:
        return Image.Image.reduce(image, factor) if factor > 1 else image  # JPEG 2000 shadows the method.
    flatten = _deep_grey(image) if image.mode[0] in "IF" else partial(_flattened, ground=ground)
    return reduce_in_bands(
        image.size, factor, lambda top, end: flatten(image.crop((0, top, image.width, end)))
    )


def reduce_in_bands(
    size: tuple[int, int], factor: int, rows: Callable[[int, int], Image.Image]
) -> Image.Image:
    """Reduces a picture whose `rows` are made on demand, so that it is never held a second time."""
    width, height = size
    step = factor * max(1, _BAND_PIXELS // (width * factor))
    bands = [rows(top, min(top + step, height)).reduce(factor) for top in range(0, height, step)]
    whole = Image.new(bands[0].mode, (bands[0].width, sum(band.height for band in bands)))
    for number, band in enumerate(bands):
        whole.paste(band, (0, number * step // factor))
    return whole


def reduce_buffer(
    pixels: memoryview, size: tuple[int, int], layout: str, stride: int, side: int, ground: str
) -> Image.Image:
    """The same for a decoder's own rows, `stride` bytes apart. `layout` is a raw mode of Pillow's."""
    mode = layout.replace("BGR", "RGB")

    def rows(top: int, end: int) -> Image.Image:
        band = Image.frombytes(mode, (size[0], end - top), pixels[top * stride :], "raw", layout, stride)
        return reduce(band, 1, ground)

    return reduce_in_bands(size, reduction(size, side), rows)


def reduce_strips(size: tuple[int, int], factor: int, strips: Iterator[Image.Image]) -> Image.Image:
    """The same for a picture that comes from the top down, in opaque strips of any height."""
    strip, strip_top = next(strips), 0

    def rows(top: int, end: int) -> Image.Image:
        nonlocal strip, strip_top
        band = Image.new(strip.mode, (size[0], end - top))
        band.paste(strip, (0, strip_top - top))
        while strip_top + strip.height < end:
            strip_top += strip.height
            strip = next(strips)
            band.paste(strip, (0, strip_top - top))
        return band

    return reduce_in_bands(size, factor, rows)


def _flattened(band: Image.Image, ground: str) -> Image.Image:
    mode = "L" if band.mode in ("1", "L", "LA", "La") else "RGB"
    if not band.has_transparency_data:
        return band.convert(mode)
    band = band.convert(mode + "A")
    paper = Image.new(mode, band.size, ground)
    paper.paste(band.convert(mode), mask=band.getchannel("A"))
    return paper


def _deep_grey(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    import numpy as np

    from detector.decoding.depth import eight_bits, white_level

    sample = image.crop((0, 0, 1, 1)) if image.mode.startswith("I;16") else image
    white = image.info.get("white_level") or white_level(np.asarray(sample))

    def flatten(band: Image.Image) -> Image.Image:
        samples = np.asarray(band)
        grey = eight_bits(samples, white)
        if image.info.get("white_is_zero"):
            grey = 255 - grey
        if "transparency" in image.info:
            grey[samples == image.info["transparency"]] = 255
        return Image.fromarray(grey)

    return flatten
