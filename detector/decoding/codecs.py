"""Runs each format's decoder, at reduced size where it can.

Pillow's classes are called directly. `Image.open` would refuse a 200-megapixel picture unless its limit
were lifted for the whole process, and the size has been checked against our own limit by now.
"""

from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageChops

from detector.decoding.containers import Container, split
from detector.decoding.containers.jpeg import without_detail
from detector.decoding.formats import check_size
from detector.decoding.reduction import bands, eight_bits, reduce, reduce_bands, reduction
from detector.errors import UnreadablePicture

HUGE_PIXELS = 32_000_000
"""From here on, JPEG, PNG and HEIC are decoded in bands, which takes a little longer and far less memory."""

_MOST_BYTES_PER_PIXEL = 16
_PLUGINS = {"PNG": "Png", "WEBP": "WebP", "GIF": "Gif", "BMP": "Bmp", "AVIF": "Avif"}
"""Pillow's names for the formats that it can only decode whole."""


def load(data: bytes, container: Container, side: int) -> Image.Image:
    """The first frame or page, no smaller than `side` asks for."""
    try:
        image = _open(data, container, side)
        check_size(*image.size)
        image.load()
    except UnreadablePicture:
        raise
    except Exception:
        # Most codecs report a lack of memory as damage. This raises MemoryError if that may be the cause.
        np.empty((*container.size, _MOST_BYTES_PER_PIXEL), np.uint8)
        raise
    return image


def _open(data: bytes, container: Container, side: int) -> Image.Image:
    factor = reduction(container.size, side)
    match container.format:
        case "JPEG":
            return _jpeg(container, side)
        case "WEBP" if factor > 1:
            return _streamed(data, 1, scale=1 / factor)
        case "HEIC":
            return _heic(data, container, factor)
        case "JP2":
            return _jp2(data, container, side)
        case "PSD":
            return _psd(container, factor)
        case "JXL":
            return _jxl(data, container, side)
        case "TIFF" if container.rare_coding:
            return _rare_tiff(data, container)
        case "TIFF":
            return _streamed(data, factor, unlimited=True, **container.page)
        case "PNG" if _is_huge(container):
            return _streamed(b"".join(container.stream), factor)
    return _whole(data, container)


def _is_huge(container: Container) -> bool:
    return container.size[0] * container.size[1] >= HUGE_PIXELS


def _whole(data: bytes, container: Container) -> Image.Image:
    name = _PLUGINS[container.format]
    opener = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")
    image: Image.Image = opener(BytesIO(b"".join(container.stream) or data))
    return image


def _rare_tiff(data: bytes, container: Container) -> Image.Image:
    from PIL.TiffImagePlugin import BITSPERSAMPLE, TiffImageFile

    image = TiffImageFile(BytesIO(data))
    image.seek(container.page.get("page", 0))
    container.turned_by_decoder = True
    return image.point(lambda level: level * 16) if image.tag_v2.get(BITSPERSAMPLE) == (12,) else image


