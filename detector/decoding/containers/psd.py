"""Photoshop's PSD and PSB: a header, a palette, resources, layers, and a flattened copy."""

import struct
from collections.abc import Iterator

from detector.decoding.containers.boxes import Fields
from detector.decoding.containers.container import Container, Flattened
from detector.decoding.containers.directories import Exif

_MODES = {3: "RGB", 4: "CMYK", 9: "LAB"}  # The others have one channel that shows.
_INDEXED, _PACKBITS = 2, 1
_PROFILE, _VERSION, _EXIF, _XMP = 1039, 1057, 1058, 1060


def read(data: memoryview, container: Container) -> None:
    version, count, height, width, depth, kind = struct.unpack_from(">H6xHIIHH", data, 4)
    fields = Fields(data[26:])
    palette = fields.block(fields.take(4))
    container.photoshop = bytes(fields.block(fields.take(4)))
    fields.block(fields.take(4 * version))
    found = dict(resources(container.photoshop))
    container.size = width, height
    container.profile = found.get(_PROFILE)
    container.exif = Exif.parse(found.get(_EXIF, b""))
    container.xmp += filter(None, [found.get(_XMP)])
    container.coded = [data[12:26], palette, fields.rest]
    # Saved without "Maximize compatibility", its flattened copy is blank.
    container.partial = found.get(_VERSION, b"")[4:5] == b"\0"

    mode, coding = _MODES.get(kind, "L"), fields.take(2)
    lengths = [(width * depth + 7) // 8 * height] * count
    if coding == _PACKBITS:
        rows = struct.Struct(f">{height}{'H' if version == 1 else 'I'}")
        lengths = [sum(rows.unpack(fields.block(rows.size))) for _ in range(count)]
    elif coding:
        raise ValueError("its flattened copy is in an unknown coding")
    channels = [fields.block(length) for length in lengths[: len(mode)]]
    container.flattened = Flattened(mode, depth, bool(coding), channels, bytes(palette) * (kind == _INDEXED))


def resources(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each image resource's number and content. JPEG and TIFF files carry them too."""
    position = 0
    while (position := data.find(b"8BIM", position)) >= 0 and position + 12 <= len(data):
        name_length = data[position + 6] // 2 * 2 + 2
        start = position + 6 + name_length + 4
        end = start + int.from_bytes(data[start - 4 : start])
        yield int.from_bytes(data[position + 4 : position + 6]), data[start:end]
        position = end
