"""TIFF, and the RAW formats that are built on it."""

import struct
from collections.abc import Iterator
from itertools import islice

from detector.decoding.containers.container import Bytes, Container
from detector.decoding.containers.directories import LONG, Directory, Exif, write_directory
from detector.errors import UnreadablePicture

_WIDTH, _HEIGHT, _BITS, _COMPRESSION, _PHOTOMETRIC, _MAKE = 256, 257, 258, 259, 262, 271
_PALETTE, _CHILDREN, _JPEG_TABLES, _XMP, _CFA_PATTERN = 320, 330, 347, 700, 33422
_IPTC, _PHOTOSHOP, _PROFILE, _DNG_VERSION = 33723, 34377, 34675, 50706
_PIECES = ((273, 279), (324, 325), (513, 514))  # Offsets and lengths of strips, tiles, an old-style JPEG.
_ORIENTATION, _PLANAR, _TILES, _LAB, _LZMA, _ZSTANDARD = 274, 284, 324, 8, 34925, 50000
_KIND, _OLD_KIND, _REDUCED, _MASK, _OLD_JPEG = 254, 255, 1, 4, 6
# Size, samples, orientation and resolution; fax options, predictor, palette and tiles; inks and YCbCr.
_APPEARANCE: tuple[int, ...] = (*range(256, 260), 262, 266, 274, 277, 278, 282, 283, 284, 296, _PROFILE)
_APPEARANCE += (292, 293, 317, _PALETTE, 322, 323, 332, 338, 339, _JPEG_TABLES, 529, 530, 531, 532)

_SENSOR_PHOTOMETRICS = (32803, 34892)
_SENSOR_COMPRESSIONS = (32767, 32769, 32770, 32772, 32867, 34713, 65000, 65535)
_RAW_BY_MAKE = {
    b"NIKON": "NEF",
    b"SONY": "ARW",
    b"PENTAX": "PEF",
    b"RICOH": "PEF",
    b"SAMSUNG": "SRW",
    b"KODAK": "KDC",
    b"EPSON": "ERF",
    b"HASSELBLAD": "3FR",
    b"MAMIYA": "MEF",
}
_PHASE_ONE_SENSOR = 0x010F
_MOST_IMAGES = 10_000


def read(data: memoryview, container: Container) -> None:
    first = Directory(data)
    if not first:
        raise UnreadablePicture(f"the {container.format} file is cut off before its table of contents")
    read_metadata(first, container)
    pages, children = _images(first)
    sensor = max(filter(_is_sensor, pages + children), key=_coded_length, default=None)
    if container.format == "TIFF":
        container.format = _format(first, sensor)

    if container.format == "TIFF":
        page, *others = _full_pages(pages, children)
        container.size = page.integer(_WIDTH), page.integer(_HEIGHT)
        container.orientation = Exif(page if _ORIENTATION in page else first).orientation
        container.profile = page.raw(_PROFILE) or first.raw(_PROFILE) or None
        container.coded = _coded(pages)
        container.partial = bool(others)
        container.rare_coding = _is_rare(page)
        if page is not first:
            container.page = (
                {"page": pages.index(page)} if page in pages else {"subifd": children.index(page)}
            )
            size = first.integer(_WIDTH), first.integer(_HEIGHT)
            container.cover = Container("TIFF", size, container.exif.orientation, profile=first.raw(_PROFILE))
        return
    if sensor:
        container.size = sensor.integer(_WIDTH), sensor.integer(_HEIGHT)
    others = [image for image in pages + children if not _is_sensor(image)]
    container.previews += (
        data[at : at + length] for image in others for at, length in islice(_pieces(image), 1)
    )
    # Editors rewrite previews, so only the sensor's data counts.
    image = sensor or max(pages + children, key=_coded_length)
    container.coded = [_phase_one_sensor(data[8:]) or data] if container.format == "IIQ" else _coded([image])


