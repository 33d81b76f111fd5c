"""Decoding: read, reduce, and only then turn upright and convert the colours."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from detector.decoding import codecs
from detector.decoding.containers import Container
from detector.decoding.formats import HEAD, RAW_FORMATS, as_unreadable, check_size, family
from detector.decoding.identity import measure
from detector.decoding.profiles import to_srgb
from detector.decoding.reduction import TURNS, eight_bits, flatten, is_enough, reduce, reduction
from detector.errors import UnreadablePicture

Source: TypeAlias = "str | os.PathLike[str] | bytes | bytearray | memoryview | Image.Image | NDArray[Any]"


@dataclass(frozen=True)
class Decoded:
    """Unpacks as `image, width, height, format`."""

    image: Image.Image
    """Upright 8-bit sRGB, reduced, with no metadata."""
    width: int
    """Of the upright picture at full size, as is `height`."""
    height: int
    format: str
    partial: bool = False
    """There is more than `image` shows: other pages or frames, a lost end, or a picture behind a preview."""
    suggested_turn: int = 0
    """Clockwise degrees that a sidecar adds to the file's own orientation. They have not been applied."""
    _again: Callable[[int], Image.Image] | None = field(default=None, repr=False, compare=False)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.image, self.width, self.height, self.format))

    def at(self, side: int) -> Decoded:
        """The same picture with the pixels that `decode` gives for `side`, unless it has as many already."""
        whole = max(self.image.size) >= max(self.width, self.height)
        if self._again is None or whole or is_enough(self.image.size, side):
            return self
        return replace(self, image=self._again(side))

    def turned(self, degrees: int) -> Decoded:
        """Clockwise, by quarter turns."""
        if not degrees % 360:
            return self
        width, height = (self.height, self.width) if degrees % 180 else (self.width, self.height)
        return replace(
            self,
            image=self.image.rotate(-degrees, expand=True),
            width=width,
            height=height,
            _again=lambda side: self.at(side).image.rotate(-degrees, expand=True),
        )


def decode(source: Source, side: int = 512, *, ground: str | None = None) -> Decoded:
    """The picture, reduced by a whole factor, with no resampling beyond that.

    Unless the original is smaller, its long side is at least 0.95 `side` and its area at least 0.9 of
    `side` by 3/4 `side`. A panorama's short side is at least `side` / 2, as far as 8 such areas allow.
    Transparency lies on the colour `ground`: by default white, or dark grey under a white drawing.
    An array is rows of grey, RGB or RGBA values: booleans, 8 or 16 bits, or floats from 0 to 1.
    """
    if isinstance(source, str | os.PathLike):
        source = _read(source)
    decoded = _decode(source, side, ground)
    if max(decoded.image.size) >= max(decoded.width, decoded.height):
        return decoded  # Nothing more is to be had, so the file's bytes need not be kept.
    return replace(decoded, _again=lambda larger: _decode(source, larger, ground).image)


def _decode(source: Source, side: int, ground: str | None) -> Decoded:
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
        container = measure(data)
        with as_unreadable(container.format):
            return _finish(_load(data, container, side), container, side, ground)
    image = source if isinstance(source, Image.Image) else _from_array(source)
    check_size(*image.size)
    with as_unreadable(image.format or "image"):
        image.load()
        orientation = image.getexif().get(ExifTags.Base.Orientation)
        container = Container(image.format or "", image.size, orientation if orientation in TURNS else 1)
        container.profile = image.info.get("icc_profile")
        container.partial = getattr(image, "is_animated", False)
        return _finish(image, container, side, ground, borrowed=True)


def _load(data: bytes, container: Container, side: int) -> Image.Image:
    if container.format in RAW_FORMATS:
        from detector.decoding.raw import load_raw

        return load_raw(data, container, side)
    return codecs.load(data, container, side)


def _finish(
    loaded: Image.Image, container: Container, side: int, ground: str | None, *, borrowed: bool = False
) -> Decoded:
    image = to_srgb(flatten(reduce(loaded, reduction(loaded.size, side)), ground), container)
    if container.orientation in TURNS and not container.turned_by_decoder:
        image = image.transpose(TURNS[container.orientation])
    if image is loaded:  # Neither the caller's own image, nor one that keeps the file's bytes alive.
        image = image.copy() if borrowed else image._new(image.im)
    image.info = {}
    return Decoded(image, *container.upright_size, container.format, container.partial)


def _read(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            if file.seekable():
                family(file.read(HEAD))  # Refuses a video before reading it all.
                file.seek(0)
            return file.readall()
    except OSError as error:
        raise UnreadablePicture(error.strerror or str(error)) from error


def _from_array(array: object) -> Image.Image:
    if not isinstance(array, np.ndarray):
        raise UnreadablePicture(
            f"expected a path, bytes, a Pillow image or an array, not {type(array).__name__}"
        )
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)) or array.dtype.kind not in "buif":
        raise UnreadablePicture(
            f"expected rows of grey, RGB or RGBA numbers, not {array.dtype} {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    return Image.fromarray(eight_bits(array))
