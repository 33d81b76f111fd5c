"""Splits a file into its coded pixels and its blocks of metadata, without decoding either.

Pillow cannot do this job: it does not say where the pixels lie, and one broken block of metadata makes it
refuse the whole picture.
"""

from collections.abc import Callable, Iterable

from detector.decoding.containers import bmp, cameras, gif, heif, jp2, jpeg, jxl, png, psd, tiff, webp
from detector.decoding.containers.container import Bytes, Container
from detector.decoding.formats import as_unreadable, family
from detector.errors import UnreadablePicture

__all__ = ["Container", "split", "strip_metadata"]

_Read = Callable[[memoryview, Container], None]
_Strip = Callable[[memoryview, Container], Iterable[Bytes]]

_FORMATS: dict[str, tuple[_Read, _Strip | None]] = {
    "JPEG": (jpeg.read, jpeg.strip),
    "PNG": (png.read, png.strip),
    "WEBP": (webp.read, webp.strip),
    "GIF": (gif.read, gif.strip),
    "BMP": (bmp.read, bmp.strip),
    "TIFF": (tiff.read, tiff.strip),
    "HEIC": (heif.read, heif.strip),
    "AVIF": (heif.read, heif.strip),
    "JP2": (jp2.read, jp2.strip),
    "JXL": (jxl.read, jxl.strip),
    "PSD": (psd.read, None),
    "ORF": (tiff.read, None),
    "RW2": (cameras.read_rw2, None),
    "CR3": (cameras.read_cr3, None),
    "RAF": (cameras.read_raf, None),
    "MRW": (cameras.read_mrw, None),
    "CRW": (cameras.read_crw, None),
    "X3F": (cameras.read_x3f, None),
}


def split(data: bytes) -> Container:
    """The parts of a file. A RAW file's size is left to `measure`."""
    container = Container(family(data))
    read, _ = _FORMATS[container.format]
    with as_unreadable(container.format):
        read(memoryview(data), container)
    return container


def strip_metadata(data: bytes) -> bytes:
    """The file with its coded pixels, orientation and colour profile, and nothing else.

    Raises UnreadablePicture for a format such as camera RAW, which cannot be read without the rest.
    """
    container = split(data)
    _, strip = _FORMATS.get(container.format, (None, None))
    if strip is None:
        raise UnreadablePicture(f"metadata cannot be taken out of a {container.format} file")
    with as_unreadable(container.format):
        return b"".join(strip(memoryview(data), container))
