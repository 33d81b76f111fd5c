"""RAW formats with a layout of their maker's own."""

import struct
from contextlib import suppress

from detector.decoding.containers import jpeg, tiff
from detector.decoding.containers.boxes import XMP_UUID, boxes
from detector.decoding.containers.container import Container
from detector.decoding.containers.directories import Directory, Exif
from detector.errors import UnreadablePicture

_CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_CANON_PREVIEW_UUID = bytes.fromhex("eaf42b5e1c984b88b9fbb7dc406e4d16")
_CRW_SENSOR, _X3F_IMAGE_HEADER = 0x2005, 28
_PANASONIC_PREVIEW, _STRIP, _PANASONIC_SENSOR = 0x002E, 0x0111, 0x0118


def read_cr3(data: memoryview, container: Container) -> None:
    top = dict(boxes(data))
    canon = dict(boxes(dict(boxes(top[b"moov"]))[_CANON_UUID]))
    main, photo, gps = (Exif.parse(canon.get(kind, b"")).main for kind in (b"CMT1", b"CMT2", b"CMT4"))
    container.exif = Exif(main, photo, gps)
    container.xmp += filter(None, [bytes(top.get(XMP_UUID, b""))])
    container.previews.append(top.get(_CANON_PREVIEW_UUID, b"")[32:])
    container.coded = [top.get(b"mdat", data)]


def read_raf(data: memoryview, container: Container) -> None:
    preview, preview_length, _, _, sensor, sensor_length = struct.unpack_from(">6I", data, 84)
    _read_preview(data[preview : preview + preview_length], container)
    container.coded = [data[sensor : sensor + sensor_length] or data]


def read_rw2(data: memoryview, container: Container) -> None:
    first = Directory(data)
    tiff.read_metadata(first, container)
    if preview := first.raw(_PANASONIC_PREVIEW):
        _read_preview(memoryview(preview), container)
    container.coded = [data[first.integer(_PANASONIC_SENSOR) or first.integer(_STRIP) :] or data]


def read_mrw(data: memoryview, container: Container) -> None:
    sensor = 8 + int.from_bytes(data[4:8])
    position = 8
    while position < sensor:
        kind, length = struct.unpack_from(">4sI", data, position)
        if kind == b"\0TTW":
            tiff.read_metadata(Directory(data[position + 8 : position + 8 + length]), container)
        position += 8 + length
    container.coded = [data[sensor:] or data]


def read_crw(data: memoryview, container: Container) -> None:
    """It holds no EXIF. Editors append XMP, and repeat the pointer to the table after it."""
    heap = data[int.from_bytes(data[2:6], "little") :]
    table = int.from_bytes(heap[-4:], "little")
    end = table + 2 + 10 * int.from_bytes(heap[table : table + 2], "little")
    records = {
        tag: heap[at : at + size] for tag, size, at in struct.iter_unpack("<HII", heap[table + 2 : end])
    }
    container.coded = [records.get(_CRW_SENSOR) or data]
    trailer = bytes(heap[end:])
    if (start := trailer.find(b"<x:xmpmeta")) >= 0:
        container.xmp.append(trailer[start:])


def read_x3f(data: memoryview, container: Container) -> None:
    table = int.from_bytes(data[-4:], "little") + 12
    end = table + 12 * int.from_bytes(data[table - 4 : table], "little")
    sections = struct.iter_unpack("<II4s", data[table:end])
    images = [
        data[at + _X3F_IMAGE_HEADER : at + size] for at, size, kind in sections if kind.startswith(b"IMA")
    ]
    for preview in [image for image in images if bytes(image[:4]) == b"\xff\xd8\xff\xe1"][:1]:
        _read_preview(preview, container)
    others = (image for image in images if bytes(image[:2]) != b"\xff\xd8")
    container.coded = [max(others, key=len, default=data)]


def _read_preview(data: memoryview, container: Container) -> None:
    """These makers keep the metadata in the embedded JPEG."""
    preview = Container("JPEG")
    with suppress(UnreadablePicture, struct.error):
        jpeg.read(data, preview)
    container.previews.append(data)
    container.exif = preview.exif if preview.exif.main else container.exif
    container.xmp += preview.xmp
    container.photoshop = preview.photoshop or container.photoshop
