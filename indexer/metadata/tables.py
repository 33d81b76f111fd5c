"""A CSV file or a workbook as rows of cells."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from indexer.metadata.values import clean
from indexer.scanning.errors import ScanError

_MOST_BYTES = 256 * 2**20
_SAMPLE = 20_000
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class CatalogueError(ScanError):
    """The catalogue cannot be read as it stands. The message names the line and the fix."""


class Line(NamedTuple):
    number: int
    cells: list[str]


def read_tables(path: Path) -> dict[str, list[Line]]:
    """The rows that are not blank, by the name of their tab. A CSV file has one, with no name."""
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise CatalogueError(f"Cannot read the catalogue {path}: {error.strerror}.") from error
    if len(data) > _MOST_BYTES:
        raise CatalogueError(f"{path} is larger than {_MOST_BYTES // 2**20} MB. Split it.")
    tabs = _workbook(path, data) if path.suffix.lower() in _WORKBOOKS else {"": _csv(path, data)}
    return {name: [line for line in lines if any(line.cells)] for name, lines in tabs.items()}


def _workbook(path: Path, data: bytes) -> dict[str, Iterable[Line]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        merges = path.suffix.lower() != ".ods"
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in shown}
    except CalamineError as error:
        raise CatalogueError(f"{path} cannot be read as a workbook: {error}.") from error
    tabs: dict[str, Iterable[Line]] = {}
    for name, sheet in sheets.items():
        rows = sheet.to_python(skip_empty_area=False)
        for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():  # Holds for each row.
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        tabs[name] = [_line(*row) for row in enumerate(rows, 1)]
    return tabs


def _line(number: int, row: Iterable[object]) -> Line:
    """A workbook keeps the year 1932 as 1932.0."""
    cells = (int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row)
    return Line(number, [clean(str(cell)) or "" for cell in cells])


def _csv(path: Path, data: bytes) -> Iterator[Line]:
    import chardet
    import clevercsv

    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    # Rows of plain English would outvote the few that tell code pages apart. UTF-16 has no such rows.
    rows = data.splitlines(keepends=True)
    telling = data if b"\0" in data[:4] else b"".join([*rows[:2], *filterfalse(bytes.isascii, rows[2:])])
    unlikely = ["mac-turkish", "mac-iceland"]
    encoding = chardet.detect(telling, encoding_era=eras, exclude_encodings=unlikely)["encoding"]
    if encoding is None:
        raise CatalogueError(f'{path} is not a CSV file. Save it as "CSV UTF-8".')
    text = data.decode(encoding, "replace").replace("\0", "")

    # Only the delimiter is open: a spreadsheet's quotes are double, and its backslashes are in paths.
    dialect = clevercsv.Detector().detect(text[:_SAMPLE], delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for row in reader:
            yield _line(number, row)
            number = reader.line_num + 1
    except csv.Error as error:
        raise CatalogueError(f"{path}, line {number}: {error}. Check the quotation marks there.") from error
