"""RAW formats with a layout of their maker's own."""

import struct

from detector.decoding.containers import jpeg, tiff
from detector.decoding.containers.boxes import XMP_UUID, boxes
from detector.decoding.containers.container import Container
from detector.decoding.containers.directories import Directory, Exif

_CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_PANASONIC_PREVIEW, _STRIP, _PANASONIC_SENSOR = 0x002E, 0x0111, 0x0118


def read_cr3(data: memoryview, container: Container) -> None:
    top = dict(boxes(data))
    canon = dict(boxes(dict(boxes(top[b"moov"]))[_CANON_UUID]))
    main, photo, gps = (Exif.parse(canon.get(kind, b"")).main for kind in (b"CMT1", b"CMT2", b"CMT4"))
    container.exif = Exif(main, photo, gps)
    container.xmp += filter(None, [bytes(top.get(XMP_UUID, b""))])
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


def read_whole(data: memoryview, container: Container) -> None:
    """For formats that hold no EXIF, and whose metadata editors keep in sidecars."""
    container.coded = [data]


def _read_preview(data: memoryview, container: Container) -> None:
    """These makers keep the metadata in the embedded JPEG."""
    preview = Container("JPEG")
    jpeg.read(data, preview)
    container.exif = preview.exif if preview.exif.main else container.exif
    container.xmp += preview.xmp
    container.photoshop = preview.photoshop or container.photoshop
