"""The pictures' own files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from detector.decoding import strip_metadata
from search.export.job import Job
from search.export.names import Names
from search.export.staging import Staging
from search.picture import Picture

_LIVE_PHOTOS = (".heic", ".heif", ".jpg", ".jpeg")
_CLIPS = (".MOV", ".mov", ".MP4", ".mp4")


def export_files(job: Job, staging: Staging) -> None:
    for name, path, data in originals(job):
        copy = staging.file(name)
        if job.options.link:
            copy.symlink_to(path)
            continue
        if data is None:
            shutil.copyfile(path, copy)
        else:
            copy.write_bytes(data)
        if not job.options.strip_metadata:
            with suppress(PermissionError):  # Memory cards and shares may not keep dates and modes.
                shutil.copystat(path, copy)


def originals(job: Job) -> Iterator[tuple[str, Path, bytes | None]]:
    """Each picture's unique name, file and checked bytes. After a Live Photo comes its clip, unread."""

    def read(picture: Picture) -> tuple[Path, bytes]:
        path, data = picture.open()
        return Path(path), strip_metadata(data) if job.options.strip_metadata else data

    names = Names()
    for _, (path, data) in job.each(read, in_threads=True):
        name = names.take(path.name)
        yield name, path, data
        if not (clip := _clip(path)):
            continue
        if job.options.strip_metadata:
            job.note("Live Photos come without their clips, whose metadata cannot be taken out.")
        else:
            yield names.take(Path(name).stem + clip.suffix), clip, None


def _clip(picture: Path) -> Path | None:
    beside = map(picture.with_suffix, _CLIPS) if picture.suffix.lower() in _LIVE_PHOTOS else ()
    return next((clip for clip in beside if clip.is_file() and os.access(clip, os.R_OK)), None)
