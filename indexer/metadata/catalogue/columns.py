"""Finds a catalogue's header, and what each of its columns means."""

import re
from itertools import islice

from detector.decoding import is_picture_name
from indexer.metadata.catalogue.table import Line

FILE = "file"
_MOST_TITLE_ROWS = 50

# Headings are compared without case, spaces or punctuation. Where a field takes one, the best is first.
_HEADINGS = {
    FILE: "relativepath filepath path sourcefile filename file imagefile imagename image picture photo",
    "title": "title",
    "caption": "caption description",
    "headline": "headline",
    "keywords": "keywords keyword tags tag subject subjects keywordpaths",
    "creator": "creator creators photographer author artist byline",
    "names": "names name people persons person",
    "copyright": "copyright rights",
    "credit": "credit creditline",
    "usage_terms": "usageterms licence license",
    "city": "city town",
    "state": "state province stateprovince",
    "country": "country",
    "camera": "camera",
    "taken": "taken datetaken datetimeoriginal date datecreated year",
    "rating": "rating stars",
    "latitude": "latitude lat gpslatitude",
    "longitude": "longitude lon lng long gpslongitude",
    "latitude_side": "gpslatituderef latituderef",
    "longitude_side": "gpslongituderef longituderef",
}
_FIELDS = {heading: field for field, headings in _HEADINGS.items() for heading in headings.split()}


def field_of(heading: str) -> str | None:
    """None for a column that becomes a field of its own."""
    field = _FIELDS.get(_key(heading))
    return None if field == FILE else field


def rank(heading: str) -> int:
    """Among the headings of its field; the lowest is the best."""
    return list(_FIELDS).index(_key(heading))


def find_header(lines: list[Line]) -> tuple[int, int] | None:
    """The header's place in `lines`, and the column that names the files."""
    top = list(islice(lines, _MOST_TITLE_ROWS))
    widths = [sum(map(bool, line.cells)) for line in top]
    for place, line in enumerate(top):
        if any(map(is_picture_name, line.cells)):
            break
        keys = [_key(cell) for cell in line.cells]
        named = [keys.index(heading) for heading in _HEADINGS[FILE].split() if heading in keys]
        if named and (widths[place] > 1 or max(widths) == 1):  # A lone "Photo" above a table is its title.
            return place, next(iter(_with_pictures(top[place + 1 :], named)), named[0])
    # Under any other heading, in any language, the file names give their column away.
    for place, line in enumerate(top):
        if columns := _with_pictures([line], list(range(len(line.cells)))):
            return (
                (max(range(place), key=lambda above: (widths[above], above)), columns[0]) if place else None
            )
    return None


def _with_pictures(lines: list[Line], columns: list[int]) -> list[int]:
    """Those of `columns` that hold file names, and not, say, photo numbers."""
    cells = [line.cells for line in lines]
    return [c for c in columns if any(is_picture_name(row[c]) for row in cells if c < len(row))]


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
