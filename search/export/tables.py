"""Records as JSON Lines and as CSV."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from search.table import Table

if TYPE_CHECKING:
    from search.export.job import Job
    from search.export.staging import Staging
    from search.picture import Picture
    from search.results import Results

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def export_jsonl(job: Job, staging: Staging) -> None:
    with staging.file().open("w", encoding="utf-8", newline="") as file:
        write_jsonl(job.counted(job.results), file)


def export_csv(job: Job, staging: Staging) -> None:
    with csv_file(staging.file()) as file:
        write_csv(job.results, file, job.counted)


def csv_file(path: Path) -> TextIO:
    """Without a byte order mark, Excel reads UTF-8 as the system's old code page."""
    return path.open("w", encoding="utf-8-sig", newline="")


def write_jsonl(pictures: Iterable[Picture], stream: TextIO) -> None:
    stream.writelines(picture.record_text() + "\n" for picture in pictures)


def write_csv(
    results: Results, stream: TextIO, counted: Callable[[Iterable[Picture]], Iterable[Picture]] = iter
) -> None:
    table, writer = Table(results), csv.writer(stream)
    writer.writerow(map(safe_cell, table.header))
    writer.writerows(map(safe_cell, table.row(picture)) for picture in counted(results))


def safe_cell(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join([each or "?" for each in value])
    if not isinstance(value, str):
        return value
    text = "'" + value if value.lstrip().startswith(_FORMULA_STARTS) else value
    return text.encode(errors="backslashreplace").decode()
