"""Decodes a TIFF's first page a few strips at a time, since scans and panoramas are the largest files.

Each band goes to Pillow as a small TIFF of its own, which also keeps the metadata away from it.
"""

import struct
from functools import lru_cache
from io import BytesIO
from itertools import accumulate

from PIL import Image
from PIL.TiffImagePlugin import TiffImageFile

from detector.decoding.containers import Container
from detector.decoding.containers.directories import Directory
from detector.decoding.reduction import reduce, reduce_in_bands, reduction

_WIDTH, _HEIGHT, _BITS, _COMPRESSION, _PHOTOMETRIC, _SAMPLES, _PLANAR = 256, 257, 258, 259, 262, 277, 284
_STRIPS, _STRIP_HEIGHT, _STRIP_LENGTHS, _SAMPLE_FORMAT = 273, 278, 279, 339
_TILE_WIDTH, _TILE_HEIGHT, _TILES, _TILE_LENGTHS = 322, 323, 324, 325
_UNCOMPRESSED, _OLD_JPEG, _WHITE_IS_ZERO, _YCBCR, _UNSIGNED, _FLOAT, _LONG = 1, 6, 0, 6, 1, 3, 4

# The tags that say how samples are coded. The numbered ones: fill order, fax options, predictor, palette,
# inks, extra samples, JPEG tables and YCbCr's constants.
_LAYOUT = (_WIDTH, _BITS, _COMPRESSION, _PHOTOMETRIC, _SAMPLES, _PLANAR, _SAMPLE_FORMAT, _TILE_WIDTH)
_CODING = (*_LAYOUT, _TILE_HEIGHT, 266, 292, 293, 317, 320, 332, 338, 347, 529, 530, 531, 532)


def load_tiff(data: bytes, container: Container, side: int, ground: str) -> Image.Image:
    tags = Directory(memoryview(data))
    if tags.integer(_COMPRESSION) == _OLD_JPEG:  # Its tags point all over the file.
        container.turned_by_decoder = True
        return TiffImageFile(BytesIO(data))
    page = _Page(tags)
    if tags.integer(_BITS) > 16 or tags.integer(_SAMPLE_FORMAT, _UNSIGNED) != _UNSIGNED:
        return page.decode(0, page.rows_of_pieces)  # Which value is white depends on the whole page.
    decode = lru_cache(maxsize=1)(page.decode)

    def rows(top: int, end: int) -> Image.Image:
        first, skipped = divmod(top, page.piece_height)
        band = decode(first, -(-end // page.piece_height))
        if band.height > end - top:
            band = band.crop((0, skipped, band.width, skipped + end - top))
        return reduce(band, 1, ground)

    return reduce_in_bands(container.size, reduction(container.size, side), rows)


class _Page:
    """A grid of pieces, which are strips or tiles, for each plane."""

    def __init__(self, tags: Directory) -> None:
        self._tags = tags
        width, self._height = tags.integer(_WIDTH), tags.integer(_HEIGHT)
        self._planes = tags.integer(_SAMPLES, 1) if tags.integer(_PLANAR) == 2 else 1
        self._tiled = _TILES in tags
        self._across = -(-width // tags.integer(_TILE_WIDTH, width))
        self.piece_height = tags.integer(_TILE_HEIGHT) or min(
            tags.integer(_STRIP_HEIGHT) or 2**32, self._height
        )
        self._piece_tags = (_TILES, _TILE_LENGTHS) if self._tiled else (_STRIPS, _STRIP_LENGTHS)
        self._starts, self._lengths = map(tags.integers, self._piece_tags)
        plain = (
            tags.integer(_COMPRESSION, _UNCOMPRESSED) == _UNCOMPRESSED
            and tags.integer(_PHOTOMETRIC) != _YCBCR
        )
        if plain and not self._tiled and len(self._starts) == 1:
            self._cut_strip((width * tags.integer(_SAMPLES, 1) * tags.integer(_BITS, 1) + 7) // 8)
        self.rows_of_pieces = -(-self._height // self.piece_height)

    def _cut_strip(self, row_length: int) -> None:
        """Many scanners write one strip for the whole page."""
        self.piece_height = min(self._height, 1 + 2**18 // row_length)
        tops = range(0, self._height, self.piece_height)
        self._starts = [self._starts[0] + top * row_length for top in tops]
        self._lengths = [min(self.piece_height, self._height - top) * row_length for top in tops]

    def decode(self, first: int, end: int) -> Image.Image:
        """The rows of pieces from `first` up to `end`."""
        file = self._file(first, end)
        if self._tags.integer(_SAMPLE_FORMAT) == _FLOAT and self._tags.integer(_SAMPLES) >= 3:
            return _float_colour(file)
        image = TiffImageFile(BytesIO(file))
        image.im = Image.new(image.mode, image.size).im  # Or Pillow would apply its own limit on pixels.
        image.load()
        if image.mode.startswith("I;16"):
            image.info["white_level"] = 2 ** self._tags.integer(_BITS) - 1
            image.info["white_is_zero"] = self._tags.integer(_PHOTOMETRIC, 1) == _WHITE_IS_ZERO
        return image

    def _file(self, first: int, end: int) -> bytes:
        tags, order = self._tags, self._tags.order
        pieces = [
            tags.file[self._starts[number] : self._starts[number] + self._lengths[number]]
            for plane in range(0, self._planes * self.rows_of_pieces, self.rows_of_pieces)
            for number in range((plane + first) * self._across, (plane + end) * self._across)
        ]
        lengths = [len(piece) for piece in pieces]
        if not all(lengths):
            raise ValueError("it is cut off")
        *starts, position = accumulate(lengths, initial=8)
        numbers = {_HEIGHT: [min(end * self.piece_height, self._height) - first * self.piece_height]}
        numbers |= dict(zip(self._piece_tags, (starts, lengths), strict=True))
        if not self._tiled:
            numbers[_STRIP_HEIGHT] = [self.piece_height]
        entries = {tag: tags.entry(tag) for tag in _CODING if tags.raw(tag)}
        for tag, values in numbers.items():
            entries[tag] = _LONG, len(values), struct.pack(f"{order}{len(values)}I", *values)

        table, long_values = [struct.pack(order + "H", len(entries))], []
        for tag, (kind, count, value) in sorted(entries.items()):
            if len(value) > 4:
                long_values.append(value)
                value, position = struct.pack(order + "I", position), position + len(value)
            table.append(struct.pack(order + "HHI4s", tag, kind, count, value))
        header = bytes(tags.file[:2]) + struct.pack(order + "HI", 42, position)
        return b"".join([header, *pieces, *long_values, *table, bytes(4)])


def _float_colour(file: bytes) -> Image.Image:
    """Pillow has no mode for these."""
    import cv2
    import numpy as np

    from detector.decoding.depth import eight_bits

    samples = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise ValueError("its floating-point samples cannot be read")
    return Image.fromarray(eight_bits(samples[..., [2, 1, 0, 3][: samples.shape[2]]], 1))
