"""The only deletion of pictures: `indexer forget`."""

import os
import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, delete, exists, false, func, or_, select, true

from db.errors import IndexUnavailable
from db.files import doubt_folders, pictures_of
from db.folders import Place, is_under
from db.pictures import CARED_FOR, batches, count_up, refresh, settle
from db.roots import all_roots, locate, read_options, relative, true_path, write_options
from db.schema import examples, files, folders, history, pictures, roots, saved_searches
from db.store import CACHES, Store
from db.thumbnails import DRAFT
from db.words import remove_words


@dataclass
class Purged:
    files: int = 0
    pictures: int = 0


def is_known(connection: Connection, place: Place) -> bool:
    """Whether the index has this root, or a folder or a file at this place."""
    rows = (exists().where(place.holds(table.c.path)) for table in (folders, files))
    return not place.path or bool(connection.scalar(select(or_(*rows))))


def places_of(connection: Connection, absolute: str) -> list[Place]:
    """The roots under a path, or else its place in a root: as it is, or with its links resolved."""
    folder, name = os.path.split(absolute)
    for path in (absolute, os.path.join(true_path(folder), name), true_path(absolute)):
        if under := [each for each in all_roots(connection) if relative(each.root, path) is not None]:
            return under
        if (place := locate(connection, path)) and is_known(connection, place):
            return [place]
    return []


def count_at_stake(connection: Connection, places: Sequence[Place] | None, *, only_missing: bool) -> int:
    """How many of the pictures that `purge` would delete carry the user's own data."""
    query = select(func.count()).where(pictures.c.id.in_(CARED_FOR), _doomed(places, only_missing))
    return connection.execute(query).scalar_one()


def purge(store: Store, places: Sequence[Place] | None, *, only_missing: bool) -> Purged:
    """Delete the files' rows in `places`, and all that is stored of the pictures that have no other file.

    With `only_missing`, just the files that have vanished. None is everywhere. Hold the scan lock.
    """
    chosen = _chosen(places, only_missing)
    with store.read() as connection:
        doomed = connection.scalars(select(pictures.c.id).where(_doomed(places, only_missing))).all()
        file_ids = connection.scalars(select(files.c.id).where(chosen)).all()
    for batch in batches(doomed):
        with store.write() as connection:
            _delete_files(connection, files.c.picture_id.in_(batch))
            gone = delete(pictures).where(pictures.c.id.in_(batch)).returning(pictures.c.hash)
            # Before the commit: a scan makes a lost thumbnail again, but nothing would find an orphaned one.
            for picture_hash in connection.scalars(gone).all():
                store.thumbnail_path(picture_hash).unlink(missing_ok=True)
            remove_words(connection, batch)
    for batch in batches(file_ids):
        with store.write() as connection:
            held = pictures_of(connection, files.c.id.in_(batch))
            _delete_files(connection, files.c.id.in_(batch))
            refresh(connection, held)
    with store.write() as connection:
        for place in all_roots(connection) if places is None else places:
            _delete_place(connection, place, only_missing)
    settle(store)
    scrub(store)
    return Purged(len(file_ids), len(doomed))


def scrub(store: Store) -> None:
    """Leave no trace of deleted rows in any file of the index. It rewrites the whole database."""
    with store.write() as connection:
        connection.execute(delete(history))
        named = exists().where(func.instr(saved_searches.c.query, examples.c.name) > 0)
        connection.execute(delete(examples).where(~named))
        count_up(connection, "purges")
        # A full-text index keeps a deleted row's words until its segments are merged.
        full_text = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5(%'"
        for table in connection.exec_driver_sql(full_text).scalars().all():
            connection.exec_driver_sql(f"INSERT INTO {table}({table}) VALUES ('optimize')")
    shutil.rmtree(store.folder / CACHES, ignore_errors=True)
    for draft in store.folder.glob(f"{DRAFT}*"):
        draft.unlink(missing_ok=True)
    try:
        with closing(store.engine.raw_connection()) as raw:
            raw.execute("VACUUM")
            is_blocked, *_ = raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        cause = is_blocked and "another program is reading it"
    except sqlite3.OperationalError as error:
        cause = str(error)
    if cause:
        raise IndexUnavailable(
            f"The entries are deleted, but traces of them remain in the database in {store.folder}: {cause}. "
            "When that is mended, `indexer forget --missing` wipes them."
        )


def _chosen(places: Sequence[Place] | None, only_missing: bool) -> ColumnElement[bool]:
    here = true() if places is None else or_(false(), *(place.holds(files.c.path) for place in places))
    return and_(here, files.c.state == "missing") if only_missing else here


def _doomed(places: Sequence[Place] | None, only_missing: bool) -> ColumnElement[bool]:
    """No vanished file keeps a picture, and one that was written over goes with that file."""
    own, chosen = files.c.picture_id == pictures.c.id, _chosen(places, only_missing).is_(true())
    is_kept = exists().where(own, ~chosen, true() if only_missing else files.c.state != "missing")
    if places is None:
        return ~is_kept
    written_over = exists().where(files.c.id == pictures.c.replaced_in, _chosen(places, False).is_(true()))
    abandoned = ~exists().where(own) & pictures.c.id.not_in(CARED_FOR)
    return or_(exists().where(own, chosen), written_over, abandoned) & ~is_kept


def _delete_files(connection: Connection, chosen: ColumnElement[bool]) -> None:
    doubt_folders(connection, chosen)
    connection.execute(delete(files).where(chosen))
    count_up(connection, "purges")
    count_up(connection, "revision")


def _delete_place(connection: Connection, place: Place, only_missing: bool) -> None:
    here = place.holds(folders.c.path)
    if only_missing:
        empty = ~exists().where(files.c.folder_id == folders.c.id)
        connection.execute(delete(folders).where(here, folders.c.state == "missing", empty))
    elif place.path:
        connection.execute(delete(folders).where(here))
        # Exclusions stay, or the next scan of the root would take in what they keep out.
        options = read_options(connection, place.root_id).items()
        kept = {path: told for path, told in options if "exclude" in told or not is_under(path, {place.path})}
        write_options(connection, place.root_id, kept)
    else:
        connection.execute(delete(roots).where(roots.c.id == place.root_id))
