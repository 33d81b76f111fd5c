"""PNG: a row of chunks."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

from detector.decoding.containers.container import Bytes, Container
from detector.decoding.containers.directories import Exif

_STILL = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_APPEARANCE = (b"iCCP", b"cICP", b"sRGB", b"gAMA", b"cHRM", b"sBIT", b"pHYs", b"acTL", b"fcTL", b"fdAT")
_END = b"\0\0\0\0IEND\xaeB`\x82"
_MOST_INFLATED = 32 * 2**20
"""What all the compressed metadata of one file may grow to."""


class _Inflater:
    def __init__(self) -> None:
        self._room = _MOST_INFLATED

    def __call__(self, packed: bytes) -> bytes:
        text = zlib.decompressobj().decompress(packed, self._room) if self._room else b""
        self._room -= len(text)
        return text


def read(data: memoryview, container: Container) -> None:
    coded: list[Bytes] = []
    inflate = _Inflater()
    container.stream.append(data[:8])
    for kind, chunk, body in _chunks(data):
        if kind in _STILL:
            container.stream.append(chunk)
        container.partial |= kind == b"fdAT"
        if kind in _STILL or kind == b"fdAT":
            coded.append(body)
        else:
            with suppress(ValueError, IndexError, zlib.error):
                _read_metadata(kind, bytes(body), inflate, container)
    container.size = struct.unpack_from(">II", coded[0])
    container.stream.append(_END)
    container.coded = coded
    container.orientation = container.exif.orientation


def strip(data: memoryview, container: Container) -> Iterator[Bytes]:
    header, *rest = (chunk for kind, chunk, _ in _chunks(data) if kind in _STILL + _APPEARANCE)
    yield from (data[:8], header)
    if exif := container.exif.stripped():
        yield len(exif).to_bytes(4) + b"eXIf" + exif + zlib.crc32(b"eXIf" + exif).to_bytes(4)
    yield from rest
    yield _END


def _chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview, memoryview]]:
    """Each chunk's type, its whole, and its body."""
    position = 8
    while position + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        if kind == b"IEND":
            break
        chunk = data[position : position + length + 12]
        yield kind, chunk, chunk[8 : 8 + length]
        position += length + 12


def _read_metadata(kind: bytes, body: bytes, inflate: _Inflater, container: Container) -> None:
    keyword, _, rest = body.partition(b"\0")
    match kind:
        case b"eXIf":
            container.exif = Exif.parse(body)
        case b"iCCP":
            container.profile = inflate(rest[1:])
        case b"cICP":
            container.colour_space = body[0], body[1]
        case b"tEXt":
            _read_text(keyword, rest, container)
        case b"zTXt":
            _read_text(keyword, inflate(rest[1:]), container)
        case b"iTXt":
            _language, _translation, text = rest[2:].split(b"\0", 2)
            _read_text(keyword, inflate(text) if rest[0] else text, container)


def _read_text(keyword: bytes, text: bytes, container: Container) -> None:
    if keyword == b"XML:com.adobe.xmp":
        container.xmp.append(text)
    elif keyword.startswith(b"Raw profile type "):
        # ImageMagick's way, which Exiv2 and ExifTool follow: a name, a length, then hexadecimal digits.
        block = bytes.fromhex(text.split(b"\n", 3)[3].decode())
        match keyword.split()[-1].lower():
            case b"exif" | b"app1" if not container.exif.main:
                container.exif = Exif.parse(block)
            case b"xmp":
                container.xmp.append(block)
            case b"iptc" if block.startswith(b"\x1c"):
                container.iptc = block
            case b"iptc" | b"8bim":
                container.photoshop = block
    else:
        container.texts[keyword.decode("latin-1")] = text
