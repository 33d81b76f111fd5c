"""Cleans the values that all kinds of metadata share. What is broken or a placeholder becomes None."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date, time
from typing import NamedTuple, TypeVar

from db.description import NOTHING, Description

T = TypeVar("T")

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]")
_TIMESTAMP = re.compile(
    r"(\d{4})(?:[-:/.]?([ \d]?\d)(?:[-:/.]?([ \d]?\d)(?:[T :]+(\d\d?):?(\d\d)(?::?(\d\d))?)?)?)?(?!\d)",
    re.ASCII,
)
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d*)?", re.ASCII)
_TIGHT_COMMA = re.compile(r"(?<!\d),(?=\S)|,(?=[^\s\d])")
_LEAST_PERCENTS = (1, 13, 38, 63, 88)


class Source(NamedTuple):
    """What one block of metadata says."""

    description: Description = NOTHING
    created: str | None = None
    """When the file was made, which counts only where no block says when the picture was taken."""
    lists_keywords: bool = False
    """It has a list of keywords, though that may be empty."""
    lists_names: bool = False
    orientation: int | None = None
    edited: str | None = None
    """When the block was last changed."""
    basis: str | None = None
    """In a sidecar that we exported: the digest of the file's own metadata at the time."""
    copied: Sequence[str] = ()
    """There too: the fields that only repeated the file's."""


def first(values: Iterable[T | None]) -> T | None:
    for value in values:
        if value is not None:
            return value
    return None


def clean(text: str | None) -> str | None:
    if not text:
        return None
    lines = _CONTROLS.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", lines).strip() or None


def clean_all(texts: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(filter(None, map(clean, texts)))


def legacy_text(raw: bytes) -> str | None:
    """EXIF and IPTC text: UTF-8 where it is valid as such, else Windows Latin 1, as the MWG advises."""
    raw = raw.partition(b"\0")[0]
    try:
        return clean(raw.decode())
    except UnicodeDecodeError:
        return clean(raw.decode("cp1252", errors="replace"))


def number(value: object) -> float | None:
    return float(found[0]) if (found := _NUMBER.fullmatch(str(value))) else None


def timestamp(text: str | None) -> str | None:
    """The wall-clock time in ISO form, as far as it is valid. A time zone is dropped, never applied."""
    match = _TIMESTAMP.match((text or "").strip())
    if match is None:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    if year == 0 or month > 12:
        return None
    result = f"{year:04}-{month:02}" if month else f"{year:04}"
    try:
        result = date(year, month, day).isoformat()
        return f"{result}T{time(hour, minute, second)}" if match[4] else result
    except ValueError:
        return result


def place(latitude: float | None, longitude: float | None) -> tuple[float, float] | None:
    """0, 0 is what a receiver without a fix writes."""
    if latitude is None or longitude is None or latitude == longitude == 0:
        return None
    return (
        (round(latitude, 6), round(longitude, 6)) if abs(latitude) <= 90 and abs(longitude) <= 180 else None
    )


def degrees(parts: Iterable[float], side: str) -> float:
    """From degrees, minutes and seconds, and one of N, S, E and W."""
    value = sum(part / unit for part, unit in zip(parts, (1, 60, 3600), strict=False))
    return -abs(value) if side.upper() in ("S", "W") else value


def stars(value: float | None, percent: float | None = None) -> int | None:
    """`percent` counts only without a `value`. Windows writes it as 1, 25, 50, 75 or 99."""
    if value is not None and -1 <= value <= 5:
        return int(value + 1.5) - 1
    if percent is not None and 1 <= percent <= 100:
        return sum(percent >= least for least in _LEAST_PERCENTS)
    return None


def camera(make: str | None, model: str | None) -> str | None:
    """Make and model, without the make twice."""
    if make and model and make.split()[0].casefold() not in model.casefold():
        return f"{make} {model}"
    return model or make


def keywords(values: Sequence[str]) -> tuple[str, ...]:
    """Some programs write a whole list as one value. `Smith, John` and `1,000 days` are one keyword each."""
    if len(values) == 1 and ";" in values[0]:
        return clean_all(values[0].split(";"))
    if len(values) == 1 and values[0].count(", ") > 1:
        return clean_all(values[0].split(", "))
    return clean_all(word for value in values for word in _TIGHT_COMMA.split(value))


def keyword_trees(paths: Iterable[str]) -> Description:
    """The leaves as keywords, and the paths that have more than a leaf."""
    trees = [tree for path in paths if (tree := clean_all(path.split("|")))]
    if not trees:
        return NOTHING
    return Description(
        keywords=tuple(tree[-1] for tree in trees),
        keyword_paths=tuple("|".join(tree) for tree in trees if len(tree) > 1),
    )
