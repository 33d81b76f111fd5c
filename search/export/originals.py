"""A picture's pixels at full size, for the formats that save them anew."""

import io

from PIL.Image import Image

from detector.decoding import decode
from search.picture import Picture

_JPEG_QUALITY = 95


def full_size(data: bytes, picture: Picture) -> Image:
    """Upright and in sRGB. A RAW file's pixels may be a few more or fewer than `picture` says."""
    return decode(data, 2 * max(picture.width, picture.height)).image


def as_jpeg(image: Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=_JPEG_QUALITY)
    return file.getvalue()
