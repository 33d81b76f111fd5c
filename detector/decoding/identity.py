"""What makes two files the same picture."""

import hashlib
from typing import NamedTuple

from detector.decoding.containers import measure
from detector.decoding.failures import as_unreadable


class Identity(NamedTuple):
    hash: bytes
    format: str
    width: int
    height: int


def identify(data: bytes) -> Identity:
    """A file's hash, format and upright size, without decoding it.

    The hash covers all that changes how the picture looks (the coded pixels, the orientation, a colour
    profile other than sRGB) and nothing else, so it survives an edit of the metadata.
    """
    container = measure(data)
    width, height = container.upright_size
    digest = hashlib.sha256(b"%d %d %d\n" % (width, height, container.orientation))
    with as_unreadable(container.format):
        for part in container.coded:
            digest.update(part)
    if container.profile:
        from detector.decoding.profiles import changes_colours

        if changes_colours(container.profile):
            digest.update(container.profile)
    return Identity(digest.digest()[:16], container.format, width, height)
