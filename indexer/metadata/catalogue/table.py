"""A CSV file as rows of cells."""

import csv
import io
from pathlib import Path
from typing import NamedTuple

from indexer.metadata.values import clean
from indexer.scanning.errors import ScanError

_MOST_BYTES = 256 * 2**20
_SAMPLE = 20_000


class CatalogueError(ScanError):
    """The catalogue cannot be read as it stands. The message names the line and the fix."""


class Line(NamedTuple):
    number: int
    cells: list[str]


def read_table(path: Path) -> list[Line]:
    """The rows that are not blank, each with the line on which it starts."""
    import chardet
    import clevercsv

    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise CatalogueError(f"Cannot read the catalogue {path}: {error.strerror}.") from error
    if len(data) > _MOST_BYTES:
        raise CatalogueError(f"{path} is larger than {_MOST_BYTES // 2**20} MB. Split it.")
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    encoding = chardet.detect(
        data, encoding_era=eras, max_bytes=len(data) or 1, exclude_encodings=["mac-turkish", "mac-iceland"]
    )["encoding"]
    if encoding is None:
        raise CatalogueError(f'{path} is not a CSV file. Save it as "CSV UTF-8".')
    text = data.decode(encoding, "replace")

    # Only the delimiter is open: a spreadsheet's quotes are double, and its backslashes are in paths.
    dialect = clevercsv.Detector().detect(text[:_SAMPLE], delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    lines, number = [], 1
    try:
        for row in reader:
            if any(cells := [clean(cell) or "" for cell in row]):
                lines.append(Line(number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise CatalogueError(f"{path}, line {number}: {error}. Check the quotation marks there.") from error
    return lines
