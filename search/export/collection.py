"""Keeps an export away from the user's pictures and from the index."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sqlalchemy import select

from db import schema
from db.roots import all_roots
from db.store import Store
from detector.decoding import HEAD, holds_picture, is_picture_name
from search.export.outcome import ExportError


class Collection:
    def __init__(self, store: Store, *, keep_out: bool) -> None:
        """With `keep_out`, not even a new file may go into a scanned folder."""
        self._store = store
        self._keep_out = keep_out
        self._scanned: dict[Path, bool] = {}

    def check_folder(self, folder: Path) -> None:
        """Refuses a folder, present or to be made, that files may not be added to."""
        real = _real(folder)
        if _lies_in(real, {self._store.folder}):
            raise ExportError(f"{folder} is part of the index. Export to another folder.")
        if self._keep_out and self._is_scanned(real):
            raise ExportError(f"{folder} is among the scanned pictures. Export to a folder outside them.")

    def check_replaceable(self, file: Path) -> None:
        folder = _real(file.parent)
        if _is_precious(file) and (self._is_scanned(folder) or folder / file.name in self._linked_files):
            raise ExportError(f"{file} belongs to the scanned pictures, which an export never replaces.")

    def _is_scanned(self, real: Path) -> bool:
        if real not in self._scanned:
            self._scanned[real] = _lies_in(real, self._homes)
        return self._scanned[real]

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
