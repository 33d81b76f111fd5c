"""The two things a worker does with a file. Decoders and networks load when a worker first needs them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from db.outcomes import RETRY, Analysis, Failure, Former, Reading, Waiting
from db.stamps import own_stamp
from detector import Detector, Findings, decoding
from detector.decoding import HEAD, holds_picture, identify
from detector.errors import DeviceUnavailable, ModelsUnavailable, UnreadablePicture
from detector.record import from_json
from detector.steps import Device, Plan, Strength
from detector.thumbnail import THUMBNAIL_VERSION, with_thumbnail
from indexer.metadata import describe
from indexer.scanning.disk import read_head, read_whole
from indexer.scanning.executor import Tell
from indexer.scanning.kinds import foreign_format

MAX_FILE_BYTES = 2 * 2**30
MAX_SIDECAR_BYTES = 64 * 2**20
_FETCHED_BYTES = 64 * 2**20  # Of one task's files. Any more are read when their turn comes.
_QUICK_BATCH = 4  # The network empties the processor's caches, so the short steps around it gain from a run.


@dataclass(frozen=True)
class ReadFile:
    """The first pass: a file's identity and metadata."""

    file: str
    path: str
    """Relative to the root."""
    stamp: str
    sidecars: tuple[str, ...]
    link: bool = False
    former: Former | None = None

    @property
    def files(self) -> Sequence[str]:
        return self.file, *self.sidecars

    def fetch(self) -> None:
        """Nothing: this pass is as fast as the disk, and reading ahead would only make the disk seek."""

    def run(self) -> Reading | Failure:
        try:
            if (name := foreign_format(self.file)) and not holds_picture(read_head(self.file, HEAD)):
                raise UnreadablePicture(f"the {name} format is not supported")
            data, _ = read_whole(self.file, MAX_FILE_BYTES)
            identity = identify(data)
            sidecars, later, stamp = self._read_sidecars()
            size = identity.width, identity.height
            former = self.former
            turn = _turn_since(former, data) if former and former.hash != identity.hash else None
            description = describe(data, sidecars, os.path.basename(self.file), later)
            return Reading(
                self.path, stamp, identity.hash, identity.format, *size, description, self.link, turn
            )
        except Exception as error:
            return _failure(self.file, self.path, self.stamp, error)

    def _read_sidecars(self) -> tuple[list[bytes], list[bytes], str]:
        """All, and those saved after the file. An unreadable one costs its fields, never the picture."""
        contents, later, stamp = [], [], self.stamp
        for sidecar in self.sidecars:
            try:
                contents.append(read_whole(sidecar, MAX_SIDECAR_BYTES)[0])
                if os.path.getmtime(sidecar) >= os.path.getmtime(self.file):
                    later.append(contents[-1])
            except (OSError, UnreadablePicture):
                stamp = RETRY
        return contents, later, stamp


@dataclass(frozen=True)
class Analysed:
    analysis: Analysis
    thumbnail: bytes | None


class Changed:
    """The file no longer holds the picture that the first pass found in it."""


Outcome = Analysed | Changed | Failure


@dataclass(frozen=True)
class Method:
    """How pictures are to be analysed, in a form that travels to the workers."""

    plan: Plan
    device: Device
    models: Path | None

    def prepare(self, tell: Tell | None = None) -> int:
        """Fetch the networks and try the device; returns how many pictures it wants at a time."""
        _detector(self).prepare(tell)
        least = _QUICK_BATCH if self.plan.strength is Strength.QUICK else 1
        return max(least, _detector(self).hardware.batch)


@lru_cache(maxsize=1)
def _detector(method: Method) -> Detector:
    """The same one for as long as a process keeps to one method, so its networks load once."""
    device = method.device if method.plan.engine == "neural" else "cpu"
    return Detector(method.plan, models=method.models, threads=1, device=device)


def lacks_thumbnail(versions: Mapping[str, str]) -> bool:
    return versions.get("thumbnail") != THUMBNAIL_VERSION


