"""Reads a picture's file for an export. The index may be older than the file."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from detector import decoding
from detector.decoding.containers import Container, measure
from detector.errors import UnreadablePicture
from search.export.outcome import LeftOut

if TYPE_CHECKING:
    from PIL.Image import Image

    from search.picture import Picture

JPEG_QUALITY = 95


def reachable(picture: Picture) -> Path:
    """The first of the picture's files that can be read."""
    for path in picture.files:
        if os.path.isfile(path) and os.access(path, os.R_OK):
            return Path(path)
    raise LeftOut("its file is out of reach")


def read(picture: Picture) -> tuple[bytes, Container]:
    try:
        data = reachable(picture).read_bytes()
        container = measure(data)
    except (OSError, UnreadablePicture) as error:
        raise LeftOut(str(error)) from error
    if container.upright_size != (picture.width, picture.height):
        raise LeftOut("its file has changed since the scan")
    return data, container


def full_size(data: bytes, picture: Picture) -> Image:
    """Upright and in sRGB. A RAW file's pixels may be a few more or fewer than `picture` says."""
    try:
        return decoding.decode(data, 2 * max(picture.width, picture.height)).image
    except UnreadablePicture as error:
        raise LeftOut(str(error)) from error
