"""The two things a worker does with a file. Decoders and networks load when a worker first needs them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from db.outcomes import RETRY, Analysis, Failure, Reading
from detector.errors import ModelsUnavailable, UnreadablePicture
from detector.record import from_json
from detector.thumbnail import THUMBNAIL_VERSION, thumbnail
from indexer.scanning.disk import own_stamp, read_whole
from indexer.scanning.method import Method

if TYPE_CHECKING:
    from detector.decoding import Decoded

MAX_FILE_BYTES = 2 * 2**30
MAX_SIDECAR_BYTES = 64 * 2**20
_FETCHED_BYTES = 64 * 2**20  # Of one task's files. Any more are read when their turn comes.


@dataclass(frozen=True)
class ReadFile:
    """The first pass: a file's identity and metadata."""

    file: str
    path: str
    """Relative to the root."""
    stamp: str
    sidecars: tuple[str, ...]

    @property
    def files(self) -> Sequence[str]:
        return self.file, *self.sidecars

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


Outcome = Analysed | Changed | Failure


class Subject(NamedTuple):
    """A picture to analyse, and what the first pass found of the file that holds it."""

    file: str
    path: str
    stamp: str
    file_hash: bytes
    picture_id: int
    picture_hash: bytes
    record: str | None = None
    """What earlier steps found."""
    turned: int | None = None
    """By the user."""
    versions: Mapping[str, str] = {}


@dataclass(frozen=True)
class AnalyseFiles:
    """The second pass for a batch of pictures: the stale steps and the thumbnail, from one decoding."""

    subjects: tuple[Subject, ...]
    steps: frozenset[str]
    method: Method
    _fetched: dict[str, tuple[bytes, str]] = field(default_factory=dict, init=False, compare=False)

    @property
    def files(self) -> Sequence[str]:
        return [each.file for each in self.subjects]

    def fetch(self) -> None:
        """Really reads them: a hint to the system would fetch only the start of a file."""
        room = _FETCHED_BYTES
        for file in self.files:
            with suppress(OSError, UnreadablePicture, MemoryError):
                self._fetched[file] = read_whole(file, room)
                room -= len(self._fetched[file][0])

    def run(self) -> list[Outcome]:
        """An outcome for each subject."""
        opened = [self._decode(each) for each in self.subjects]
        pairs = zip(self.subjects, opened, strict=True)
        decoded = [(subject, each) for subject, each in pairs if not isinstance(each, Changed | Failure)]
        analysed = iter(self._analyse(decoded) if decoded else ())
        return [each if isinstance(each, Changed | Failure) else next(analysed) for each in opened]

    def _decode(self, subject: Subject) -> Decoded | Changed | Failure:
        from detector.decoding import decode

        try:
            file = subject.file
            data, stamp = (
                self._fetched.pop(file) if file in self._fetched else read_whole(file, MAX_FILE_BYTES)
            )
            if stamp != own_stamp(subject.stamp) and not _holds(data, subject.file_hash):
                return Changed()
            return decode(data, self.method.detector().side)
        except Exception as error:
            failure = _failure(subject.file, subject.path, subject.stamp, error)
            return Changed() if failure.state == "missing" else failure

    def _analyse(self, batch: Sequence[tuple[Subject, Decoded]]) -> list[Outcome]:
        try:
            analyses = [Analysis(subject.picture_id, {}) for subject, _ in batch]
            if steps := self.steps - {"thumbnail"}:
                from search.storing import as_analysis

                known = [
                    replace(from_json(s.record), versions=s.versions) if s.record else None for s, _ in batch
                ]
                found = self.method.detector().analyse_many([decoded for _, decoded in batch], steps, known)
                analyses = [as_analysis(a.picture_id, each) for a, each in zip(analyses, found, strict=True)]
            return [self._finish(each, decoded) for each, (_, decoded) in zip(analyses, batch, strict=True)]
        except OSError:
            raise  # The pictures are in memory, so the fault lies with the detector's own files.
        except Exception as error:
            if len(batch) == 1:
                [(subject, _)] = batch
                return [_failure(subject.file, subject.path, RETRY, error)]
        # One picture must not fail its neighbours, and a GPU may lack the memory for all of them.
        return [outcome for each in batch for outcome in self._analyse([each])]

    def _finish(self, analysis: Analysis, decoded: Decoded) -> Analysed:
        if "thumbnail" not in self.steps:
            return Analysed(analysis, None)
        versions = {**analysis.versions, "thumbnail": THUMBNAIL_VERSION}
        return Analysed(replace(analysis, versions=versions), thumbnail(decoded.image))


def _holds(data: bytes, file_hash: bytes) -> bool:
    from detector.decoding import identify

    try:
        return identify(data).hash == file_hash
    except UnreadablePicture:
        return False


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
