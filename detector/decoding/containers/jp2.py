"""JPEG 2000: a codestream, bare or in boxes."""

import struct

from detector.decoding.containers.boxes import XMP_UUID, box, boxes
from detector.decoding.containers.container import Bytes, Container
from detector.decoding.containers.directories import Exif

_EXIF_UUIDS = (b"JpgTiffExif->JP2", bytes.fromhex("0537cdab9d0c4431a72afa561f2a113e"))
_IPTC_UUIDS = (
    bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38"),
    bytes.fromhex("09a14e97c0b442e0bebf36df6f0ce36f"),
)
_ICC_METHODS = (2, 3)


def read(data: memoryview, container: Container) -> None:
    codestream = data
    for kind, body in boxes(data) if data[0] == 0 else ():
        if kind == b"jp2c":
            codestream = body
        elif kind == b"jp2h":
            profiles = (each[3:] for name, each in boxes(body) if name == b"colr" and each[0] in _ICC_METHODS)
            container.profile = bytes(next(profiles, b"")) or None
        elif kind == XMP_UUID:
            container.xmp.append(bytes(body))
        elif kind in _EXIF_UUIDS:
            container.exif = Exif.parse(body)
        elif kind in _IPTC_UUIDS:
            container.iptc = bytes(body)
    if bytes(codestream[:2]) != b"\xff\x4f":
        raise ValueError("it holds no codestream")
    right, bottom, left, top = struct.unpack_from(">4I", codestream, 8)
    container.size = right - left, bottom - top
    container.orientation = container.exif.orientation
    container.coded = [codestream]


def strip(data: memoryview, container: Container) -> list[Bytes]:
    if data[0]:
        return [data]
    kept = [box(kind, body) for kind, body in boxes(data) if kind in (b"jP  ", b"ftyp", b"rreq", b"jp2h")]
    if exif := container.exif.stripped():
        kept.append(box(b"uuid", _EXIF_UUIDS[0], exif))
    return [*kept, box(b"jp2c", *container.coded)]
