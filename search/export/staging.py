"""Writes an export in a hidden folder, and moves it into place only when it is whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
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

    def file(self, name: str = "") -> Path:
        """Where to write the file `name` of a folder, or else the export's only file."""
        final = self.target / name
        self.collection.check_folder(final.parent)
        if os.path.lexists(final):
            if final.is_dir():
                raise ExportError(f"{final} is a folder, where the export needs a file's name.")
            if not final.is_file() and (final.exists() or not final.is_symlink()):
                raise ExportError(f"{final} exists and is not an ordinary file. Export to another name.")
            self.collection.check_replaceable(final)
            if not self.overwrite:
                raise ExportError(f"{final} exists. Export to another name, or ask to overwrite it.")
        elif not _nearest_present(final).is_dir():
            raise ExportError(f"{_nearest_present(final)} is a file, where the export needs a folder.")
        path = self.draft / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


@contextmanager
def stage(target: Path, collection: Collection, *, is_folder: bool, overwrite: bool) -> Iterator[Staging]:
    folder = target if is_folder else target.parent
    collection.check_folder(folder)
    home = _nearest_present(folder)  # On the target's file system, so that moving is renaming.
    if not home.is_dir():
        raise ExportError(f"{home} is a file, where the export needs a folder.")
    with tempfile.TemporaryDirectory(prefix=".export-", dir=home) as hidden:
        draft = Path(hidden, "draft")
        if is_folder:
            draft.mkdir()
        yield Staging(target, draft, collection, overwrite)
        target.parent.mkdir(parents=True, exist_ok=True)
        _move(draft, target)


def _nearest_present(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


def _move(draft: Path, target: Path) -> None:
    """A link at `target` is replaced, never written through."""
    if draft.is_dir() and target.is_dir():
        for child in list(draft.iterdir()):
            _move(child, target / child.name)
    else:
        draft.replace(target)
