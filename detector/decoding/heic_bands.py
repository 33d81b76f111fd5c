"""Decodes a huge HEIC picture a row of tiles at a time. Each row goes to libheif as a file of its own."""

import struct
from collections.abc import Iterator, Sequence

import pillow_heif
from PIL import Image

from detector.decoding.containers.boxes import box
from detector.decoding.containers.container import Grid, Property
from detector.decoding.formats import check_size

_GRID = 1  # The picture's item number. The tiles have those that follow.
_ESSENTIAL = 0x80


def tile_rows(grid: Grid, width: int, height: int) -> Iterator[Image.Image]:
    tile_width, tile_height = struct.unpack_from(">II", dict(grid.tile_properties)[b"ispe"], 4)
    across = -(-width // tile_width)
    check_size(across * tile_width, tile_height)
    for row, top in enumerate(range(0, height, tile_height)):
        tiles = [b"".join(parts) for parts in grid.tiles[row * across : (row + 1) * across]]
        file = _file(grid, tiles, width, min(tile_height, height - top))
        yield pillow_heif.open_heif(file, remove_stride=False).to_pillow()


def _file(grid: Grid, tiles: Sequence[bytes], width: int, height: int) -> bytes:
    items = [struct.pack(">4BII", 0, 1, 0, len(tiles) - 1, width, height), *tiles]
    numbers = range(_GRID, _GRID + len(items))
    start = box(b"ftyp", b"heic", bytes(4), b"mif1heic")
    position, places = len(start) + 8, []
    for number, item in zip(numbers, items, strict=True):
        places.append(struct.pack(">HHHII", number, 0, 1, position, len(item)))
        position += len(item)
    kinds = (struct.pack(">B3xHH4sx", 2, each, 0, b"grid" if each == _GRID else b"hvc1") for each in numbers)
    own = [(b"ispe", struct.pack(">4xII", width, height)), *grid.colour_properties]
    links = struct.pack(f">{len(items) + 1}H", _GRID, len(tiles), *numbers[1:])
    meta = box(
        b"meta",
        bytes(4),
        box(b"hdlr", bytes(8), b"pict", bytes(13)),
        box(b"pitm", struct.pack(">4xH", _GRID)),
        box(b"iloc", struct.pack(">4xBBH", 0x44, 0, len(items)), *places),
        box(b"iinf", struct.pack(">4xH", len(items)), *(box(b"infe", each) for each in kinds)),
        box(b"iref", bytes(4), box(b"dimg", links)),
        _properties(own, grid.tile_properties, numbers),
    )
    return start + box(b"mdat", *items) + meta


def _properties(own: Sequence[Property], of_tiles: Sequence[Property], numbers: range) -> bytes:
    known = [*own, *of_tiles]
    marks = bytes(at | _ESSENTIAL * (kind == b"hvcC") for at, (kind, _) in enumerate(known, 1))
    chosen = ((each, marks[: len(own)] if each == _GRID else marks[len(own) :]) for each in numbers)
    table = (struct.pack(">HB", number, len(its)) + its for number, its in chosen)
    return box(
        b"iprp",
        box(b"ipco", *(box(kind, bytes(body)) for kind, body in known)),
        box(b"ipma", struct.pack(">4xI", len(numbers)), *table),
    )
