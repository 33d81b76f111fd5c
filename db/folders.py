"""What a scan last saw of each folder, so that it can pass over those that have not changed."""

import os
import posixpath
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, and_, exists, or_, select, true, update
from sqlalchemy.dialects.sqlite import insert

from db.outcomes import RETRY, State
from db.schema import files, folders


@dataclass(frozen=True)
class Place:
    """A folder or a file in a root, with all that lies under it. The root itself has the path ""."""

    root_id: int
    root: str
    path: str = ""

    def absolute(self, path: str | None = None) -> str:
        """The full path of this place, or of another `path` in the same root."""
        path = self.path if path is None else path
        return os.path.join(self.root, *path.split("/")) if path else self.root

    def holds(self, path: Column[Any]) -> ColumnElement[bool]:
        """The condition that a row of `files` or `folders`, given by its path column, lies here."""
        # "0" follows "/", and a range can use the index where LIKE cannot.
        within = and_(
            path >= self.path, path < self.path + "0", or_(path == self.path, path > self.path + "/")
        )
        return and_(path.table.c.root_id == self.root_id, within if self.path else true())

    def happens_to_hold(self, path: Column[Any]) -> ColumnElement[bool]:
        """`holds`, worded so that SQLite starts from a narrower condition and not from all the paths here."""
        return self.holds(path).is_(true())


def is_under(path: str, others: Container[str]) -> bool:
    """Whether `path` is one of the others or lies in one. All are relative to one root."""
    while path not in others:
        if not path:
            return False
        path = posixpath.dirname(path)
    return True


class KnownFolder(NamedTuple):
    id: int
    state: State
    digest: bytes | None
    mounted: bool


@dataclass(frozen=True)
class Listed:
    """Follows a folder's files: once those are stored, its rows agree with this listing."""

    path: str
    digest: bytes
    mounted: bool
    passed_over: Mapping[str, int]


def known_folders(connection: Connection, place: Place) -> dict[str, KnownFolder]:
    query = select(folders.c.path, folders.c.id, folders.c.state, folders.c.digest, folders.c.mounted)
    rows = connection.execute(query.where(place.holds(folders.c.path)))
    return {path: KnownFolder(*rest) for path, *rest in rows}


def folder_ids(connection: Connection, root_id: int, paths: set[str]) -> dict[str, int]:
    """The folders' ids by path; those that are new are added."""
    if not paths:
        return {}
    new = [{"root_id": root_id, "path": path, "state": "present", "mounted": False} for path in sorted(paths)]
    connection.execute(insert(folders).on_conflict_do_nothing(), new)
    query = select(folders.c.path, folders.c.id).where(
        folders.c.root_id == root_id, folders.c.path.in_(paths)
    )
    return dict(connection.execute(query).all())


def set_folder(connection: Connection, root_id: int, path: str, **values: Any) -> int:
    """Set columns of a folder, which is added if it is new. Returns its id."""
    [folder_id] = folder_ids(connection, root_id, {path}).values()
    connection.execute(update(folders).where(folders.c.id == folder_id), values)
    return folder_id


def record_listing(connection: Connection, root_id: int, listed: Listed) -> None:
    folder_id = set_folder(connection, root_id, state="present", error=None, **vars(listed))
    to_retry = exists().where(
        files.c.folder_id == folder_id, files.c.stamp == RETRY, files.c.state != "missing"
    )
    connection.execute(update(folders).where(folders.c.id == folder_id, to_retry).values(digest=None))
