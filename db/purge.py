"""The only deletion of pictures: `indexer forget`."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, delete, exists, false, func, or_, select, true

from db import pictures as picture_writes
from db.files import doubt_folders, pictures_of
from db.folders import Place
from db.pictures import CARED_FOR
from db.roots import all_roots, locate, relative, true_path
from db.schema import files, folders, pictures, roots
from db.store import CACHES, Store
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
    chosen = _chosen(places, only_missing)
    own = files.c.picture_id == pictures.c.id
    doomed: list[ColumnElement[bool]] = [~exists().where(own, ~chosen)]
    if places is not None:
        doomed.append(exists().where(own, chosen.is_(true())))
    query = select(func.count()).where(pictures.c.id.in_(CARED_FOR), *doomed)
    return connection.execute(query).scalar_one()


def purge(store: Store, places: Sequence[Place] | None, *, only_missing: bool) -> Purged:
    """Delete the files' rows in `places`, and all that is stored of the pictures that have no other file.

    With `only_missing`, just the files that have vanished. None is everywhere. Hold the scan lock.
    """
    purged = Purged()
    with store.read() as connection:
        everywhere = all_roots(connection)
    for place in everywhere if places is None else places:
        with store.read() as connection:
            ids = connection.scalars(select(files.c.id).where(_chosen([place], only_missing))).all()
        for batch in picture_writes.batches(ids):
            with store.write() as connection:
                chosen = files.c.id.in_(batch)
                held = pictures_of(connection, chosen)
                doubt_folders(connection, chosen)
                connection.execute(delete(files).where(chosen))
                deleted = _delete_unheld(store, connection, held)
                picture_writes.refresh(connection, held - deleted)
            purged.files += len(batch)
            purged.pictures += len(deleted)
        with store.write() as connection:
            _delete_place(connection, place, only_missing)
    purged.pictures += _delete_fileless(store, spare_user_data=places is not None)
    picture_writes.settle(store)
    shutil.rmtree(store.folder / CACHES, ignore_errors=True)
    return purged


def _chosen(places: Sequence[Place] | None, only_missing: bool) -> ColumnElement[bool]:
    here = true() if places is None else or_(false(), *(place.holds(files.c.path) for place in places))
    return and_(here, files.c.state == "missing") if only_missing else here


def _delete_place(connection: Connection, place: Place, only_missing: bool) -> None:
    here = place.holds(folders.c.path)
    if only_missing:
        empty = ~exists().where(files.c.folder_id == folders.c.id)
        connection.execute(delete(folders).where(here, folders.c.state == "missing", empty))
    elif place.path:
        connection.execute(delete(folders).where(here))
    else:
        connection.execute(delete(roots).where(roots.c.id == place.root_id))


def _delete_fileless(store: Store, *, spare_user_data: bool) -> int:
    """Pictures whose file was written over, or that were restored and never found, lie in no place."""
    unwanted: list[ColumnElement[bool]] = [~exists().where(files.c.picture_id == pictures.c.id)]
    if spare_user_data:
        unwanted.append(pictures.c.id.not_in(CARED_FOR))
    with store.read() as connection:
        ids = connection.scalars(select(pictures.c.id).where(pictures.c.file_count == 0, *unwanted)).all()
    for batch in picture_writes.batches(ids):
        with store.write() as connection:
            _delete_unheld(store, connection, set(batch))
    return len(ids)


def _delete_unheld(store: Store, connection: Connection, ids: set[int]) -> set[int]:
    """Delete those of these pictures that no file holds."""
    unheld = pictures.c.id.in_(ids) & ~exists().where(files.c.picture_id == pictures.c.id)
    rows = connection.execute(delete(pictures).where(unheld).returning(pictures.c.id, pictures.c.hash)).all()
    if rows:
        remove_words(connection, [row.id for row in rows])
        picture_writes.count_up(connection, "purges")
        picture_writes.count_up(connection, "revision")
    # Before the commit: a scan makes a lost thumbnail again, but nothing would find an orphaned one.
    for row in rows:
        store.thumbnail_path(row.hash).unlink(missing_ok=True)
    return {row.id for row in rows}
