"""HEIC and AVIF: numbered items, with tables of where each lies and which properties it has."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator

from detector.decoding.containers.boxes import Fields, boxes
from detector.decoding.containers.container import Bytes, Container, Grid
from detector.decoding.containers.directories import Exif
from detector.errors import UnreadablePicture

_EXIF_WIDTH, _EXIF_HEIGHT = 0xA002, 0xA003

# The EXIF orientation that results when one of 1 to 8 is followed by a step.
_QUARTER_LEFT = (8, 5, 6, 7, 4, 1, 2, 3)
_TOP_TO_BOTTOM = (4, 3, 2, 1, 8, 7, 6, 5)
_LEFT_TO_RIGHT = (2, 1, 4, 3, 6, 5, 8, 7)

_PICTURES = (b"hvc1", b"av01", b"jpeg", b"grid", b"iden", b"iovl")
_TABLES = (b"hdlr", b"dinf", b"pitm", b"iloc", b"iinf", b"iref", b"iprp", b"grpl")
_NO_EXIF, _NO_XMP = b"MM\0*\0\0\0\x08" + bytes(6), b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'
_EMPTY = memoryview(b"")
_ALPHA = re.compile(rb"auxid:1\b|auxiliary:alpha")  # Other layers, such as depth, do not show.


def read(data: memoryview, container: Container) -> None:
    meta = dict(boxes(next((body for kind, body in boxes(data) if kind == b"meta"), _EMPTY)[4:]))
    if b"pitm" not in meta:
        raise UnreadablePicture(f"the {container.format} file holds no still picture")
    primary = int.from_bytes(meta[b"pitm"][4:])
    places = _places(meta[b"iloc"], data, meta.get(b"idat", _EMPTY))
    links = list(_links(meta.get(b"iref", memoryview(bytes(4)))))

    # Gain maps and depth maps have metadata of their own.
    describers = {item for kind, item, _ in links if kind == b"cdsc"}
    foreign = describers - {item for kind, item, target in links if kind == b"cdsc" and target == primary}
    kinds = {}
    for item, kind, details in _items(meta[b"iinf"]):
        kinds[item] = kind
        if item in foreign:
            continue
        if kind == b"Exif":
            container.exif = Exif.parse(b"".join(places.get(item, ())))
        elif kind == b"mime" and b"rdf+xml" in details:
            container.xmp.append(b"".join(places.get(item, ())))
        elif kind == b"iptc":
            container.iptc = b"".join(places.get(item, ()))

    tiles = [target for kind, item, target in links if kind == b"dimg" and item == primary]
    masks = [item for kind, item, target in links if kind == b"auxl" and target == primary]
    container.coded = [
        part for item in dict.fromkeys([primary, *tiles, *masks]) for part in places.get(item, ())
    ]
    properties = _properties(meta[b"iprp"])
    for item in [*tiles[:1], primary]:
        _read_colour(properties[item], container)
    _read_geometry(properties[primary], container)

    # Any other picture that is no tile, thumbnail or layer of one is a frame of a burst or a stereo pair.
    parts = {
        target if kind == b"dimg" else item
        for kind, item, target in links
        if kind != b"dimg" or target != primary
    }
    others = {item for item, kind in kinds.items() if kind in _PICTURES} - parts - {primary}
    container.partial = bool(others) or b"moov" in dict(boxes(data))

    shown = {primary, *tiles}
    layers = (dict(properties[item]) for kind, item, target in links if kind == b"auxl" and target in shown)
    opaque = not any(_ALPHA.search(each.get(b"auxC", b"")) for each in layers)
    alike = all(kinds.get(each) == b"hvc1" and properties[each] == properties[tiles[0]] for each in tiles)
    if (
        kinds.get(primary) == b"grid"
        and tiles
        and alike
        and opaque
        and b"clap" not in dict(properties[primary])
    ):
        colour = [each for each in properties[primary] if each[0] in (b"colr", b"pixi")]
        container.grid = Grid([places.get(each, []) for each in tiles], properties[tiles[0]], colour)


def strip(data: memoryview, container: Container) -> list[Bytes]:
    """Blanks the rest in place, so that no offset changes."""
    file = memoryview(bytearray(data))
    top = list(boxes(file))
    if b"moov" in dict(top):
        raise UnreadablePicture(f"metadata cannot be taken out of an animated {container.format} file")
    meta = dict(boxes(dict(top)[b"meta"][4:]))
    places = _places(meta[b"iloc"], file, meta.get(b"idat", _EMPTY))
    links = meta.get(b"iref", memoryview(bytes(4)))
    previews = {item for kind, item, _ in _links(links) if kind == b"thmb"}
    previews |= {target for kind, item, target in _links(links) if kind == b"dimg" and item in previews}
    # EXIF's orientation is kept only where it counts.
    exif = container.exif.stripped() if container.exif.orientation == container.orientation else b""
    kept: list[tuple[memoryview, bytes]] = []
    for item, kind, _ in _items(meta[b"iinf"]):
        for part in places.get(item, ()):
            if kind in (*_PICTURES, b"tmap") and item not in previews:
                kept.append((part, bytes(part)))
            elif kind in (b"Exif", b"mime"):
                blank = bytes(4) + (exif or _NO_EXIF) if kind == b"Exif" else _NO_XMP
                kept.append((part, blank[: len(part)].ljust(len(part))))
    properties = boxes(dict(boxes(meta[b"iprp"]))[b"ipco"])
    blanked = [body for kind, body in top if kind not in (b"ftyp", b"meta")]
    blanked += [body for kind, body in meta.items() if kind not in _TABLES]
    blanked += [body for kind, body in properties if kind in (b"udes", b"altt", b"crtt", b"mdft")]
    for body in blanked:
        body[:] = bytes(len(body))
    for part, content in kept:
        part[:] = content
    # A reader would still try to show a blank preview, unless nothing says that it is one.
    for _, entry in boxes(meta[b"iinf"][8 if meta[b"iinf"][0] else 6 :]):
        at = 8 if entry[0] > 2 else 6
        if int.from_bytes(entry[4:at]) in previews:
            entry[at + 2 : at + 6] = b"free"
    if previews:
        links[:] = bytes(links).replace(b"thmb", b"free")
    return [file]


def _read_colour(properties: list[tuple[bytes, memoryview]], container: Container) -> None:
    for kind, body in properties:
        if kind == b"colr" and bytes(body[:4]) == b"nclx":
            container.colour_space = struct.unpack_from(">HH", body, 4)
        elif kind == b"colr":
            container.profile = bytes(body[4:]) or None


def _read_geometry(properties: list[tuple[bytes, memoryview]], container: Container) -> None:
    container.size = struct.unpack_from(">II", dict(properties)[b"ispe"], 4)
    steps: list[tuple[int, ...]] = []
    for kind, body in properties:
        if kind == b"irot":
            steps += [_QUARTER_LEFT] * (body[0] & 3)
        elif kind == b"imir":
            steps.append(_LEFT_TO_RIGHT if body[0] & 1 else _TOP_TO_BOTTOM)
        elif kind == b"clap" and container.format == "HEIC":  # The AVIF decoder does not crop.
            width, per_width, height, per_height = struct.unpack_from(">4I", body)
            size = round(width / per_width), round(height / per_height)
            container.size = (size[1], size[0]) if steps.count(_QUARTER_LEFT) % 2 else size
    for step in steps:
        container.orientation = step[container.orientation - 1]

    if any(kind in (b"irot", b"imir") for kind, _ in properties):
        container.turned_by_decoder = container.format == "HEIC"
        return
    # EXIF only repeats the container's rotation, but some writers leave the container's out. Others turn
    # the pixels and keep the old EXIF, which then gives itself away by a size that lies the other way.
    exif_size = container.exif.photo.integer(_EXIF_WIDTH), container.exif.photo.integer(_EXIF_HEIGHT)
    if (exif_size[0] - exif_size[1]) * (container.size[0] - container.size[1]) >= 0:
        container.orientation = container.exif.orientation


def _items(table: memoryview) -> Iterator[tuple[int, bytes, bytes]]:
    """Each item's number, type, and the names that follow the type."""
    for _, body in boxes(table[8 if table[0] else 6 :]):
        fields = Fields(body)
        version, _ = fields.version_and_flags()
        item = fields.take(4 if version > 2 else 2)
        yield item, bytes(fields.rest[2:6]), bytes(fields.rest[6:])