def _jpeg(container: Container, side: int) -> Image.Image:
    from PIL.JpegImagePlugin import JpegImageFile

    stream = b"".join(container.stream)
    factor = reduction(container.size, side)
    if factor >= 8:
        stream = without_detail(stream)
    if _is_huge(container):  # Pillow warns from 89 megapixels on, and refuses twice as many.
        shrink = min(8, 2 ** (factor.bit_length() - 1))
        return _streamed(stream, factor // shrink, shrink=shrink, fail_on="none", unlimited=True)
    image = JpegImageFile(BytesIO(stream))
    check_size(*image.size)
    image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
    image.decodermaxblock = 2**20
    return image


def _streamed(data: bytes, factor: int, **options: Any) -> Image.Image:
    """Through libvips, which holds a few rows at a time. Scans and panoramas are the largest files."""
    import pyvips
    from pyvips.vimage import FORMAT_TO_TYPESTR

    pyvips.cache_set_max(0)  # Or it would keep the last hundred files.
    image = pyvips.Image.new_from_buffer(data, "", access="sequential", **{"fail_on": "error"} | options)
    check_size(image.width, image.height)
    if image.interpretation in ("labs", "lab"):
        image = image.colourspace("srgb")
    mode = "CMYK" if image.interpretation == "cmyk" else ("L", "LA", "RGB", "RGBA")[min(image.bands, 4) - 1]
    region = pyvips.Region.new(image[: len(mode)])
    white = 1 if image.interpretation == "scrgb" else None

    def decoded() -> Iterator[Image.Image]:
        known_white = white or image.format in ("uchar", "ushort")
        for top, end in bands(image.width, image.height) if known_white else [(0, image.height)]:
            samples = np.frombuffer(
                region.fetch(0, top, image.width, end - top), FORMAT_TO_TYPESTR[image.format]
            )
            yield Image.frombytes(mode, (image.width, end - top), eight_bits(samples, white).data)

    return reduce_bands(decoded(), factor)


def _heic(data: bytes, container: Container, factor: int) -> Image.Image:
    import pillow_heif

    from detector.decoding.heic_bands import tile_rows

    if factor > 1:
        preview: Image.Image = pillow_heif.HeifImageFile(BytesIO(data))
        if preview.draft(None, (preview.width // factor, preview.height // factor)):
            return preview
    if container.grid and _is_huge(container):
        container.turned_by_decoder = False
        return reduce_bands(tile_rows(container.grid, *container.size), factor)
    heif = pillow_heif.open_heif(data, remove_stride=False)
    frame = heif[heif.primary_index]
    check_size(*frame.size)
    pixels, mode, stride = memoryview(frame.data), frame.mode, frame.stride
    rows = (
        Image.frombytes(mode, (frame.size[0], end - top), pixels[top * stride :], "raw", mode, stride)
        for top, end in bands(*frame.size)
    )
    return reduce_bands(rows, factor)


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


def _psd(container: Container, factor: int) -> Image.Image:
    """The flattened copy, a channel at a time. Pillow's reader stops at 8 bits and refuses PSB."""
    copy = container.flattened
    assert copy
    width, height = container.size
    row_bytes = (width * copy.depth + 7) // 8
    channels = []
    for coded in copy.channels:
        plane = Image.frombytes("L", (row_bytes, height), coded, "packbits" if copy.packed else "raw", "L")
        if copy.depth == 1:
            plane = Image.frombytes("1", container.size, plane.tobytes(), "raw", "1;I")
        elif copy.depth == 16:
            plane = Image.fromarray(np.asarray(plane)[:, ::2])
        elif copy.depth == 32:  # Linear light.
            plane = Image.fromarray(eight_bits(np.asarray(plane).view(">f4").clip(0, 1) ** (1 / 2.2), 1))
        if copy.palette:
            plane.putpalette(copy.palette, "RGB;L")
            return plane
        channels.append(reduce(ImageChops.invert(plane) if copy.mode == "CMYK" else plane, factor))
    return Image.merge(copy.mode, channels)


def _jxl(data: bytes, container: Container, side: int) -> Image.Image:
    """Through the package's decoder, since its plug-in fails with Pillow 13."""
    try:
        from pillow_jxl import Decoder
    except ImportError:
        raise UnreadablePicture("JPEG XL needs a decoder: pip install pillow-jxl-plugin brotli") from None

    is_jpeg, header, decoded, profile, *_ = Decoder(num_threads=1)(data)
    container.turned_by_decoder = not is_jpeg
    if is_jpeg:  # A recompressed JPEG comes back as it went in.
        jpeg = split(bytes(decoded))
        container.profile = jpeg.profile
        return _jpeg(jpeg, side)
    container.profile = bytes(profile) or None
    size = header.width, header.height
    return Image.frombytes("F" if header.mode == "F;16" else header.mode, size, decoded)
