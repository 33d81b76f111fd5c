"""Runs each format's decoder, at reduced size where it can.

Pillow's classes are called directly. `Image.open` would refuse a 200-megapixel picture unless its limit
were lifted for the whole process, and the size has been checked against our own limit by now.
"""

from contextlib import suppress
from importlib import import_module
from io import BytesIO

from PIL import Image

from detector.decoding.containers import Container
from detector.decoding.containers.jpeg import without_detail
from detector.decoding.formats import RAW_FORMATS, check_size
from detector.decoding.reduction import reduce_buffer, reduction
from detector.errors import UnreadablePicture

HUGE_PIXELS = 32_000_000
"""From here on, PNG and HEIC are decoded in bands, which takes a little longer and far less memory."""

_PLUGINS = {"PNG": "Png", "WEBP": "WebP", "GIF": "Gif", "BMP": "Bmp", "AVIF": "Avif"}
"""Pillow's names for the formats that it can only decode whole."""


def load(data: bytes, container: Container, side: int, ground: str = "white") -> Image.Image:
    """The first frame or page, no smaller than `side` asks for."""
    image = _open(data, container, side, ground)
    check_size(*image.size)
    image.load()
    return image


def _open(data: bytes, container: Container, side: int, ground: str) -> Image.Image:
    match container.format:
        case "JPEG":
            return _jpeg(container, side)
        case "WEBP" if reduction(container.size, side) > 1 and not container.partial:
            return _webp(data, side, ground)
        case "HEIC":
            return _heic(data, container, side, ground)
        case "JP2":
            return _jp2(data, container, side)
        case "JXL":
            return _jxl(data, container)
        case "TIFF":
            from detector.decoding.tiff_bands import load_tiff

            return load_tiff(data, container, side, ground)
        case "PNG" if _is_huge(container):
            from detector.decoding.png_bands import load_png_bands

            return load_png_bands(container, side, ground) or _whole(data, container)
        case format if format in RAW_FORMATS:
            from detector.decoding.raw import load_raw

            return load_raw(data, container, side)
    return _whole(data, container)


def _is_huge(container: Container) -> bool:
    return container.size[0] * container.size[1] >= HUGE_PIXELS


def _draft_size(size: tuple[int, int], side: int) -> tuple[int, int]:
    factor = reduction(size, side)
    return max(1, size[0] // factor), max(1, size[1] // factor)


def _whole(data: bytes, container: Container) -> Image.Image:
    name = _PLUGINS[container.format]
    opener = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")
    image: Image.Image = opener(BytesIO(b"".join(container.stream) or data))
    return image


def _jpeg(container: Container, side: int) -> Image.Image:
    from PIL.JpegImagePlugin import JpegImageFile

    stream = b"".join(container.stream)
    if reduction(container.size, side) >= 8:
        stream = without_detail(stream)
    image = JpegImageFile(BytesIO(stream))
    check_size(*image.size)
    image.draft(None, _draft_size(image.size, side))
    image.decodermaxblock = 2**20
    return image


def _webp(data: bytes, side: int, ground: str) -> Image.Image:
    """Pillow takes twice the time and more than twice the memory."""
    import cv2
    import numpy as np

    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("its pixels cannot be read")
    height, width, channels = pixels.shape
    layout = "BGRA"[:channels]
    return reduce_buffer(pixels.data.cast("B"), (width, height), layout, width * channels, side, ground)


def _heic(data: bytes, container: Container, side: int, ground: str) -> Image.Image:
    import pillow_heif

    if reduction(container.size, side) > 1:
        preview: Image.Image = pillow_heif.HeifImageFile(BytesIO(data))
        if preview.draft(None, _draft_size(preview.size, side)):
            return preview
    if container.grid and _is_huge(container):
        from detector.decoding.heic_bands import load_heic_bands

        return load_heic_bands(container, container.grid, side)
    heif = pillow_heif.open_heif(data, remove_stride=False)
    frame = heif[heif.primary_index]
    check_size(*frame.size)
    return reduce_buffer(memoryview(frame.data), frame.size, frame.mode, frame.stride, side, ground)


def _jp2(data: bytes, container: Container, side: int) -> Image.Image:
    from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

    # A file may hold fewer levels of detail than would do, which only the decoder finds out.
    for halvings in range(reduction(container.size, side).bit_length() - 1, 0, -1):
        image = Jpeg2KImageFile(BytesIO(data))
        check_size(*image.size)
        image.reduce = halvings
        # The decoder rounds the reduced size up and Pillow to the nearest, and it fails when they differ.
        step = 2**halvings
        image._size = image.width + -image.width % step, image.height + -image.height % step
        with suppress(OSError, ValueError):
            image.load()
            return image
    return Jpeg2KImageFile(BytesIO(data))


def _jxl(data: bytes, container: Container) -> Image.Image:
    try:
        from pillow_jxl.JpegXLImagePlugin import JXLImageFile
    except ImportError:
        raise UnreadablePicture("JPEG XL needs a decoder: pip install pillow-jxl-plugin brotli") from None

    image = JXLImageFile(BytesIO(data))
    container.profile = image.info.get("icc_profile")
    container.turned_by_decoder = not image.jpeg  # A recompressed JPEG comes back as it went in.
    opened: Image.Image = image
    return opened
