"""Keeps an export away from the user's pictures and from the index."""

import os
from functools import cache, cached_property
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
        with store.read() as connection:
            roots = [place.absolute() for place in all_roots(connection)]
        self._roots = [Path(os.path.realpath(root)) for root in roots]
        self._checked: set[Path] = set()

    def check_folder(self, folder: Path) -> None:
        """Refuses a folder, present or to be made, that files may not be added to."""
        if folder in self._checked:
            return
        real = Path(os.path.realpath(folder))
        if _lies_in(real, Path(os.path.realpath(self._store.folder))):
            raise ExportError(f"{folder} is part of the index. Export to another folder.")
        if self._keep_out and self._is_scanned(real):
            raise ExportError(f"{folder} is among the scanned pictures. Export to a folder outside them.")
        self._checked.add(folder)

    def check_replaceable(self, file: Path) -> None:
        folder = Path(os.path.realpath(file.parent))
        if str(folder / file.name) in self._linked[1] or (self._is_scanned(folder) and _is_precious(file)):
            raise ExportError(f"{file} belongs to the scanned pictures, which an export never replaces.")

    def _is_scanned(self, real: Path) -> bool:
        if any(_lies_in(real, root) for root in self._roots):
            return True
        return real.is_dir() and any(real.iterdir()) and str(real) in self._linked[0]

    @cached_property
    def _linked(self) -> tuple[set[str], set[str]]:
        """Where the indexed folders, and the files that are links, really lie: a scan follows links."""
        real_folder = cache(os.path.realpath)
        folders, files = set(), set()
        query = select(schema.roots.c.path, schema.files.c.path).join_from(schema.files, schema.roots)
        with self._store.read() as connection:
            for root, relative in connection.execute(query):
                path = os.path.join(root, relative)
                folders.add(real_folder(os.path.dirname(path)))
                if os.path.islink(path):
                    files.add(os.path.realpath(path))
        return folders, files


def _lies_in(path: Path, folder: Path) -> bool:
    """By identity as well as by name, for file systems that ignore case."""
    if path.is_relative_to(folder):
        return True
    return folder.exists() and any(each.exists() and each.samefile(folder) for each in (path, *path.parents))


def _is_precious(file: Path) -> bool:
    if is_picture_name(file.name) or file.suffix.lower() == ".xmp":
        return True
    with file.open("rb") as opened:
        return holds_picture(opened.read(HEAD))