@dataclass(frozen=True)
class AnalyseFiles:
    """The second pass for a batch of pictures: the stale steps and the thumbnail, from one decoding."""

    pictures: tuple[Waiting, ...]
    versions: Mapping[str, str]
    """Those that they all carry."""
    method: Method
    _fetched: dict[str, tuple[bytes, str]] = field(default_factory=dict, init=False, compare=False)

    @property
    def files(self) -> Sequence[str]:
        return [each.file for each in self.pictures]

    def fetch(self) -> None:
        """Really reads them: a hint to the system would fetch only the start of a file."""
        room = _FETCHED_BYTES
        for file in self.files:
            with suppress(OSError, UnreadablePicture, MemoryError):
                self._fetched[file] = read_whole(file, room)
                room -= len(self._fetched[file][0])

    def run(self) -> list[Outcome]:
        """An outcome for each picture."""
        opened = [self._decode(each) for each in self.pictures]
        pairs = zip(self.pictures, opened, strict=True)
        decoded = [(picture, each) for picture, each in pairs if not isinstance(each, Changed | Failure)]
        analysed = iter(self._analyse(decoded) if decoded else ())
        return [each if isinstance(each, Changed | Failure) else next(analysed) for each in opened]

    def _decode(self, picture: Waiting) -> decoding.Decoded | Changed | Failure:
        try:
            fetched = self._fetched.pop(picture.file, None)
            data, stamp = fetched or read_whole(picture.file, MAX_FILE_BYTES)
            if stamp != own_stamp(picture.stamp) and not _holds(data, picture.file_hash):
                return Changed()
            return replace(
                decoding.decode(data, self.method.plan.side), suggested_turn=picture.suggested_turn or 0
            )
        except Exception as error:
            failure = _failure(picture.file, picture.path, picture.stamp, error)
            return Changed() if failure.state == "missing" else failure

    def _analyse(self, batch: Sequence[tuple[Waiting, decoding.Decoded]]) -> list[Outcome]:
        steps = self.method.plan.stale(self.versions)
        pictures, decoded = zip(*batch, strict=True)
        try:
            found: Sequence[Findings | None] = [
                replace(from_json(each.record), versions=self.versions) if each.record else None
                for each in pictures
            ]
            if steps:
                turns = [each.turned for each in pictures]
                found = _detector(self.method).analyse_many(decoded, steps, found, turns)
            return [
                _finish(*each, analysed=bool(steps)) for each in zip(pictures, decoded, found, strict=True)
            ]
        except OSError:
            raise  # The pictures are in memory, so the fault lies with the detector's own files.
        except Exception as error:
            if len(batch) == 1:
                failure = _failure(pictures[0].file, pictures[0].path, RETRY, error)
                self._check_detector(steps)
                return [failure]
        # One picture must not fail its neighbours, and a GPU may lack the memory for all of them.
        return [outcome for each in batch for outcome in self._analyse([each])]

    def _check_detector(self, steps: frozenset[str]) -> None:
        """A picture is blamed for a failure only if the detector still gets through another."""
        from PIL import Image

        try:
            _detector(self.method).analyse(decoding.decode(Image.radial_gradient("L")), steps)
        except Exception as error:
            raise DeviceUnavailable(
                f"The analysis fails on every picture ({type(error).__name__}: {error}). "
                "What was done is kept, and the next scan goes on from here."
            ) from error


def _finish(
    picture: Waiting, decoded: decoding.Decoded, found: Findings | None, *, analysed: bool
) -> Analysed:
    from search.storing import as_analysis

    assert found  # A picture with no record needs every step.
    found, jpeg = with_thumbnail(found, decoded) if lacks_thumbnail(found.versions) else (found, None)
    drawn_only = Analysis(picture.picture_id, {"thumbnail": THUMBNAIL_VERSION})
    return Analysed(as_analysis(picture.picture_id, found) if analysed else drawn_only, jpeg)


def _turn_since(former: Former, data: bytes) -> int | None:
    from indexer.scanning.resemblance import turn_between

    try:
        turn = turn_between(decoding.decode(former.thumbnail).image, decoding.decode(data).image)
    except (OSError, UnreadablePicture):
        return None
    return None if turn is None else (former.turned + turn) % 360


def _holds(data: bytes, file_hash: bytes) -> bool:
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
