"""Writes an export in a hidden folder, and moves it into place only when it is whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from search.export.collection import Collection
from search.export.outcome import ExportError


@dataclass(frozen=True)
class Staging:
    target: Path
    draft: Path
    """Becomes `target`."""
    collection: Collection
    overwrite: bool
    _folders: set[str] = field(default_factory=lambda: {""})
    """Those in `draft` that have been checked and made."""

    def file(self, name: str = "") -> Path:
        """Where to write the file `name` of a folder, or else the export's only file."""
        if (folder := os.path.dirname(name)) not in self._folders:
            _check_folder(self.target / folder, self.collection)
            (self.draft / folder).mkdir(parents=True, exist_ok=True)
            self._folders.add(folder)
        if os.path.lexists(final := self.target / name):
            self._check_replaceable(final)
        return self.draft / name

    def _check_replaceable(self, final: Path) -> None:
        if final.is_dir():
            raise ExportError(f"{final} is a folder, where the export needs a file's name.")
        if final.exists() and not final.is_file():
            raise ExportError(f"{final} exists and is not an ordinary file. Export to another name.")
        if not self.overwrite:
            raise ExportError(f"{final} exists. Export to another name, or ask to overwrite it.")
        self.collection.check_replaceable(final)


@contextmanager
def stage(target: Path, collection: Collection, *, is_folder: bool, overwrite: bool) -> Iterator[Staging]:
    folder = target if is_folder else target.parent
    _check_folder(folder, collection)
    home = _nearest_present(folder)  # On the target's file system, so that moving is renaming.
    with tempfile.TemporaryDirectory(prefix=".export-", dir=home) as hidden:
        draft = Path(hidden, "draft")
        if is_folder:
            draft.mkdir()
        yield Staging(target, draft, collection, overwrite)
        target.parent.mkdir(parents=True, exist_ok=True)
        _move(draft, target)


def _check_folder(folder: Path, collection: Collection) -> None:
    collection.check_folder(folder)
    if not (present := _nearest_present(folder)).is_dir():
        raise ExportError(f"{present} is a file, where the export needs a folder.")


def _nearest_present(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


def _move(draft: Path, target: Path) -> None:
    """A link at `target` is replaced, never written through."""
    if draft.is_dir() and target.is_dir():
        for child in list(draft.iterdir()):
            _move(child, target / child.name)
    else:
        draft.replace(target)
