"""Records as JSON Lines and as CSV."""

from __future__ import annotations

import csv
import json
import tempfile
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from search.export.job import Job
    from search.picture import Picture

COLUMNS = (
    *("id", "path", "files", "offline", "width", "height", "title", "caption", "headline", "keywords"),
    *("keyword_paths", "creator", "names", "copyright", "credit", "usage_terms", "city", "state", "country"),
    *("camera", "taken", "latitude", "longitude", "rating", "presence", "count", "corrected", "candidates"),
    *("poses", "shots", "views", "objects", "skin_share"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def export_csv(job: Job) -> None:
    # Without a byte order mark, Excel reads UTF-8 as the system's old code page.
    with job.staging.file().open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(job.pictures(), file)


def export_jsonl(job: Job) -> None:
    with job.staging.file().open("w", encoding="utf-8", newline="") as file:
        write_jsonl(job.pictures(), file)


def as_json(value: object) -> str:
    """One line. Bytes of a name that are not UTF-8 become escapes that `os.fsencode` turns back."""
    return _valid(json.dumps(value, ensure_ascii=False))


def write_jsonl(pictures: Iterable[Picture], stream: TextIO) -> None:
    for picture in pictures:
        stream.write(as_json(picture.record()) + "\n")


def write_csv(pictures: Iterable[Picture], stream: TextIO) -> None:
    """`COLUMNS`, then one column for each of the catalogue's own."""
    headings: dict[str, None] = {}
    # The header is known only after the last picture, and the rows may not fit in memory.
    with tempfile.SpooledTemporaryFile(8 * 2**20, "w+", encoding="ascii") as rows:
        for picture in pictures:
            record = picture.record()
            custom = record["custom"]
            headings |= dict.fromkeys(custom)
            rows.write(json.dumps([_cells(record), custom]) + "\n")
        rows.seek(0)
        writer = csv.writer(stream)
        writer.writerow([*COLUMNS, *(_cell(f"{h} (catalogue)" if h in COLUMNS else h) for h in headings)])
        for cells, custom in map(json.loads, rows):
            writer.writerow(cells + [_cell(custom.get(heading)) for heading in headings])


def _cells(record: dict[str, Any]) -> list[object]:
    latitude, longitude = record["gps"] or (None, None)
    flat = record | {
        "latitude": latitude,
        "longitude": longitude,
        "candidates": len(record["candidates"]) if record["presence"] else None,
        "poses": _of_each([" ".join(person["poses"]) for person in record["people"]]),
        "shots": _of_each([person["shot"] for person in record["people"]]),
        "views": _of_each([person["view"] for person in record["people"]]),
        "objects": [thing["name"] for thing in record["objects"]],
        "skin_share": record["skin"] and record["skin"]["share"],
    }
    return [_cell(flat[column]) for column in COLUMNS]


def _of_each(words: list[str | None]) -> list[str]:
    """A place for every person, so that the columns about people line up."""
    return [word or "?" for word in words]


def _cell(value: object) -> object:
    if isinstance(value, list | tuple):
        value = "; ".join(value)
    if not isinstance(value, str):
        return value
    return _valid("'" + value if value.lstrip().startswith(_FORMULA_STARTS) else value)


def _valid(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