def strip(data: memoryview, container: Container) -> list[Bytes]:
    """A new file with the pages' coded pixels as they are."""
    first = Directory(data)
    file = bytearray(b"II*\0\0\0\0\0" if first.order == "<" else b"MM\0*\0\0\0\0")
    pointer = 4
    for page in _full_pages(*_images(first)):
        if page.integer(_COMPRESSION) == _OLD_JPEG:
            raise UnreadablePicture("metadata cannot be taken out of a TIFF file with old-style JPEG coding")
        starts, lengths = [], []
        for start, length in _pieces(page):
            starts.append(len(file))
            file += data[start : start + length]
            lengths.append(len(file) - starts[-1])
            if len(file) > 2 * len(data):
                raise ValueError("its strips overlap")
        entries = {
            tag: first.entry(tag) for tag in (_ORIENTATION, _PROFILE) if first.raw(tag) and pointer == 4
        }
        entries |= {tag: page.entry(tag) for tag in _APPEARANCE if page.raw(tag)}
        for tag, numbers in zip(_PIECES[_TILES in page], (starts, lengths), strict=True):
            entries[tag] = LONG, len(numbers), struct.pack(f"{first.order}{len(numbers)}I", *numbers)
        offset = write_directory(file, entries)
        struct.pack_into(first.order + "I", file, pointer, offset)
        pointer = len(file) - 4
    return [memoryview(file)]


def _images(first: Directory) -> tuple[list[Directory], list[Directory]]:
    """The pages, and the images that hang from the first."""
    children = [Directory(first.file, offset) for offset in first.integers(_CHILDREN)[:_MOST_IMAGES]]
    return list(islice(first.chain(), _MOST_IMAGES)), children


def _full_pages(pages: list[Directory], children: list[Directory]) -> list[Directory]:
    """Without those that are marked as thumbnails, levels of a pyramid or masks."""
    full = [
        each
        for each in pages + children
        if _coded_length(each)
        and not each.integer(_KIND) & (_REDUCED | _MASK)
        and each.integer(_OLD_KIND) != 2
    ]
    return full or pages[:1]


def read_metadata(first: Directory, container: Container) -> None:
    container.exif = Exif.of(first)
    container.xmp += filter(None, [first.raw(_XMP)])
    container.iptc = first.raw(_IPTC)
    container.photoshop = first.raw(_PHOTOSHOP)


def _is_rare(page: Directory) -> bool:
    return (
        page.integer(_COMPRESSION) in (_OLD_JPEG, _LZMA, _ZSTANDARD)
        or page.integer(_BITS) == 12
        or (page.integer(_PHOTOMETRIC), page.integer(_BITS)) == (_LAB, 8)
        or (page.integer(_PLANAR) == 2 and _TILES in page)
    )


def _format(first: Directory, sensor: Directory | None) -> str:
    if _DNG_VERSION in first:
        return "DNG"
    maker_mark = bytes(first.file[8:12])
    if maker_mark.startswith(b"CR\x02"):
        return "CR2"
    if maker_mark in (b"IIII", b"MMMM"):
        return "IIQ"
    if sensor is None:
        return "TIFF"
    make = first.raw(_MAKE).upper()
    return next((format for name, format in _RAW_BY_MAKE.items() if name in make), "RAW")


def _phase_one_sensor(block: memoryview) -> memoryview | None:
    """No TIFF tag leads to it, but a table of the maker's own."""
    order = "<" if block[0] == ord("I") else ">"
    (table,) = struct.unpack_from(order + "I", block, 8)
    (count,) = struct.unpack_from(order + "I", block, table)
    entries = struct.iter_unpack(order + "4I", block[table + 8 : table + 8 + 16 * count])
    return next((block[at : at + size] for tag, _, size, at in entries if tag == _PHASE_ONE_SENSOR), None)


def _is_sensor(image: Directory) -> bool:
    return (
        image.integer(_PHOTOMETRIC) in _SENSOR_PHOTOMETRICS
        or image.integer(_COMPRESSION) in _SENSOR_COMPRESSIONS
        or _CFA_PATTERN in image
    )


def _pieces(image: Directory) -> Iterator[tuple[int, int]]:
    for offsets, lengths in _PIECES:
        if offsets in image:
            starts = image.integers(offsets)
            return zip(starts, image.integers(lengths) or [len(image.file)], strict=False)
    return iter(())


def _coded_length(image: Directory) -> int:
    return sum(length for _, length in _pieces(image))


def _coded(images: list[Directory]) -> Iterator[Bytes]:
    file = images[0].file
    total = 0
    for image in images:
        yield repr([image.integers(tag) for tag in (_BITS, _PHOTOMETRIC, _PALETTE)]).encode()
        yield image.raw(_JPEG_TABLES)
        for start, length in _pieces(image):
            piece = file[start : start + length]
            total += len(piece)
            if total > len(file):
                break
            yield piece
        if total > len(file):
            break
    # Pieces that are all missing, or that overlap, cannot tell one file from another.
    if not 0 < total <= len(file):
        yield file
