"""IPTC's older, binary form (IIM), and the Photoshop resources that carry it."""

import hashlib
from collections import defaultdict
from itertools import chain
from typing import Any

from db.description import Description
from detector.decoding.containers import psd
from indexer.metadata.values import Source, clean_all, first, keywords, legacy_text, timestamp

_IPTC_RESOURCE, _DIGEST_RESOURCE = 0x0404, 0x0425
_APPLICATION_RECORD = 2

_KEYWORDS, _DATE, _TIME, _DIGITISED_DATE, _DIGITISED_TIME, _CREATOR = 25, 55, 60, 62, 63, 80
_TEXTS = {"title": 5, "city": 90, "state": 95, "country": 101, "headline": 105, "credit": 110}
_TEXTS |= {"copyright": 116, "caption": 120}

_FULL = {limit - spare for limit in (32, 64, 128, 256, 2000) for spare in range(4)}
"""The lengths of a dataset that editors cut to fit, keeping all of its text in XMP."""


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
    """Without the texts that are only the beginning of one in `xmp`."""
    if not (datasets := _datasets(block)):
        return Source()

    def texts(number: int) -> tuple[str, ...]:
        return clean_all(legacy_text(raw) for raw in datasets[number] if not _is_cut(raw, xmp))

    def date(day: int, time: int) -> str | None:
        return timestamp(f"{first(texts(day))}T{first(texts(time))}")

    single: dict[str, Any] = {name: first(texts(number)) for name, number in _TEXTS.items()}
    described = Description(
        **single, keywords=keywords(texts(_KEYWORDS)), creator=texts(_CREATOR), taken=date(_DATE, _TIME)
    )
    return Source(described, date(_DIGITISED_DATE, _DIGITISED_TIME))


def _is_cut(raw: bytes, xmp: Description) -> bool:
    wholes = filter(None, chain((getattr(xmp, name) for name in _TEXTS), xmp.keywords, xmp.creator))
    encoded = (whole.encode(code, "replace") for whole in wholes for code in ("utf-8", "cp1252"))
    return len(raw) in _FULL and any(each != raw and each.startswith(raw) for each in encoded)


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
