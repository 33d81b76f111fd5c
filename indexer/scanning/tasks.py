"""The two things a worker does with a file. Decoders and networks load when a worker first needs them."""

from __future__ import annotations

import io
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from db.outcomes import RETRY, Analysis, Failure, Reading
from detector import Detector
from detector.errors import ModelsUnavailable, UnreadablePicture
from detector.steps import Engine
from indexer.scanning.disk import own_stamp, read_ahead, read_whole
from indexer.scanning.rows import as_analysis

if TYPE_CHECKING:
    from PIL.Image import Image

    from detector.decoding import Decoded

THUMBNAIL_VERSION = "jpeg400/1"
THUMBNAIL_SIDE = 400
MAX_FILE_BYTES = 2 * 2**30
MAX_SIDECAR_BYTES = 64 * 2**20


@dataclass(frozen=True)
class ReadFile:
    """The first pass: a file's identity and metadata."""

    file: str
    path: str
    """Relative to the root."""
    stamp: str
    sidecars: tuple[str, ...]

    def fetch(self) -> None:
        """Nothing: this pass is as fast as the disk, and reading ahead would only make the disk seek."""

    def run(self) -> Reading | Failure:
        from detector.decoding import identify
        from indexer.metadata import describe

        try:
            data, _ = read_whole(self.file, MAX_FILE_BYTES)
            identity = identify(data)
            sidecars, stamp = self._read_sidecars()
            size = identity.width, identity.height
            return Reading(self.path, stamp, identity.hash, identity.format, *size, describe(data, sidecars))
        except Exception as error:
            return _failure(self.file, self.path, self.stamp, error)

    def _read_sidecars(self) -> tuple[list[bytes], str]:
        """A sidecar that cannot be read costs its fields until it can be, and never the picture."""
        contents, stamp = [], self.stamp
        for sidecar in self.sidecars:
            try:
                contents.append(read_whole(sidecar, MAX_SIDECAR_BYTES)[0])
            except (OSError, UnreadablePicture):
                stamp = RETRY
        return contents, stamp


@dataclass(frozen=True)
class Analysed:
    analysis: Analysis
    thumbnail: bytes | None


class Changed:
    """The file no longer holds the picture that the first pass found in it."""


@dataclass(frozen=True)
class AnalyseFile:
    """The second pass: the stale steps and the thumbnail, from one decoding."""

    file: str
    path: str
    stamp: str
    file_hash: bytes
    picture_id: int
    picture_hash: bytes
    steps: frozenset[str]
    engine: Engine
    models: Path | None

    def fetch(self) -> None:
        read_ahead(self.file)

    def run(self) -> Analysed | Changed | Failure:
        from detector.decoding import decode

        try:
            data, stamp = read_whole(self.file, MAX_FILE_BYTES)
            if stamp != own_stamp(self.stamp) and not self._is_same_picture(data):
                return Changed()
            decoded = decode(data)
        except Exception as error:
            failure = _failure(self.file, self.path, self.stamp, error)
            return Changed() if failure.state == "missing" else failure
        del data
        try:
            return self._analyse(decoded)
        except OSError:
            raise  # The picture is in memory, so the fault lies with the detector's own files.
        except Exception as error:
            return _failure(self.file, self.path, RETRY, error)

    def _analyse(self, decoded: Decoded) -> Analysed:
        analysis = Analysis(self.picture_id, {}, {})
        if steps := self.steps - {"thumbnail"}:
            analysis = as_analysis(
                self.picture_id, _detector(self.engine, self.models).analyse(decoded, steps)
            )
        if "thumbnail" not in self.steps:
            return Analysed(analysis, None)
        versions = {**analysis.versions, "thumbnail": THUMBNAIL_VERSION}
        return Analysed(replace(analysis, versions=versions), _thumbnail(decoded.image))

    def _is_same_picture(self, data: bytes) -> bool:
        from detector.decoding import identify

        try:
            return identify(data).hash == self.file_hash
        except UnreadablePicture:
            return False


@cache
def _detector(engine: Engine, models: Path | None) -> Detector:
    return Detector(engine, models=models, threads=1)


def _thumbnail(image: Image) -> bytes:
    from PIL.Image import Resampling

    scale = min(1, THUMBNAIL_SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    small = image.resize(size, Resampling.HAMMING, reducing_gap=2)
    small.info.clear()  # Pillow would copy the original's comment.
    jpeg = io.BytesIO()
    small.save(jpeg, "JPEG", quality=80)
    return jpeg.getvalue()


def _failure(file: str, path: str, stamp: str, error: Exception) -> Failure:
    """Only a fault in the file's own bytes is final. Whatever else went wrong, the next scan tries again."""
    if isinstance(error, ModelsUnavailable | ImportError):
        raise error  # Every other file would fail in the same way.
    # A cause may quote a name that is not valid text.
    cause = str(error).encode(errors="backslashreplace").decode()
    if isinstance(error, UnreadablePicture):
        passing = isinstance(error.__context__, MemoryError | ImportError)  # A codec may yet be installed.
        return Failure(path, RETRY if passing else stamp, cause)
    if isinstance(error, FileNotFoundError) and os.path.islink(file):
        return Failure(path, RETRY, "a link to a file that is not there", "offline")
    if isinstance(error, OSError) and error.strerror:
        # With its folder gone too, the drive may have been pulled out.
        deleted = isinstance(error, FileNotFoundError) and os.path.isdir(os.path.dirname(file))
        return Failure(path, RETRY, error.strerror.lower(), "missing" if deleted else "offline")
    if isinstance(error, MemoryError):
        return Failure(path, RETRY, "not enough memory to read it")
    return Failure(path, RETRY, f"{type(error).__name__}: {cause}")
