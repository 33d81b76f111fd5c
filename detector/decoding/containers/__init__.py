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

_READERS: dict[str, Callable[[memoryview, Container], None]] = {
    "JPEG": jpeg.read,
    "PNG": png.read,
    "WEBP": webp.read,
    "GIF": gif.read,
    "BMP": bmp.read,
    "TIFF": tiff.read,
    "HEIC": heif.read,
    "AVIF": heif.read,
    "JP2": jp2.read,
    "JXL": jxl.read,
    "PSD": psd.read,
    "ORF": tiff.read,
    "RW2": cameras.read_rw2,
    "CR3": cameras.read_cr3,
    "RAF": cameras.read_raf,
    "MRW": cameras.read_mrw,
    "CRW": cameras.read_crw,
    "X3F": cameras.read_x3f,
}
_STRIPPERS: dict[str, Callable[[memoryview, Container], Iterable[Bytes]]] = {
    "JPEG": jpeg.strip,
    "PNG": png.strip,
    "WEBP": webp.strip,
    "GIF": gif.strip,
    "BMP": bmp.strip,
    "TIFF": tiff.strip,
    "HEIC": heif.strip,
    "AVIF": heif.strip,
    "JP2": jp2.strip,
    "JXL": jxl.strip,
}


def split(data: bytes) -> Container:
    """The parts of a file. A RAW file's size is left to `measure`."""
    container = Container(family(data))
    with as_unreadable(container.format):
        _READERS[container.format](memoryview(data), container)
    return container


def strip_metadata(data: bytes) -> bytes:
    """The file with its coded pixels, orientation and colour profile, and nothing else.

    Raises UnreadablePicture for a format such as camera RAW, which cannot be read without the rest.
    """
    container = split(data)
    if container.format not in _STRIPPERS:
        raise UnreadablePicture(f"metadata cannot be taken out of a {container.format} file")
    with as_unreadable(container.format):
        return b"".join(_STRIPPERS[container.format](memoryview(data), container))
