"""The counts and lists of `indexer status`. None reads a row for each file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select, text, true

from db.files import is_cared_for
from db.folders import Place
from db.pictures import CARED_FOR
from db.roots import all_roots, read_options
from db.schema import files, folders, pictures, roots

_UNREADABLE = (files.c.error.is_not(None), files.c.state != "missing")
_UNUSUAL = text("(state != 'present' OR picture_id IS NULL)")  # Worded as in its index.


@dataclass(frozen=True)
class Problem:
    path: str
    cause: str


@dataclass(frozen=True)
class RootStatus:
    id: int
    path: str
    files: int
    offline_files: int
    missing: int
    offline: bool
    """The whole root is out of reach."""
    options: Mapping[str, Any]
    """Those of the root itself, and under `inside` those of folders in it, by their paths."""


def root_statuses(connection: Connection) -> list[RootStatus]:
    statuses = []
    for root in all_roots(connection):
        own = select(func.count()).where(files.c.root_id == root.root_id)
        held = (
            func.count(files.c.picture_id).filter(files.c.state == each) for each in ("offline", "missing")
        )
        unusual, offline, missing = connection.execute(own.add_columns(*held).where(_UNUSUAL)).one()
        present = connection.execute(own).scalar_one() - unusual
        told = {
            path: shown
            for path, each in read_options(connection, root.root_id).items()
            if (shown := {name: value for name, value in each.items() if name != "landmarks"})
        }
        options = told.pop("", {}) | ({"inside": told} if told else {})
        is_away = offline > 0 and present == 0
        statuses.append(
            RootStatus(root.root_id, root.root, present + offline, offline, missing, is_away, options)
        )
    return statuses


def count_offline(connection: Connection) -> int:
    out_of_reach = select(files.c.picture_id).where(_UNUSUAL, files.c.state == "offline")
    query = select(func.count()).where(pictures.c.id.in_(out_of_reach), pictures.c.offline)
    return connection.execute(query).scalar_one()


def count_passed_over(connection: Connection, place: Place | None = None) -> dict[str, int]:
    kinds = ("videos", "placeholders")
    query = select(*(func.total(func.json_extract(folders.c.passed_over, f"$.{each}")) for each in kinds))
    query = query.where(folders.c.state != "missing", place.holds(folders.c.path) if place else true())
    return dict(zip(kinds, map(int, connection.execute(query).one()), strict=True))


def count_unreadable(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(*_UNREADABLE)).scalar_one()


def orphaned_pictures(connection: Connection, *, since: int = 0, limit: int | None = None) -> list[Problem]:
    """The last file of each picture with the user's data that was hidden after the revision `since`."""
    last = select(func.max(files.c.id)).where(files.c.picture_id == pictures.c.id).correlate(pictures)
    query = select(roots.c.id, roots.c.path, files.c.path, files.c.picture_id == pictures.c.id).select_from(
        pictures.join(
            files, files.c.id == func.coalesce(last.scalar_subquery(), pictures.c.replaced_in)
        ).join(roots)
    )
    changed = pictures.c.revision > since if since else pictures.c.id.in_(CARED_FOR)
    query = query.where(changed, pictures.c.file_count == 0, is_cared_for(pictures.c.id))
    return [
        Problem(
            Place(*where).absolute(), "it is gone, or excluded" if held else "it no longer holds that picture"
        )
        for *where, held in connection.execute(query.order_by(pictures.c.revision.desc()).limit(limit))
    ]


def unreadable_files(
    connection: Connection, place: Place | None = None, *, limit: int | None = None
) -> list[Problem]:
    query = select(roots.c.id, roots.c.path, files.c.path, files.c.error).join_from(files, roots)
    if place:
        query = query.where(place.happens_to_hold(files.c.path))
    # Sorting by an expression makes SQLite start from the few files with an error, not from all paths.
    rows = connection.execute(query.where(*_UNREADABLE).order_by(files.c.id + 0).limit(limit))
    return [Problem(Place(*where).absolute(), cause) for *where, cause in rows]


def offline_folders(connection: Connection, place: Place | None = None) -> list[Problem]:
    """The topmost folders that were out of reach."""
    query = select(roots.c.id, roots.c.path, folders.c.path, folders.c.error).join_from(folders, roots)
    if place:
        query = query.where(place.holds(folders.c.path))
    rows = connection.execute(
        query.where(folders.c.error.is_not(None)).order_by(roots.c.path, folders.c.path)
    )
    return [Problem(Place(*where).absolute(), cause) for *where, cause in rows]
