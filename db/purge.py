"""The only deletion of pictures: `indexer forget`."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, delete, exists, false, func, or_, select, true, union

from db import pictures as picture_writes
from db.files import doubt_folders, pictures_of
from db.folders import Place
from db.schema import PICTURE_USER_DATA, files, folders, pictures, roots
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


def count_at_stake(connection: Connection, places: Sequence[Place], *, only_missing: bool) -> int:
    """How many of the pictures that `purge` would delete carry the user's own data."""
    chosen = _chosen(places, only_missing)
    cared_for = union(*(select(table.c.picture_id) for table in PICTURE_USER_DATA))
    own = files.c.picture_id == pictures.c.id
    doomed = exists().where(own, chosen.is_(true())) & ~exists().where(own, ~chosen)
    return connection.execute(select(func.count()).where(pictures.c.id.in_(cared_for), doomed)).scalar_one()


def purge(store: Store, places: Sequence[Place], *, only_missing: bool) -> Purged:
    """Delete the files' rows in `places`, and all that is stored of the pictures that have no other file.

    With `only_missing`, just the files that have vanished. The caller holds the scan lock.
    """
    purged = Purged()
    for place in places:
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
    if only_missing:
        purged.pictures += _delete_leftovers(store)
    picture_writes.settle(store)
    shutil.rmtree(store.folder / CACHES, ignore_errors=True)
    return purged


def _chosen(places: Sequence[Place], only_missing: bool) -> ColumnElement[bool]:
    here = or_(false(), *(place.holds(files.c.path) for place in places))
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


def _delete_leftovers(store: Store) -> int:
    """Pictures whose file was written over. Those with the user's data may yet come back, and stay."""
    unwanted = [~exists().where(table.c.picture_id == pictures.c.id) for table in (files, *PICTURE_USER_DATA)]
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
