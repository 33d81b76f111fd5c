"""The formats, and the course of an export."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple, get_args

from search.export.outcome import Cover, ExportError, Options, Outcome

if TYPE_CHECKING:
    from search.results import Results


class Format(NamedTuple):
    help: str
    writer: str
    """The module and function that take a `Job` and a `Staging`, loaded when used."""
    suffix: str | None = None
    """The usual one; None for a format that is a folder."""
    options: tuple[str, ...] = ()
    holds_pictures: bool = True
    """Whether a scan would take what it writes for pictures or their sidecars."""


_DATA_SET = ("split", "keep_metadata")

FORMATS: Mapping[str, Format] = {
    "csv": Format("A spreadsheet of paths, metadata and counts", "tables:export_csv", ".csv", (), False),
    "jsonl": Format("One JSON record a picture", "tables:export_jsonl", ".jsonl", (), False),
    "coco": Format("The people as COCO annotations", "coco:export_coco", ".json", _DATA_SET, False),
    "yolo": Format("Pictures and labels in the Ultralytics layout", "yolo:export_yolo", None, _DATA_SET),
    "xmp": Format("Sidecars with keywords and regions for the people", "xmp:export_xmp"),
    "files": Format("Copies of the pictures", "files:export_files", None, ("link", "strip_metadata")),
    "anonymised": Format("Copies with every head covered", "anonymised:export_anonymised", None, ("cover",)),
    "crops": Format("One JPEG a person", "crops:export_crops", None, _DATA_SET),
    "cutouts": Format("One PNG a person, with no background", "crops:export_cutouts", None, _DATA_SET),
    "sheet": Format("A contact sheet", "sheet:export_sheet", ".pdf"),
}


def format_for(name: str, options: Options) -> Format:
    """The format of that name, if it takes these options."""
    if not (chosen := FORMATS.get(name.replace("anonymized", "anonymised"))):
        raise ExportError(f'There is no format "{name}". Choose from {", ".join(FORMATS)}.')
    if options.split is not None and not 0 < options.split < 1:
        raise ExportError("--split is the share of the pictures that go to val: above 0 and below 1.")
    if options.cover not in (None, *get_args(Cover)):
        raise ExportError("--cover is heads or bodies.")
    if options.strip_metadata and (options.link or options.keep_metadata):
        raise ExportError("--strip-metadata goes with neither --link nor --keep-metadata.")
    # To ask for what a format does anyway is no mistake.
    anyway = {"keep_metadata": "strip_metadata", "strip_metadata": "keep_metadata", "cover": "strip_metadata"}
    for option, value in vars(options).items():
        if value and option not in (*chosen.options, *map(anyway.get, chosen.options)):
            takers = ", ".join(other for other, each in FORMATS.items() if option in each.options)
            raise ExportError(f"--{option.replace('_', '-')} goes with these formats only: {takers}.")
    return chosen


def export(
    results: Results,
    format: str,
    to: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    link: bool = False,
    split: float | None = None,
    keep_metadata: bool = False,
    strip_metadata: bool = False,
    cover: Cover | None = None,
    progress: Callable[[int], None] | None = None,
) -> Outcome:
    """Writes `results` to the file or folder `to`, where nothing appears until all is written.

    The options are those of `indexer export`. `progress` gets the number of pictures done, and may raise an
    exception to cancel the export.
    """
    from search.export.job import Job
    from search.export.staging import Staging

    job = Job(results, Options(link, split, keep_metadata, strip_metadata, cover), progress)
    chosen = format_for(format, job.options)
    target = Path(os.path.expanduser(to)).absolute()
    is_folder, keep_out = chosen.suffix is None, chosen.holds_pictures
    staging = Staging(results.store, target, is_folder=is_folder, keep_out=keep_out, overwrite=overwrite)
    try:
        with staging:
            resolve_name(f"{__package__}.{chosen.writer}")(job, staging)
            if job.outcome.left_out and not job.outcome.exported:
                path, cause = job.outcome.left_out[0]
                raise ExportError(f"None of the pictures could be exported. The first is {path}: {cause}.")
    except OSError as error:
        raise ExportError(f"Cannot write {target}: {error.strerror or error}.") from error
    return job.outcome
