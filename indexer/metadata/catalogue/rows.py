"""A catalogue's rows as descriptions."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from db.dates import day_comes_first, read_date
from db.description import Description, merge
from indexer.metadata import values
from indexer.metadata.catalogue.columns import field_of, find_header
from indexer.metadata.catalogue.table import CatalogueError, read_table

_MOST_SHOWN = 10
_LISTS = re.compile(r"[;\n]")
_NO_VALUE = re.compile(r"-+|\?|#?n/?a|null|none|nan", re.IGNORECASE)
_DECIMAL = re.compile(r"([-+]?\d+(?:[.,]\d+)?(?:[eE][-+]\d\d)?) ?°? ?([NSEW]?)")


class Row(NamedTuple):
    line: int
    file: str
    """A name or a path, with forward slashes."""
    description: Description


def read_catalogue(path: str | os.PathLike[str]) -> list[Row]:
    """Every row, or else a CatalogueError that lists the values which cannot be read."""
    lines = read_table(Path(path))
    found = find_header(lines)
    if found is None:
        raise CatalogueError(
            f'{path} has no column of file names. Give it a header row with a column "file".'
        )
    place, file_column = found
    headings = lines[place].cells
    lines = [line for line in lines[place + 1 :] if line.cells != headings]
    fields = [field_of(heading) for heading in headings]
    day_first = day_comes_first(
        cell for line in lines for field, cell in zip(fields, line.cells, strict=False) if field == "taken"
    )

    rows, faults = [], []
    for number, cells in lines:
        known: dict[str, list[str]] = defaultdict(list)
        custom: dict[str, list[str]] = defaultdict(list)
        for column, (field, heading, cell) in enumerate(zip(fields, headings, cells, strict=False)):
            if cell and column != file_column:
                (known[field] if field else custom[heading or f"Column {column + 1}"]).append(cell)
        try:
            if any(cells[len(headings) :]):
                raise ValueError("it has more cells than the header. Put quotation marks around its text.")
            description = _describe(known, custom, day_first)
        except ValueError as error:
            faults.append(f"{path}, line {number}: {error}")
            continue
        file = cells[file_column].replace("\\", "/") if file_column < len(cells) else ""
        rows.append(Row(number, file and posixpath.normpath(file), description))
    if faults:
        more = [f"... and {len(faults) - _MOST_SHOWN} more lines."] if len(faults) > _MOST_SHOWN else []
        raise CatalogueError("\n".join(faults[:_MOST_SHOWN] + more))
    return rows


def _describe(
    known: dict[str, list[str]], custom: dict[str, list[str]], day_first: bool | None
) -> Description:
    """`known` holds the cells by field, and `custom` those of the other columns by heading."""
    keywords = [word for cell in known.pop("keywords", ()) for word in _keywords(cell)]
    typed = {
        name: known.pop(name, [None])[0] for name in ("taken", "year", "rating", "latitude", "longitude")
    }
    fields: dict[str, Any] = {
        name: values.clean_all(_LISTS.split(";".join(cells)))
        if name in ("creator", "names")
        else "\n".join(cells)
        for name, cells in known.items()
    }
    described = Description(
        **fields,
        taken=_date(typed["taken"], day_first) or _date(typed["year"], day_first),
        rating=_rating(typed["rating"]),
        gps=values.place(
            _degrees(typed["latitude"], "latitude", 90), _degrees(typed["longitude"], "longitude", 180)
        ),
        custom={heading: "; ".join(cells) for heading, cells in custom.items()},
    )
    return merge([described, values.keyword_trees(keywords, "|")]) if keywords else described


def _keywords(cell: str) -> list[str]:
    """Commas separate keywords unless something stronger does, as in `Smith, John; beach`."""
    return _LISTS.split(cell) if _LISTS.search(cell) else cell.split(",")


def _date(cell: str | None, day_first: bool | None) -> str | None:
    try:
        return read_date(cell, day_first) if cell else None
    except ValueError as error:
        raise ValueError(f'the date "{cell}" {error}') from None


def _number(cell: str) -> float | None:
    match = _DECIMAL.fullmatch(unicodedata.normalize("NFKC", cell).removeprefix("'").replace("−", "-"))
    return values.degrees([float(match[1].replace(",", "."))], match[2]) if match else None


def _rating(cell: str | None) -> int | None:
    if not cell or _NO_VALUE.fullmatch(cell):
        return None
    rating = values.stars(len(cell) if set(cell) <= set("*★") else _number(cell))
    if rating is None:
        raise ValueError(
            f'the rating "{cell}" is not from 0 to 5, or -1 for rejected. Fix it or rename the column.'
        )
    return rating


def _degrees(cell: str | None, name: str, most: int) -> float | None:
    if not cell or _NO_VALUE.fullmatch(cell):
        return None
    number = _number(cell)
    if number is None or abs(number) > most:
        raise ValueError(f'the {name} "{cell}" is not in decimal degrees from -{most} to {most}.')
    return number
