"""The folders that have been given to scans. No root lies inside another, so a file has one row."""

import os
import posixpath
import unicodedata
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from sqlalchemy import Connection, LargeBinary, cast, delete, insert, select, update

from db import pictures
from db.files import pictures_of
from db.folders import Place, set_folder
from db.schema import files, folders, roots
from db.store import Store

Options = dict[str, dict[str, Any]]
"""What scans were told, by the folder they were given: "" for the root, or a path inside it."""


def relative(path: str, folder: str) -> str | None:
    """`path` from `folder`, as the index writes it, or None if it lies outside."""
    if not PurePath(path).is_relative_to(folder):
        return None
    return "/".join(PurePath(path).relative_to(folder).parts)


def true_path(path: str) -> str:
    """With its links resolved and its names as the disk spells them: to a Mac, `pictures` is `Pictures`."""
    spelt, *names = PurePath(os.path.realpath(path)).parts
    for name in names:
        with suppress(OSError):
            if os.path.lexists(os.path.join(spelt, name)) and name not in (listed := os.listdir(spelt)):
                name = next((each for each in listed if _folded(each) == _folded(name)), name)
        spelt = os.path.join(spelt, name)
    return spelt


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def all_roots(connection: Connection) -> list[Place]:
    """In the order of their paths."""
    return [
        Place(*row) for row in connection.execute(select(roots.c.id, roots.c.path).order_by(roots.c.path))
    ]


def locate(connection: Connection, path: str) -> Place | None:
    """Where an absolute path lies in the index's roots."""
    for root in all_roots(connection):
        if (inside := relative(path, root.root)) is not None:
            return Place(root.root_id, root.root, inside)
    return None


def enter(store: Store, folder: str) -> Place:
    """The place of an absolute, resolved folder, which becomes a root unless it lies in one."""
    with store.write() as connection:
        place = locate(connection, folder)
        if place is None:
            added = insert(roots).values(path=folder, options={}).returning(roots.c.id)
            place = Place(connection.execute(added).scalar_one(), folder)
        others = all_roots(connection)
    for other in others:
        if prefix := relative(other.root, place.root):
            _absorb(store, other, place.root_id, prefix)
    return place


def read_options(connection: Connection, root_id: int) -> Options:
    options: Options = connection.execute(select(roots.c.options).where(roots.c.id == root_id)).scalar_one()
    return options


def all_options(connection: Connection) -> dict[Place, dict[str, Any]]:
    """Those of every root, by the place that they were given for."""
    rows = connection.execute(select(roots).order_by(roots.c.path))
    return {Place(root.id, root.path, path): told for root in rows for path, told in root.options.items()}


def write_options(connection: Connection, root_id: int, options: Options) -> None:
    connection.execute(update(roots).where(roots.c.id == root_id).values(options=options))


def _absorb(store: Store, inner: Place, root_id: int, prefix: str) -> None:
    """Move a root's rows into the root around it, a batch at a time. An interrupted move is resumed."""

    def moved(path: str) -> str:
        return posixpath.join(prefix, path) if path else prefix

    with store.read() as connection:
        inner_folders = connection.execute(select(folders).where(folders.c.root_id == inner.root_id)).all()
    for folder in inner_folders:
        with store.write() as connection:
            # The inner root was never taken for gone when its drive was away, and that must stay so.
            mounted = folder.mounted or (not folder.path and not os.path.isdir(inner.root))
            folder_id = set_folder(connection, root_id, moved(folder.path), mounted=mounted)
            ids = connection.scalars(select(files.c.id).where(files.c.folder_id == folder.id)).all()
        for batch in pictures.batches(ids):
            with store.write() as connection:
                chosen = files.c.id.in_(batch)
                path = cast(cast(os.fsencode(prefix + "/"), LargeBinary).op("||")(files.c.path), LargeBinary)
                connection.execute(
                    update(files).where(chosen).values(root_id=root_id, folder_id=folder_id, path=path)
                )
                pictures.refresh(connection, pictures_of(connection, chosen))
    with store.write() as connection:
        inherited = {moved(path): told for path, told in read_options(connection, inner.root_id).items()}
        write_options(connection, root_id, inherited | read_options(connection, root_id))
        connection.execute(delete(roots).where(roots.c.id == inner.root_id))
