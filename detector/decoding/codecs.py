"""Runs each format's decoder, at reduced size where it can.

Pillow's classes are called directly. `Image.open` would refuse a 200-megapixel picture unless its limit
were lifted for the whole process, and the size has been checked against our own limit by now.
"""

from collections.abc import Callable
from contextlib import suppress
from io import BytesIO

from PIL import Image

from detector.decoding.containers import Container
from detector.decoding.formats import RAW_FORMATS, check_size
from detector.decoding.reduction import reduce, reduce_in_bands, reduction
from detector.errors import UnreadablePicture

HUGE_PIXELS = 32_000_000
"""From here on, PNG and HEIC are decoded in bands, which takes a little longer and far less memory."""


def load(data: bytes, container: Container, side: int, ground: str = "white") -> Image.Image:
    """The first frame or page, no smaller than `side` asks for."""
    if container.format in RAW_FORMATS:
        from detector.decoding.raw import load_raw

        return load_raw(data, container, side)
    if container.format == "PNG" and _is_huge(container):
        from detector.decoding.png_bands import load_png_bands

        if reduced := load_png_bands(container, side, ground):
            return reduced
    file = BytesIO(b"".join(container.stream) if container.stream else data)
    image = _OPENERS[container.format](file, container, side)
    check_size(*image.size)
    image.load()
    return image


def _is_huge(container: Container) -> bool:
    return container.size[0] * container.size[1] >= HUGE_PIXELS


def _draft_size(size: tuple[int, int], side: int) -> tuple[int, int]:
    factor = reduction(size, side)
    return max(1, size[0] // factor), max(1, size[1] // factor)


def _jpeg(file: BytesIO, container: Container, side: int) -> Image.Image:
    from PIL.JpegImagePlugin import JpegImageFile

    image = JpegImageFile(file)
    check_size(*image.size)
    image.draft(None, _draft_size(image.size, side))
    image.decodermaxblock = 2**20
    return image


def _png(file: BytesIO, container: Container, side: int) -> Image.Image:
    from PIL.PngImagePlugin import PngImageFile

    return PngImageFile(file)


def _webp(file: BytesIO, container: Container, side: int) -> Image.Image:
    from PIL.WebPImagePlugin import WebPImageFile

    return WebPImageFile(file)


def _gif(file: BytesIO, container: Container, side: int) -> Image.Image:
    from PIL.GifImagePlugin import GifImageFile

    return GifImageFile(file)


def _bmp(file: BytesIO, container: Container, side: int) -> Image.Image:
    from PIL.BmpImagePlugin import BmpImageFile

    return BmpImageFile(file)


def _avif(file: BytesIO, container: Container, side: int) -> Image.Image:
    from PIL.AvifImagePlugin import AvifImageFile

    return AvifImageFile(file)


def _tiff(file: BytesIO, container: Container, side: int) -> Image.Image:
    from detector.decoding.tiff_bands import load_tiff

    return load_tiff(file.getvalue(), container, side)


def _heic(file: BytesIO, container: Container, side: int) -> Image.Image:
    import pillow_heif

    if reduction(container.size, side) > 1:
        preview: Image.Image = pillow_heif.HeifImageFile(file)
        if preview.draft(None, _draft_size(preview.size, side)):
            return preview
    if container.grid and _is_huge(container):
        from detector.decoding.heic_bands import load_heic_bands

        return load_heic_bands(container, container.grid, side)
    heif = pillow_heif.open_heif(file, remove_stride=False)
    frame = heif[heif.primary_index]
    check_size(*frame.size)
    pixels, stride = memoryview(frame.data), frame.stride

    def rows(top: int, end: int) -> Image.Image:
        size = frame.size[0], end - top
        return reduce(Image.frombytes(frame.mode, size, pixels[top * stride :], "raw", frame.mode, stride), 1)

    return reduce_in_bands(frame.size, reduction(frame.size, side), rows)


def _jp2(file: BytesIO, container: Container, side: int) -> Image.Image:
    from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

    # A file may hold fewer levels of detail than would do, which only the decoder finds out.
    for halvings in range(reduction(container.size, side).bit_length() - 1, 0, -1):
        image = Jpeg2KImageFile(BytesIO(file.getvalue()))
        check_size(*image.size)
        image.reduce = halvings
        # The decoder rounds the reduced size up and Pillow to the nearest, and it fails when they differ.
        step = 2**halvings
        image._size = image.width + -image.width % step, image.height + -image.height % step
        with suppress(OSError, ValueError):
            image.load()
            return image
    return Jpeg2KImageFile(file)


def _jxl(file: BytesIO, container: Container, side: int) -> Image.Image:
    try:
        from pillow_jxl.JpegXLImagePlugin import JXLImageFile
    except ImportError:
        raise UnreadablePicture("JPEG XL needs an extra: install people-indexer[jxl]") from None

    image = JXLImageFile(file)
    container.profile = image.info.get("icc_profile")
    container.turned_by_decoder = not image.jpeg  # A recompressed JPEG comes back as it went in.
    opened: Image.Image = image
    return opened


_OPENERS: dict[str, Callable[[BytesIO, Container, int], Image.Image]] = {
    "JPEG": _jpeg,
    "PNG": _png,
    "WEBP": _webp,
    "GIF": _gif,
    "BMP": _bmp,
    "AVIF": _avif,
    "TIFF": _tiff,
    "HEIC": _heic,
    "JP2": _jp2,
    "JXL": _jxl,
}
