"""IPTC's older, binary form (IIM), and the Photoshop resources that carry it."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from db.description import Description
from detector.decoding.containers import psd
from indexer.metadata.values import Source, first, legacy_text, timestamp

_IPTC_RESOURCE, _DIGEST_RESOURCE = 0x0404, 0x0425
_APPLICATION_RECORD = 2

_TITLE, _KEYWORDS, _DATE, _TIME, _DIGITISED_DATE, _DIGITISED_TIME, _CREATOR = 5, 25, 55, 60, 62, 63, 80
_CITY, _STATE, _COUNTRY, _HEADLINE, _CREDIT, _COPYRIGHT, _CAPTION = 90, 95, 101, 105, 110, 116, 120

# The most bytes that a dataset holds. Editors cut the text there and keep all of it in XMP.
_LIMITS = {_TITLE: 64, _KEYWORDS: 64, _CREATOR: 32, _CITY: 32, _STATE: 32, _COUNTRY: 64, _HEADLINE: 256}
_LIMITS |= {_CREDIT: 32, _COPYRIGHT: 128, _CAPTION: 2000}


def unwrap(bare: bytes, photoshop: bytes) -> tuple[bytes, bool]:
    """The IPTC block, and whether it was last edited by a program that left the XMP as it was."""
    resources = dict(psd.resources(bare if bare.startswith(b"8BIM") else photoshop))
    block = bare if bare.startswith(b"\x1c") else resources.get(_IPTC_RESOURCE, b"")
    digest = resources.get(_DIGEST_RESOURCE)
    forms = (block, block.rstrip(b"\0"))  # TIFF pads the block.
    return block, bool(digest) and all(
        hashlib.md5(f, usedforsecurity=False).digest() != digest for f in forms
    )


def read(block: bytes, xmp: Description) -> Source:
    """`xmp` supplies the ends of texts that were cut to fit."""
    datasets = _datasets(block)

    def texts(number: int, whole: Sequence[str | None] = ()) -> tuple[str, ...]:
        return tuple(filter(None, (_uncut(raw, _LIMITS.get(number), whole) for raw in datasets[number])))

    def text(number: int, whole: str | None = None) -> str | None:
        return first(texts(number, [whole]))

    def date(day: int, time: int) -> str | None:
        return timestamp(f"{text(day)}T{text(time)}")

    description = Description(
        title=text(_TITLE, xmp.title),
        caption=text(_CAPTION, xmp.caption),
        headline=text(_HEADLINE, xmp.headline),
        keywords=texts(_KEYWORDS, xmp.keywords),
        creator=texts(_CREATOR, xmp.creator),
        copyright=text(_COPYRIGHT, xmp.copyright),
        credit=text(_CREDIT, xmp.credit),
        city=text(_CITY, xmp.city),
        state=text(_STATE, xmp.state),
        country=text(_COUNTRY, xmp.country),
        taken=date(_DATE, _TIME),
    )
    return Source(description, date(_DIGITISED_DATE, _DIGITISED_TIME))


def _uncut(raw: bytes, limit: int | None, whole: Sequence[str | None]) -> str | None:
    if limit and limit - 3 <= len(raw) <= limit:  # A cut may leave room for most of a character.
        for text in filter(None, whole):
            if any(text.encode(code, "replace").startswith(raw) for code in ("utf-8", "cp1252")):
                return legacy_text(raw) if legacy_text(raw) in whole else text
    return legacy_text(raw)


def _datasets(block: bytes) -> dict[int, list[bytes]]:
    datasets = defaultdict(list)
    position = 0
    while block[position : position + 1] == b"\x1c" and position + 5 <= len(block):
        record, number = block[position + 1 : position + 3]
        start = position + 5
        length = int.from_bytes(block[start - 2 : start])
        if length & 0x8000:  # The rest says how many bytes hold the real length.
            start += length & 0x7FFF
            length = int.from_bytes(block[position + 5 : start])
        position = start + length
        if record == _APPLICATION_RECORD and position <= len(block):
            datasets[number].append(block[start:position])
    return datasets