def _places(table: memoryview, file: memoryview, inline: memoryview) -> dict[int, list[memoryview]]:
    fields = Fields(table)
    version, _ = fields.version_and_flags()
    offset_size, length_size = divmod(fields.take(1), 16)
    base_size, index_size = divmod(fields.take(1), 16)
    number_size = 4 if version > 1 else 2
    places: dict[int, list[memoryview]] = {}
    for _ in range(fields.take(number_size)):
        item = fields.take(number_size)
        source = inline if version and fields.take(2) & 15 == 1 else file
        fields.take(2)
        base = fields.take(base_size)
        extents = fields.take(2)
        places[item] = []
        for _ in range(extents if length_size else 1):
            fields.take(index_size if version else 0)
            start = base + fields.take(offset_size)
            places[item].append(source[start : start + (fields.take(length_size) or len(source))])
        if sum(map(len, places[item])) > len(file):
            raise ValueError("an item is larger than the file")
    return places


def _links(table: memoryview) -> Iterator[tuple[bytes, int, int]]:
    number_size = 4 if table[0] else 2
    for kind, body in boxes(table[4:]):
        fields = Fields(body)
        item = fields.take(number_size)
        for _ in range(fields.take(2)):
            yield kind, item, fields.take(number_size)


def _properties(table: memoryview) -> dict[int, list[tuple[bytes, memoryview]]]:
    known = list(boxes(dict(boxes(table))[b"ipco"]))
    properties = defaultdict(list)
    for fields in (Fields(body) for kind, body in boxes(table) if kind == b"ipma"):
        version, flags = fields.version_and_flags()
        for _ in range(fields.take(4)):
            item = fields.take(4 if version else 2)
            for _ in range(fields.take(1)):
                if number := fields.take(2) & 0x7FFF if flags & 1 else fields.take(1) & 0x7F:
                    properties[item].append(known[number - 1])
    return properties
