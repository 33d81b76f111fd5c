"""An archive's spreadsheet of captions: its header, what each column means, and its rows as descriptions."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from db.dates import day_comes_first, read_date
from db.description import Description, merge
from detector.decoding import is_picture_name
from indexer.metadata import values
from indexer.metadata.tables import CatalogueError, Line, read_tables

T = TypeVar("T")

_FILE = "file"
_MOST_TITLE_ROWS = 50

# Headings are compared without case, spaces or punctuation. Where a field takes one, the best is first.
_HEADINGS = {
    _FILE: "relativepath filepath path sourcefile filename file imagefile imagename image picture photo",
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

_MOST_SHOWN = 10
_MOST_DEGREES = {"latitude": 90, "longitude": 180}
_SINGLE = ("taken", "rating", *_MOST_DEGREES, "latitude_side", "longitude_side")
_LISTS = re.compile(r"[;\n]")
_NO_VALUE = re.compile(r"-+|\?|#?n/?a|null|none|nan", re.IGNORECASE)
_DECIMAL = re.compile(r"([-+]?\d+(?:[.,]\d+)?(?:[eE][-+]\d\d)?) ?°? ?([NSEW]?)")
_SEXAGESIMAL = re.compile(r"""(\d+) ?(?:°|deg) ?([\d.]+) ?['′](?: ?([\d.]+) ?["″])? ?([NSEW]?)""")


class Row(NamedTuple):
    line: int
    file: str
    """A name or a path, with forward slashes."""
    description: Description


def read_catalogue(path: str | os.PathLike[str]) -> list[Row]:
    """Every row of each tab that names files, or else a CatalogueError that lists the faulty values."""
    tabs = {
        name: (lines, header)
        for name, lines in read_tables(Path(path)).items()
        if (header := _find_header(lines))
    }
    if not tabs:
        raise CatalogueError(
            f'{path} has no column of file names. Give it a header row with a column "file".'
        )
    rows, faults = [], []
    for name, (lines, (place, file_column)) in tabs.items():
        headings = lines[place].cells
        at = slice(file_column, file_column + 1)  # A header may be repeated, or merged over two rows.
        repeat = headings[at] if any(headings[at]) else None
        lines = [line for line in lines[place + 1 :] if line.cells != headings and line.cells[at] != repeat]
        columns = _Columns(headings, file_column, lines)
        for number, cells in lines:
            file = cells[file_column].replace("\\", "/") if file_column < len(cells) else ""
            try:
                rows.append(Row(number, file and posixpath.normpath(file), columns.describe(cells)))
            except ValueError as error:
                faults.append(f"{path}, {name + ', ' if len(tabs) > 1 else ''}line {number}: {error}")
    if faults:
        more = [f"... and {len(faults) - _MOST_SHOWN} more lines."] if len(faults) > _MOST_SHOWN else []
        raise CatalogueError("\n".join(faults[:_MOST_SHOWN] + more))
    return rows


def _find_header(lines: list[Line]) -> tuple[int, int] | None:
    """The header's place in `lines`, and the column that names the files."""
    top = lines[:_MOST_TITLE_ROWS]
    widths = [sum(map(bool, line.cells)) for line in top]
    for place, line in enumerate(top):
        if any(map(is_picture_name, line.cells)):
            break
        keys = [_key(cell) for cell in line.cells]
        named = [keys.index(heading) for heading in _HEADINGS[_FILE].split() if heading in keys]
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


class _Columns:
    def __init__(self, headings: list[str], file_column: int, lines: list[Line]) -> None:
        self._headings, self._file_column = headings, file_column
        self._fields: dict[str, list[int]] = defaultdict(list)
        keys = list(map(_key, headings))
        for column, key in enumerate(keys):
            if column != file_column and key in _FIELDS and _FIELDS[key] != _FILE:
                self._fields[_FIELDS[key]].append(column)
        for field in _SINGLE:
            self._fields[field].sort(key=lambda column: list(_FIELDS).index(keys[column]))
        dates = (cell for line in lines for at in self._fields["taken"] for cell in line.cells[at : at + 1])
        self._day_first = day_comes_first(dates)

    def describe(self, cells: list[str]) -> Description:
        """A cell that no field takes, such as a second date, is kept under its heading."""
        if any(cells[len(self._headings) :]):
            raise ValueError("it has more cells than the header. Put quotation marks around its text.")
        left = {column: cell for column, cell in enumerate(cells) if cell and column != self._file_column}

        def single(field: str, read: Callable[[str], T | None]) -> T | None:
            return values.first(read(left.pop(column)) for column in self._fields[field] if column in left)

        words = [word for at in self._fields["keywords"] for word in _keywords(left.pop(at, ""))]
        texts: dict[str, Any] = {
            field: "\n".join(left.pop(column) for column in columns if column in left) or None
            for field, columns in self._fields.items()
            if field not in (*_SINGLE, "keywords")
        }
        for field in ("creator", "names"):
            texts[field] = values.clean_all(_LISTS.split(texts.get(field) or ""))
        taken = single("taken", lambda cell: _date(cell, self._day_first))
        gps = None
        if all(left.keys() & self._fields[name] for name in _MOST_DEGREES):
            gps = values.place(
                *(
                    single(name, partial(_degrees, name, single(f"{name}_side", str)))
                    for name in _MOST_DEGREES
                )
            )
        rating = single("rating", _rating)
        custom = defaultdict(list)
        for column, cell in left.items():
            custom[self._headings[column] or f"Column {column + 1}"].append(cell)
        further = {heading: "; ".join(each) for heading, each in custom.items()}
        described = Description(**texts, taken=taken, gps=gps, rating=rating, custom=further)
        return merge([described, values.keyword_trees(words)])


def _keywords(cell: str) -> list[str]:
    """Commas separate keywords unless something stronger does, as in `Smith, John; beach`."""
    return _LISTS.split(cell) if _LISTS.search(cell) else cell.split(",")


def _date(cell: str, day_first: bool | None) -> str | None:
    try:
        return read_date(cell, day_first)
    except ValueError as error:
        raise ValueError(f'the date "{cell}" {error}') from None


def _number(cell: str) -> float | None:
    match = _DECIMAL.fullmatch(unicodedata.normalize("NFKC", cell).removeprefix("'").replace("−", "-"))
    return values.degrees([float(match[1].replace(",", "."))], match[2]) if match else None


def _rating(cell: str) -> int | None:
    if _NO_VALUE.fullmatch(cell):
        return None
    rating = values.stars(len(cell) if set(cell) <= set("*★") else _number(cell))
    if rating is None:
        raise ValueError(
            f'the rating "{cell}" is not from 0 to 5, or -1 for rejected. Fix it or rename the column.'
        )
    return rating


def _degrees(name: str, side: str | None, cell: str) -> float | None:
    if _NO_VALUE.fullmatch(cell):
        return None
    parts, most = _SEXAGESIMAL.fullmatch(cell), _MOST_DEGREES[name]
    number = (
        values.degrees([float(each or 0) for each in parts.groups()[:3]], parts[4])
        if parts
        else _number(cell)
    )
    if number is None or abs(number) > most:
        raise ValueError(f'the {name} "{cell}" is not in degrees from -{most} to {most}.')
    return values.degrees([number], (side or "")[:1])
