"""A picture as one row of a table, for CSV and pandas."""

from collections.abc import Sequence
from typing import Any

from search.picture import Picture

_COLUMNS = (
    *("id", "path", "files", "offline", "width", "height", "title", "caption", "headline", "keywords"),
    *("keyword_paths", "creator", "names", "copyright", "credit", "usage_terms", "city", "state", "country"),
    *("camera", "taken", "latitude", "longitude", "rating", "presence", "count", "corrected", "candidates"),
    *("poses", "shots", "views", "objects", "space", "monochrome", "skin_share"),
)


def header(headings: Sequence[str]) -> list[str]:
    """`headings` are those of a catalogue's further columns."""
    return [*_COLUMNS, *(f"{each} (catalogue)" if each in _COLUMNS else each for each in headings)]


def row(picture: Picture, headings: Sequence[str]) -> list[Any]:
    """The lists about people have a place for every one, so that they line up. None is "not known"."""
    record = picture.record()
    latitude, longitude = record["gps"] or (None, None)
    record |= {
        "latitude": latitude,
        "longitude": longitude,
        "candidates": len(record["candidates"]) if record["presence"] else None,
        "poses": [" ".join(person["poses"]) or None for person in record["people"]],
        "shots": [person["shot"] for person in record["people"]],
        "views": [person["view"] for person in record["people"]],
        "objects": [thing["name"] for thing in record["objects"]],
        "skin_share": record["skin"] and record["skin"]["share"],
    }
    return [*map(record.get, _COLUMNS), *map(record["custom"].get, headings)]
