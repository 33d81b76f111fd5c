"""WebP: a row of RIFF chunks."""

import struct
from collections.abc import Iterator

from detector.decoding.containers.container import Bytes, Container
from detector.decoding.containers.directories import Exif

_SHOWN = (b"VP8X", b"ICCP", b"ANIM", b"ANMF", b"ALPH", b"VP8 ", b"VP8L")
_HAS_EXIF, _HAS_XMP = 8, 4


def read(data: memoryview, container: Container) -> None:
    coded: list[Bytes] = []
    for number, (kind, body) in enumerate(_chunks(data)):
        if number == 0:
            container.size = _size(kind, body)
        match kind:
            case b"VP8 " | b"VP8L" | b"ALPH" | b"ANMF":
                coded.append(body)
            case b"ANIM":
                container.partial = True
            case b"ICCP":
                container.profile = bytes(body)
            case b"EXIF":
                container.exif = Exif.parse(body)
            case b"XMP " | b"XMP\0":
                container.xmp.append(bytes(body))
    container.coded = coded
    container.orientation = container.exif.orientation


def strip(data: memoryview, container: Container) -> Iterator[Bytes]:
    chunks = [(kind, bytearray(body)) for kind, body in _chunks(data) if kind in _SHOWN]
    exif = container.exif.stripped()
    kind, header = chunks[0]
    if kind == b"VP8X":
        header[0] = header[0] & ~(_HAS_EXIF | _HAS_XMP) | _HAS_EXIF * bool(exif)
    chunks += [(b"EXIF", bytearray(exif))] if exif else []
    parts = [struct.pack("<4sI", kind, len(body)) + body + bytes(len(body) % 2) for kind, body in chunks]
    yield struct.pack("<4sI4s", b"RIFF", 4 + sum(map(len, parts)), b"WEBP")
    yield from parts


def _chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    position = 12
    while position + 8 <= len(data):
        kind, length = struct.unpack_from("<4sI", data, position)
        yield kind, data[position + 8 : position + 8 + length]
        position += 8 + length + length % 2


def _size(kind: bytes, body: memoryview) -> tuple[int, int]:
    if kind == b"VP8X":
        return int.from_bytes(body[4:7], "little") + 1, int.from_bytes(body[7:10], "little") + 1
    if kind == b"VP8L":
        (bits,) = struct.unpack_from("<I", body, 1)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", body, 6)
    return width & 0x3FFF, height & 0x3FFF
