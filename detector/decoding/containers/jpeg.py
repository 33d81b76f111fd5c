"""JPEG: marked segments, then the scans."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from detector.decoding.containers.container import Bytes, Container
from detector.decoding.containers.directories import Directory, Exif
from detector.errors import UnreadablePicture

_END, _SCAN, _APP0, _APP1, _APP2, _APP13 = 0xD9, 0xDA, 0xE0, 0xE1, 0xE2, 0xED
_PROGRESSIVE, _PICTURE_LIST, _PREVIEW = 0xC2, 0xB002, 1
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_END_MARKER = re.compile(rb"\xff\xd9")

_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_PROFILE = b"ICC_PROFILE\0"
_MULTI_PICTURE = b"MPF\0"
_LAYER = re.compile(rb"hdr-gain-map|pixeldatainfo|iso:ts:21496|depthmap")
_PHOTOSHOP = b"Photoshop 3.0\0"


def read(data: memoryview, container: Container) -> None:
    tables: list[Bytes] = []
    colour_hints: list[Bytes] = []
    blocks: list[tuple[int, bytes]] = []
    for marker, start, end in _segments(data, 2):
        if marker == _SCAN:
            break
        if marker in _FRAMES:
            height, width = struct.unpack_from(">HH", data, start + 5)
            container.size = width, height
        if marker < _APP0:
            tables.append(data[start:end])
        elif bytes(data[start + 4 : start + 9]) in (b"JFIF\0", b"Adobe") and end - start >= 16:
            colour_hints.append(data[start:end])
        elif marker == _APP2 and data[start + 4 : start + 8] == _MULTI_PICTURE:
            container.partial = _has_other_frames(data[start + 8 :])
        else:
            blocks.append((marker, bytes(data[start + 4 : end])))
    else:
        raise UnreadablePicture("the JPEG file ends before its pixels begin")
    _read_blocks(blocks, container)
    container.orientation = container.exif.orientation
    container.partial |= bytes(data[-2:]) != b"\xff\xd9" and not _END_MARKER.search(data, start)
    container.coded = chain(tables, _scans(data, start))
    # A second end marker does no harm, and stands in for one that was lost.
    container.stream = [data[:2], *colour_hints, *tables, data[start:], b"\xff\xd9"]


def without_detail(stream: bytes) -> bytes:
    """A stream that decodes to the same pixels at an eighth of its size, and if it is progressive far faster.

    Such pixels are the blocks' means, so the scans of the other coefficients can be emptied. Their headers
    stay, or libjpeg would blur the picture to make up for them. Subsampled colour needs its scans.
    """
    data = memoryview(stream)[:-2]  # Up to our own end marker. A file that is cut short stays as it is.
    kept: list[Bytes] = []
    full_size: list[int] = []
    position, emptied = 0, False
    for marker, start, end in _segments(data, 2):
        if marker == _PROGRESSIVE:
            full_size = _not_subsampled(data[start + 10 : end])
        elif marker in _FRAMES:
            return stream
        kept.append(data[start if emptied else position : end])
        if marker == _END:
            return b"".join(kept)
        # A scan's header names its component, and ends with the range of coefficients and their precision.
        emptied = marker == _SCAN and end < len(data) and data[end - 3] > 0 and data[start + 5] in full_size
        position = end
    return stream


def _not_subsampled(components: memoryview) -> list[int]:
    """From a frame's list of them: each one's number, its sampling across and down, and its table."""
    sampling = {number: divmod(factors, 16) for number, factors, _ in struct.iter_unpack("3B", components)}
    finest = tuple(map(max, zip(*sampling.values(), strict=True)))
    return [number for number, factors in sampling.items() if factors == finest]


def _segments(data: memoryview, position: int) -> Iterator[tuple[int, int, int]]:
    """Each segment's marker, start and end. What lies between segments is passed over."""
    while match := _MARKER.search(data, position):
        start = match.start()
        marker = data[start + 1]
        position = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        yield marker, start, position


def _scans(data: memoryview, start: int) -> Iterator[Bytes]:
    """Up to the end marker: after it come gain maps, videos and some editors' metadata."""
    ends = (at for marker, at, _ in _segments(data, start) if marker == _END)
    yield data[start : next(ends, len(data))]


def _read_blocks(blocks: list[tuple[int, bytes]], container: Container) -> None:
    profile, photoshop = [], []
    extensions = defaultdict(list)
    for marker, block in blocks:
        if marker == _APP1 and block.startswith(b"Exif\0") and not container.exif.main:
            container.exif = Exif.parse(block)
        elif marker == _APP1 and block.startswith(_XMP):
            container.xmp.append(block.removeprefix(_XMP))
        elif marker == _APP1 and block.startswith(_EXTENDED_XMP):
            piece = block.removeprefix(_EXTENDED_XMP)  # The packet's id and length, an offset, the text.
            extensions[piece[:32]].append(piece[36:])
        elif marker == _APP2 and block.startswith(_PROFILE):
            profile.append(block.removeprefix(_PROFILE))  # Its number, the count, the data.
        elif marker == _APP13 and block.startswith(_PHOTOSHOP):
            photoshop.append(block.removeprefix(_PHOTOSHOP))
    container.xmp += [b"".join(piece[4:] for piece in sorted(pieces)) for pieces in extensions.values()]
    container.profile = b"".join(piece[2:] for piece in sorted(profile)) or None
    container.photoshop = b"".join(photoshop)


def _has_other_frames(rest: memoryview) -> bool:
    """From the index of a file with several pictures. Previews, gain maps and depth maps are not frames."""
    index = Directory(rest)
    entries = index.raw(_PICTURE_LIST)
    others = struct.iter_unpack(index.order + "3I4x", entries[16 : len(entries) // 16 * 16])
    return any(
        kind >> 16 & 0xFF != _PREVIEW
        and bytes(rest[at : at + 2]) == b"\xff\xd8"
        and not _LAYER.search(rest, at, at + size)
        for kind, size, at in others
    )


def strip(data: memoryview, container: Container) -> Iterator[Bytes]:
    stream = memoryview(b"".join(container.stream))
    yield stream[:2]
    position, described = 2, False
    for marker, start, end in _segments(stream, 2):
        yield stream[position:start]
        position = end
        if marker == _END:
            break
        if marker == _APP0 and not described:  # JFIF must come first. Its thumbnail goes.
            yield _segment(marker, bytes(stream[start + 4 : start + 16]) + bytes(2))
            continue
        if not described:
            described = True
            yield from _appearance(container)
        if marker < _APP0 or bytes(stream[start + 4 : start + 9]) == b"Adobe":
            yield stream[start:end]
    yield b"\xff\xd9"


def _appearance(container: Container) -> Iterator[bytes]:
    if exif := container.exif.stripped():
        yield _segment(_APP1, b"Exif\0\0" + exif)
    profile = container.profile or b""
    starts = range(0, len(profile), 65_000)
    for number, start in enumerate(starts, 1):
        yield _segment(_APP2, _PROFILE + bytes([number, len(starts)]) + profile[start : start + 65_000])


def _segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body
