"""GIF: frames and extensions, each a run of short blocks."""

import struct
from collections.abc import Iterator

from detector.decoding.containers.container import Bytes, Container

_FRAME, _EXTENSION, _FRAME_CONTROL = b",", b"!", b"!\xf9"
_XMP = b"!\xff\x0bXMP DataXMP"
_XMP_TRAILER = 258
_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"


def read(data: memoryview, container: Container) -> None:
    width, height, flags = struct.unpack_from("<HHB", data, 6)
    position = 13 + _palette_length(flags)
    coded: list[Bytes] = [data[6:position]]
    frames = 0
    while position + 10 < len(data) and data[position : position + 1] in (_FRAME, _EXTENSION):
        start = position
        if data[start : start + 1] == _FRAME:
            left, top, across, down, flags = struct.unpack_from("<HHHHB", data, start + 1)
            if not frames:  # Decoders widen the canvas for a frame that overhangs it.
                width, height = max(width, left + across), max(height, top + down)
            frames += 1
            position = _after_blocks(data, start + 11 + _palette_length(flags))
            coded.append(data[start:position])
            continue
        position = _after_blocks(data, start + 2)
        if data[start : start + 2] == _FRAME_CONTROL:
            coded.append(data[start:position])
        elif data[start : start + len(_XMP)] == _XMP:
            container.xmp.append(bytes(data[start + len(_XMP) : position - _XMP_TRAILER]))
    container.size = width, height
    container.coded = coded
    container.partial = frames > 1


def strip(data: memoryview, container: Container) -> Iterator[Bytes]:
    screen, *frames = container.coded
    yield from (data[:6], screen, _FOR_EVER * container.partial, *frames, b";")


def _palette_length(flags: int) -> int:
    return 3 * 2 ** ((flags & 7) + 1) if flags & 0x80 else 0


def _after_blocks(data: memoryview, position: int) -> int:
    while position < len(data) and data[position]:
        position += data[position] + 1
    return position + 1
