"""WebP: a row of RIFF chunks."""

import struct

from detector.decoding.containers.container import Bytes, Container
from detector.decoding.containers.directories import Exif


def read(data: memoryview, container: Container) -> None:
    coded: list[Bytes] = []
    position = 12
    while position + 8 <= len(data):
        kind, length = struct.unpack_from("<4sI", data, position)
        body = data[position + 8 : position + 8 + length]
        if position == 12:
            container.size = _size(kind, body)
        match kind:
            case b"VP8 " | b"VP8L" | b"ALPH" | b"ANMF":
                coded.append(body)
            case b"ANIM":
                container.animated = True
            case b"ICCP":
                container.profile = bytes(body)
            case b"EXIF":
                container.exif = Exif.parse(body)
            case b"XMP " | b"XMP\0":
                container.xmp.append(bytes(body))
        position += 8 + length + length % 2
    container.coded = coded
    container.orientation = container.exif.orientation


def _size(kind: bytes, body: memoryview) -> tuple[int, int]:
    if kind == b"VP8X":
        return int.from_bytes(body[4:7], "little") + 1, int.from_bytes(body[7:10], "little") + 1
    if kind == b"VP8L":
        (bits,) = struct.unpack_from("<I", body, 1)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", body, 6)
    return width & 0x3FFF, height & 0x3FFF
