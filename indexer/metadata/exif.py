"""EXIF, with the tags that Windows adds to it."""

import math
import re

from db.description import Description
from detector.decoding.containers.directories import Directory, Exif
from indexer.metadata import values
from indexer.metadata.values import Source, clean, clean_all, first, legacy_text, timestamp

_CAPTION, _MAKE, _MODEL, _ARTIST, _COPYRIGHT = 0x010E, 0x010F, 0x0110, 0x013B, 0x8298
_ORIGINAL, _DIGITISED, _RATING, _RATING_PERCENT = 0x9003, 0x9004, 0x4746, 0x4749
_WINDOWS_TITLE, _WINDOWS_AUTHOR, _WINDOWS_KEYWORDS = 0x9C9B, 0x9C9D, 0x9C9E
_LATITUDE, _LONGITUDE = 2, 4

_CAMERAS_CAPTION = re.compile(
    r"(\S+ ){0,2}DIGITAL (STILL )?CAMERA|SONY DSC|Exif_JPEG_\w+|DCIM[\\/]\S+|<.*>|(?i:default)"
)


def read(exif: Exif) -> tuple[Source, Source]:
    """The values that come before XMP's and IPTC's, and those that come after."""
    main = exif.main

    def text(tag: int) -> str | None:
        return legacy_text(main.raw(tag))

    def windows_text(tag: int) -> str:
        return main.raw(tag).decode("utf-16-le", errors="ignore").partition("\0")[0]

    def date(tag: int) -> str | None:
        return first(timestamp(legacy_text(directory.raw(tag))) for directory in (exif.photo, main))

    caption = text(_CAPTION)
    standard = Description(
        # A camera's advertisement must not hide a caption that a person wrote elsewhere.
        caption=None if _CAMERAS_CAPTION.fullmatch(caption or "") else caption,
        creator=clean_all((text(_ARTIST) or "").split(";")),
        # The photographer's notice and the editor's, each ended by a zero.
        copyright="\n".join(clean_all(map(legacy_text, main.raw(_COPYRIGHT).split(b"\0")[:2]))) or None,
        camera=values.camera(text(_MAKE), text(_MODEL)),
        taken=date(_ORIGINAL),
        gps=values.place(_coordinate(exif.gps, _LATITUDE), _coordinate(exif.gps, _LONGITUDE)),
    )
    fallback = Description(
        title=clean(windows_text(_WINDOWS_TITLE)),
        caption=caption,
        creator=clean_all(windows_text(_WINDOWS_AUTHOR).split(";")),
        keywords=clean_all(windows_text(_WINDOWS_KEYWORDS).split(";")),
        rating=values.stars(first(main.numbers(_RATING)), first(main.numbers(_RATING_PERCENT))),
    )
    return Source(standard, date(_DIGITISED)), Source(fallback)


def _coordinate(gps: Directory, tag: int) -> float | None:
    parts = gps.numbers(tag)
    if not parts or math.isnan(parts[0]):
        return None
    side = gps.raw(tag - 1)[:1].decode("latin-1")
    return values.degrees([0 if math.isnan(part) else part for part in parts], side)
