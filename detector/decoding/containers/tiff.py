"""TIFF, and the RAW formats that are built on it."""

import struct
from collections.abc import Iterator
from itertools import islice

from detector.decoding.containers.container import Bytes, Container
from detector.decoding.containers.directories import Directory, Exif
from detector.errors import UnreadablePicture

_WIDTH, _HEIGHT, _BITS, _COMPRESSION, _PHOTOMETRIC, _MAKE = 256, 257, 258, 259, 262, 271
_PALETTE, _CHILDREN, _JPEG_TABLES, _XMP, _CFA_PATTERN = 320, 330, 347, 700, 33422
_IPTC, _PHOTOSHOP, _PROFILE, _DNG_VERSION = 33723, 34377, 34675, 50706
_PIECES = ((273, 279), (324, 325), (513, 514))  # Offsets and lengths of strips, tiles, an old-style JPEG.

_SENSOR_PHOTOMETRICS = (32803, 34892)
_SENSOR_COMPRESSIONS = (32767, 32769, 32770, 32772, 32867, 34713, 65000, 65535)
_RAW_BY_MAKE = {
    b"NIKON": "NEF",
    b"SONY": "ARW",
    b"PENTAX": "PEF",
    b"RICOH": "PEF",
    b"SAMSUNG": "SRW",
    b"KODAK": "KDC",
    b"EPSON": "ERF",
    b"HASSELBLAD": "3FR",
    b"MAMIYA": "MEF",
}
_PHASE_ONE_SENSOR = 0x010F
_MOST_IMAGES = 10_000


def read(data: memoryview, container: Container) -> None:
    first = Directory(data)
    if not first:
        raise UnreadablePicture(f"the {container.format} file is cut off before its table of contents")
    read_metadata(first, container)
    pages = list(islice(first.chain(), _MOST_IMAGES))
    children = [Directory(data, offset) for offset in first.integers(_CHILDREN)[:_MOST_IMAGES]]
    sensor = max(filter(_is_sensor, pages + children), key=_coded_length, default=None)
    if container.format == "TIFF":
        container.format = _format(first, sensor)

    if container.format == "TIFF":
        container.size = first.integer(_WIDTH), first.integer(_HEIGHT)
        container.orientation = container.exif.orientation
        container.profile = first.raw(_PROFILE) or None
        container.coded = _coded(pages)
        return
    if sensor:
        container.size = sensor.integer(_WIDTH), sensor.integer(_HEIGHT)
    others = (image for image in pages + children if not _is_sensor(image))
    container.previews += (
        data[at : at + length] for image in others for at, length in islice(_pieces(image), 1)
    )
    # Editors rewrite previews, so only the sensor's data counts.
    image = sensor or max(pages + children, key=_coded_length)
    container.coded = [_phase_one_sensor(data[8:]) or data] if container.format == "IIQ" else _coded([image])


def read_metadata(first: Directory, container: Container) -> None:
    container.exif = Exif.of(first)
    container.xmp += filter(None, [first.raw(_XMP)])
    container.iptc = first.raw(_IPTC)
    container.photoshop = first.raw(_PHOTOSHOP)


def _format(first: Directory, sensor: Directory | None) -> str:
    if _DNG_VERSION in first:
        return "DNG"
    maker_mark = bytes(first.file[8:12])
    if maker_mark.startswith(b"CR\x02"):
        return "CR2"
    if maker_mark in (b"IIII", b"MMMM"):
        return "IIQ"
    if sensor is None:
        return "TIFF"
    make = first.raw(_MAKE).upper()
    return next((format for name, format in _RAW_BY_MAKE.items() if name in make), "RAW")


def _phase_one_sensor(block: memoryview) -> memoryview | None:
    """No TIFF tag leads to it, but a table of the maker's own."""
    order = "<" if block[0] == ord("I") else ">"
    (table,) = struct.unpack_from(order + "I", block, 8)
    (count,) = struct.unpack_from(order + "I", block, table)
    entries = struct.iter_unpack(order + "4I", block[table + 8 : table + 8 + 16 * count])
    return next((block[at : at + size] for tag, _, size, at in entries if tag == _PHASE_ONE_SENSOR), None)


def _is_sensor(image: Directory) -> bool:
    return (
        image.integer(_PHOTOMETRIC) in _SENSOR_PHOTOMETRICS
        or image.integer(_COMPRESSION) in _SENSOR_COMPRESSIONS
        or _CFA_PATTERN in image
    )


def _pieces(image: Directory) -> Iterator[tuple[int, int]]:
    for offsets, lengths in _PIECES:
        if offsets in image:
            starts = image.integers(offsets)
            return zip(starts, image.integers(lengths) or [len(image.file)], strict=False)
    return iter(())


def _coded_length(image: Directory) -> int:
    return sum(length for _, length in _pieces(image))


def _coded(images: list[Directory]) -> Iterator[Bytes]:
    file = images[0].file
    total = 0
    for image in images:
        yield repr([image.integers(tag) for tag in (_BITS, _PHOTOMETRIC, _PALETTE)]).encode()
        yield image.raw(_JPEG_TABLES)
        for start, length in _pieces(image):
            piece = file[start : start + length]
            total += len(piece)
            if total > len(file):
                break
            yield piece
        if total > len(file):
            break
    # Pieces that are all missing, or that overlap, cannot tell one file from another.
    if not 0 < total <= len(file):
        yield file
