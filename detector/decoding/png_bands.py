"""Decodes a huge PNG file some rows at a time. Pillow would hold it whole, at four bytes a pixel."""

import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from itertools import takewhile

from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from detector.decoding.containers import Container
from detector.decoding.containers.container import Bytes
from detector.decoding.reduction import reduce, reduce_strips, reduction

_STORED_MODES = {0: "L", 2: "RGB", 4: "LA", 6: "RGBA"}  # By colour type. A palette takes one byte a pixel.
_STRIP_BYTES = 2**22
_PIECE_BYTES = 2**16


def load_png_bands(container: Container, side: int, ground: str) -> Image.Image | None:
    """None if it is interlaced, or small enough by its depth or palette."""
    depth, colour_type, interlaced = struct.unpack_from(">BB2xB", container.stream[1], 16)
    if interlaced or depth < 8 or colour_type not in _STORED_MODES:
        return None
    strips = _strips(container, _STORED_MODES[colour_type], depth // 8)
    factor = reduction(container.size, side)
    return reduce_strips(container.size, factor, (reduce(each, 1, ground) for each in strips))


def _strips(container: Container, stored_mode: str, sample_bytes: int) -> Iterator[Image.Image]:
    """A row is coded against the one above it, so each strip is given the last one's last row, unfiltered."""
    head = list(takewhile(lambda chunk: chunk[4:8] != b"IDAT", container.stream))
    header = PngImageFile(BytesIO(b"".join([*head, b"\0\0\0\0IDAT"])))
    width, height = container.size
    above = bytearray(1 + width * len(stored_mode) * sample_bytes)
    step = max(1, _STRIP_BYTES // len(above))
    pixels = _Inflater([chunk[8:-4] for chunk in container.stream if chunk[4:8] == b"IDAT"])
    for top in range(0, height, step):
        rows = min(step, height - top)
        packed = zlib.compress(above + pixels.read(rows * len(above)), 0)
        strip = Image.frombytes(header.mode, (width, rows + 1), packed, "zip", header.tile[0].args)
        last = strip.crop((0, rows, width, rows + 1))
        if strip.mode == "I;16":
            above[1:] = last.tobytes("raw", "I;16B")
        else:  # Of deep samples Pillow keeps the high bytes, and those depend on no low ones.
            above[1::sample_bytes] = last.convert(stored_mode).tobytes()
        strip.info = header.info
        yield strip.crop((0, 1, width, rows + 1))


class _Inflater:
    def __init__(self, parts: list[Bytes]) -> None:
        # In small pieces, because zlib copies whatever input it has left over.
        self._pieces = (
            part[at : at + _PIECE_BYTES] for part in parts for at in range(0, len(part), _PIECE_BYTES)
        )
        self._stream = zlib.decompressobj()

    def read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            piece = self._stream.unconsumed_tail or next(self._pieces, b"")
            more = self._stream.decompress(piece, size - len(data))
            if not more and (not piece or self._stream.eof):
                raise ValueError("it is cut off")
            data += more
        return data
