"""BMP: a header and pixels, with no place for metadata."""

import struct

from detector.decoding.containers.container import Container

_OS2_HEADER = 12


def read(data: memoryview, container: Container) -> None:
    width, height = struct.unpack_from("<HH" if data[14] == _OS2_HEADER else "<ii", data, 18)
    container.size = width, abs(height)  # A negative height says that the rows run downwards.
    container.coded = [data]


def strip(data: memoryview, container: Container) -> list[memoryview]:
    stated = int.from_bytes(data[2:6], "little")
    return [data[:stated] if stated > int.from_bytes(data[10:14], "little") else data]
