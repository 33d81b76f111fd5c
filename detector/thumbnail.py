"""A picture's thumbnail."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

    from detector.decoding import Decoded
    from detector.findings import Findings

THUMBNAIL_VERSION = "jpeg400/2"
THUMBNAIL_SIDE = 400
_QUALITY = 80


def with_thumbnail(found: Findings, decoded: Decoded) -> tuple[Findings, bytes]:
    """The findings with the thumbnail among their versions, and the file's picture turned as they say."""
    versions = {**found.versions, "thumbnail": THUMBNAIL_VERSION}
    return replace(found, versions=versions), thumbnail(decoded.turned(found.turned).image)


def thumbnail(image: Image) -> bytes:
    """OpenCV does this in less than half of Pillow's time."""
    import cv2
    import numpy as np

    scale = min(1, THUMBNAIL_SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    # Interpolating between neighbours passes over no pixel as long as it shrinks by less than half.
    factor = max(1, max(image.size) // THUMBNAIL_SIDE)
    pixels = np.asarray(image.reduce(factor) if factor > 1 else image)
    small = cv2.cvtColor(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, _QUALITY))[1].tobytes()
