"""The formats, and the course of an export."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from search.export.outcome import ExportError, Outcome

if TYPE_CHECKING:
    from search.results import Results


class Format(NamedTuple):
    help: str
    suffix: str | None
    """The usual one; None for a format that is a folder."""
    writer: str
    """The module and function that fill a `Job`, loaded when used."""
    holds_pictures: bool = True
    """Whether a scan would take what it writes for pictures or their sidecars."""


FORMATS: Mapping[str, Format] = {
    "csv": Format("A spreadsheet of paths, metadata and counts", ".csv", "tables.export_csv", False),
    "jsonl": Format("One JSON record a picture", ".jsonl", "tables.export_jsonl", False),
    "coco": Format("The people as COCO annotations", ".json", "coco.export_coco", False),
    "yolo": Format("Pictures and labels in the Ultralytics layout", None, "yolo.export_yolo"),
    "xmp": Format("Sidecars with keywords and regions for the people", None, "xmp.export_xmp"),
    "files": Format("Copies of the pictures", None, "copies.export_files"),
    "crops": Format("One JPEG a person", None, "copies.export_crops"),
    "sheet": Format("A contact sheet", ".pdf", "sheet.export_sheet"),
}


def export(
    results: Results,
    format: str,
    to: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    link: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Outcome:
    """Writes `results` to the file or folder `to`, where nothing appears until all is written.

    With `link`, the format `files` makes symbolic links. `progress` gets the number of pictures done.
    """
    from search.export.job import Job
    from search.export.staging import Guard, stage

    if format not in FORMATS:
        raise ExportError(f'There is no format "{format}". Choose from {", ".join(FORMATS)}.')
    if link and format != "files":
        raise ExportError('Only the format "files" can make links.')
    chosen = FORMATS[format]
    module, function = chosen.writer.split(".")
    write: Callable[[Job], None] = getattr(import_module(f"{__package__}.{module}"), function)
    target = Path(os.path.expanduser(to)).absolute()
    guard = Guard(results.store, keep_out=chosen.holds_pictures)
    try:
        with stage(target, guard, is_folder=chosen.suffix is None, overwrite=overwrite) as staging:
            job = Job(results, staging, link, progress)
            write(job)
            if job.outcome.left_out and not job.outcome.exported:
                path, cause = job.outcome.left_out[0]
                raise ExportError(f"None of the pictures could be exported. The first is {path}: {cause}.")
    except OSError as error:
        raise ExportError(f"Cannot write {target}: {error.strerror or error}.") from error
    return job.outcome
