"""The nested boxes of HEIF, JPEG 2000, JPEG XL and CR3 files."""

import struct
from collections.abc import Iterator

XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


def boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Each box's type and body. The type of a `uuid` box is its sixteen bytes."""
    position = 0
    while position + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        start = position + 8
        if length == 1:
            length = int.from_bytes(data[start : start + 8])
            start += 8
        if kind == b"uuid":
            kind = bytes(data[start : start + 16])
            start += 16
        position = position + length if length else len(data)
        if position < start:
            return
        yield kind, data[start:position]


class Fields:
    """Reads a body's big-endian numbers in turn."""

    def __init__(self, body: memoryview) -> None:
        self.rest = body

    def block(self, size: int) -> memoryview:
        if size > len(self.rest):
            raise ValueError("it is cut off")
        block, self.rest = self.rest[:size], self.rest[size:]
        return block

    def take(self, size: int) -> int:
        return int.from_bytes(self.block(size))

    def version_and_flags(self) -> tuple[int, int]:
        return self.take(1), self.take(3)


def box(kind: bytes, *parts: bytes | memoryview) -> bytes:
    return b"".join([struct.pack(">I4s", 8 + sum(map(len, parts)), kind), *parts])
