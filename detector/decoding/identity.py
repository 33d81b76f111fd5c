"""What makes two files the same picture."""

import hashlib
from typing import NamedTuple

from detector.decoding.containers import Container, split
from detector.decoding.formats import RAW_FORMATS, as_unreadable, check_size


class Identity(NamedTuple):
    hash: bytes
    format: str
    width: int
    height: int


def measure(data: bytes) -> Container:
    """The parts of a file, with a size that is within the limit."""
    container = split(data)
    if container.format in RAW_FORMATS:
        from detector.decoding.raw import measure_sensor

        with as_unreadable(container.format):
            measure_sensor(data, container)
    check_size(*container.size)
    return container


def identify(data: bytes) -> Identity:
    """A file's hash, format and upright size, without decoding it.

    The hash covers all that changes how the picture looks (the coded pixels, the orientation, a colour
    profile other than sRGB) and nothing else, so it survives an edit of the metadata.
    """
    container = measure(data)
    first = container.cover or container
    digest = hashlib.sha256(b"%d %d %d\n" % (*first.upright_size, first.orientation))
    with as_unreadable(container.format):
        for part in container.coded:
            digest.update(part)
    if first.profile:
        from detector.decoding.profiles import changes_colours

        if changes_colours(first.profile):
            digest.update(first.profile)
    return Identity(digest.digest()[:16], container.format, *container.upright_size)


def metadata_digest(data: bytes) -> str:
    """A short text that changes whenever the metadata inside a file is edited."""
    container = split(data)
    exif = container.exif
    tags = (each.raw(tag) for each in (exif.main, exif.photo, exif.gps) for tag in each)
    blocks = (*container.xmp, container.iptc, container.photoshop, *container.texts.values(), *tags)
    return hashlib.sha256(b"\0".join(blocks)).hexdigest()[:16]
