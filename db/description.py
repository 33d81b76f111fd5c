"""What people and cameras have written about a picture."""

import calendar
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import msgspec


@dataclass(frozen=True)
class Description:
    title: str | None = None
    caption: str | None = None
    headline: str | None = None
    keywords: tuple[str, ...] = ()
    keyword_paths: tuple[str, ...] = ()
    """Keyword trees from root to leaf, joined by `|`."""
    creator: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    copyright: str | None = None
    credit: str | None = None
    usage_terms: str | None = None
    city: str | None = None
    state: str | None = None
    country: str | None = None
    camera: str | None = None
    taken: str | None = None
    """Wall-clock time in ISO form, as exact as it is known: `2019-07-14T16:02:11`, `1932`, `1930..1939`."""
    gps: tuple[float, float] | None = None
    rating: int | None = None
    """1 to 5, 0 for unrated, -1 for rejected."""
    custom: dict[str, str] = field(default_factory=dict)
    """A catalogue's further columns, by field name."""
    turn: int | None = None
    """Degrees clockwise that a sidecar adds to the file's own orientation."""


NOTHING = Description()

_LISTS = ("keywords", "keyword_paths", "creator", "names")
_UNITED = ("keywords", "keyword_paths", "names")
_FIRST_SECOND = "0000-01-01T00:00:00"


def to_json(description: Description) -> dict[str, Any]:
    """The fields that have a value."""
    return {name: value for name, value in vars(description).items() if value or value == 0}


def from_json(stored: Mapping[str, Any]) -> Description:
    values: dict[str, Any] = {
        name: tuple(value) if name in _LISTS or name == "gps" else value for name, value in stored.items()
    }
    return Description(**values)


def checked_from_json(stored: Mapping[str, Any]) -> Description:
    """`from_json` for what came from outside the index. Raises ValueError or TypeError."""
    msgspec.json.decode(msgspec.json.encode(stored), type=Description)  # Valid text, and the right types.
    description = from_json(stored)
    if description.taken:
        for second in taken_span(description.taken):
            datetime.fromisoformat(second)
    latitude, longitude = description.gps or (0, 0)
    if abs(latitude) > 90 or abs(longitude) > 180 or description.rating not in (None, *range(-1, 6)):
        raise ValueError("A position or a rating is out of range.")
    return description


def merge(descriptions: Sequence[Description]) -> Description:
    """All the keywords and names of `descriptions`, and each other value from the first that has it."""
    if len(descriptions) == 1:
        return descriptions[0]
    merged: dict[str, Any] = {}
    for description in descriptions:
        for name, value in () if description is NOTHING else to_json(description).items():
            if name in _UNITED:
                merged[name] = distinct(merged.get(name, ()) + value)
            elif name == "custom":
                merged[name] = value | merged.get(name, {})
            elif not merged.get(name):  # Not even a rating of 0, which cameras write into every file.
                merged[name] = value
    return Description(**merged)


def differs(one: Description, other: Description) -> bool:
    """In more than the order of the keywords and names that `merge` unites."""
    return replace(one, **{name: getattr(other, name) for name in _UNITED}) != other


def tagged(description: Description, keywords: Mapping[str, bool], rating: int | None) -> Description:
    """With the user's own rating, and their keywords added or, where false, taken away."""
    if not keywords and rating is None:
        return description
    removed = {keyword.casefold() for keyword, added in keywords.items() if not added}
    added = [keyword for keyword, is_added in keywords.items() if is_added]
    words = (*description.keywords, *(each.rpartition("|")[2] for each in added))
    paths = (*description.keyword_paths, *(each for each in added if "|" in each))
    pruned = ("|".join(each for each in path.split("|") if each.casefold() not in removed) for path in paths)
    return replace(
        description,
        keywords=distinct(word for word in words if word.casefold() not in removed),
        keyword_paths=distinct(path for path in pruned if "|" in path),
        rating=description.rating if rating is None else rating,
    )


def taken_span(taken: str) -> tuple[str, str]:
    """The first and the last second that a date may mean.

    >>> taken_span("1930..1932-02")
    ('1930-01-01T00:00:00', '1932-02-29T23:59:59')
    """
    first, _, last = taken.partition("..")
    last = last or first
    year, month = int(last[:4]), int(last[5:7] or 12)
    last_second = f"{year:04}-{month:02}-{calendar.monthrange(year, month)[1]}T23:59:59"
    return first + _FIRST_SECOND[len(first) :], last + last_second[len(last) :]


def distinct(words: Iterable[str]) -> tuple[str, ...]:
    """Without repeats that differ only in case; the first spelling stays."""
    spellings: dict[str, str] = {}
    for word in words:
        spellings.setdefault(word.casefold(), word)
    return tuple(spellings.values())
