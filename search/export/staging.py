"""Where an export goes: away from the user's pictures and the index, and into place only when it is whole."""

import os
import tempfile
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from sqlalchemy import select

from db import schema
from db.roots import all_roots
from db.store import Store
from detector.decoding import HEAD, holds_picture, is_picture_name
from search.export.outcome import ExportError


class Staging:
    """In a `with` block, files are written to `draft`, which becomes `folder` if nothing goes wrong."""

    def __init__(
        self, store: Store, target: Path, *, is_folder: bool, keep_out: bool, overwrite: bool
    ) -> None:
        """With `keep_out`, not even a new file may go into a scanned folder."""
        self.target = target
        self.folder = target if is_folder else target.parent
        self._store, self._keep_out, self._overwrite = store, keep_out, overwrite
        self._is_scanned = cache(lambda real: _lies_in(real, self._homes))
        self._made = {""}
        """The folders in `draft` that have been checked and made."""

    def __enter__(self) -> Self:
        self._check_folder(self.folder)
        home = _nearest_present(self.folder)  # On the target's file system, so that moving is renaming.
        self._hidden = tempfile.TemporaryDirectory(prefix=".export-", dir=home)
        self.draft = Path(self._hidden.name, "draft")
        self.draft.mkdir()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._hidden:
            if not failure:
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                _move(self.draft, self.folder)

    def file(self, name: str = "") -> Path:
        """Where to write the file `name` of `folder`, or else `target` itself."""
        name = name or self.target.name
        if (folder := os.path.dirname(name)) not in self._made:
            self._check_folder(self.folder / folder)
            (self.draft / folder).mkdir(parents=True, exist_ok=True)
            self._made.add(folder)
        if os.path.lexists(final := self.folder / name):
            self._check_replaceable(final)
        return self.draft / name

    def file_of_part(self, folder: str, part: str, name: str) -> Path:
        """`file` in a data set's `train` or `val`, or in neither, if `part` is empty."""
        other = self.folder / folder / {"train": "val", "val": "train"}.get(part, "") / name
        if part and os.path.lexists(other):
            raise ExportError(f"{other} is left from an export with another split. Export to a new folder.")
        return self.file(os.path.join(folder, part, name))

    def _check_folder(self, folder: Path) -> None:
        """Refuses a folder, present or to be made, that files may not be added to."""
        real = _real(folder)
        if _lies_in(real, {self._store.folder}):
            raise ExportError(f"{folder} is part of the index. Export to another folder.")
        if self._keep_out and self._is_scanned(real):
            raise ExportError(f"{folder} is among the scanned pictures. Export to a folder outside them.")
        if not (present := _nearest_present(folder)).is_dir():
            raise ExportError(f"{present} is a file, where the export needs a folder.")

    def _check_replaceable(self, final: Path) -> None:
        if final.is_dir():
            raise ExportError(f"{final} is a folder, where the export needs a file's name.")
        if final.exists() and not final.is_file():
            raise ExportError(f"{final} exists and is not an ordinary file. Export to another name.")
        if not self._overwrite:
            raise ExportError(f"{final} exists. Export to another name, or ask to overwrite it.")
        folder = _real(final.parent)
        if _is_precious(final) and (self._is_scanned(folder) or folder / final.name in self._linked_files):
            raise ExportError(f"{final} belongs to the scanned pictures, which an export never replaces.")

    @cached_property
    def _homes(self) -> set[Path]:
        """Where the roots, and the folders in them that are links, really lie: a scan follows links."""
        with self._store.read() as connection:
            roots = [place.root for place in all_roots(connection)]
        return {_real(each) for each in (*roots, *filter(os.path.islink, self._folders))}

    @cached_property
    def _linked_files(self) -> set[Path]:
        """Where the links in the scanned folders lead."""
        files: set[Path] = set()
        for folder in self._folders:
            with suppress(OSError), os.scandir(folder) as entries:
                files.update(_real(entry.path) for entry in entries if entry.is_symlink())
        return files

    @cached_property
    def _folders(self) -> list[str]:
        query = select(schema.roots.c.path, schema.folders.c.path).join_from(schema.folders, schema.roots)
        with self._store.read() as connection:
            return [os.path.join(root, relative) for root, relative in connection.execute(query)]


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _lies_in(path: Path, folders: set[Path]) -> bool:
    """By identity as well as by name, for file systems that ignore case."""
    around = {path, *path.parents}
    return bool(around & folders or _identities(around) & _identities(folders))


def _identities(paths: set[Path]) -> set[tuple[int, int]]:
    return {(status.st_dev, status.st_ino) for status in map(os.stat, filter(os.path.exists, paths))}


def _is_precious(file: Path) -> bool:
    if is_picture_name(file.name) or file.suffix.lower() == ".xmp":
        return True
    if not file.exists():  # A broken link.
        return False
    with file.open("rb") as opened:
        return holds_picture(opened.read(HEAD))


def _nearest_present(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


def _move(draft: Path, target: Path) -> None:
    """A link at `target` is replaced, never written through."""
    if draft.is_dir() and target.is_dir():
        for child in list(draft.iterdir()):
            _move(child, target / child.name)
    else:
        draft.replace(target)
