"""The thumbnails' files: writing them, and noticing those that were lost."""

import errno
import os
from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import Connection, bindparam, select

from db.analyses import HAS_THUMBNAIL, set_versions
from db.errors import IndexUnavailable
from db.pictures import batches
from db.schema import pictures, thumbnail_checks
from db.store import DISK_FULL, THUMBNAILS, Store

DRAFT = "thumbnail.new"

_FOLDERS = [f"{first:02x}" for first in range(256)]
_ABSENT = -1
_UNCHECKED = -2
_DRAWN = select(pictures.c.id, pictures.c.hash).where(
    pictures.c.hash.between(bindparam("first"), bindparam("last")), HAS_THUMBNAIL
)


def save_thumbnail(store: Store, picture_hash: bytes, jpeg: bytes) -> None:
    path = store.thumbnail_path(picture_hash)
    draft = store.folder / f"{DRAFT}{path.stem}"  # The next try takes up what a killed one left.
    try:
        draft.write_bytes(jpeg)
        try:
            draft.replace(path)
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise IndexUnavailable(f"The index in {store.folder} {DISK_FULL}.") from error


def notice_lost_thumbnails(store: Store) -> None:
    """Make pictures wait for a thumbnail if theirs is gone or empty. Only changed folders are listed."""
    now = {name: _modified(store, name) for name in _FOLDERS}
    with store.read() as connection:
        checked: dict[str, int] = dict(connection.execute(select(thumbnail_checks)).all())
        changed = {name: modified for name, modified in now.items() if modified != checked.get(name, _ABSENT)}
        lost = [each for name in changed for each in _lost_from(store, connection, name)]
    for batch in batches(lost):
        with store.write() as connection:
            set_versions(connection, {each: {"thumbnail": None} for each in batch})
    if changed:
        with store.write() as connection:
            _note_checks(connection, changed)


def doubt_thumbnails(connection: Connection, hashes: Iterable[bytes]) -> None:
    """Have these pictures' folders checked, even if they are deleted before the next look at them."""
    _note_checks(connection, {each[:1].hex(): _UNCHECKED for each in hashes})


def _note_checks(connection: Connection, modified: dict[str, int]) -> None:
    if modified:
        connection.exec_driver_sql(
            "INSERT OR REPLACE INTO thumbnail_checks VALUES (?, ?)", [*modified.items()]
        )


def _modified(store: Store, name: str) -> int:
    try:
        return os.stat(os.path.join(store.folder, THUMBNAILS, name)).st_mtime_ns
    except FileNotFoundError:
        return _ABSENT


def _lost_from(store: Store, connection: Connection, name: str) -> list[int]:
    whole = set()
    with suppress(FileNotFoundError), os.scandir(store.folder / THUMBNAILS / name) as entries:
        whole = {entry.name.partition(".")[0] for entry in entries if entry.stat().st_size}
    first = bytes.fromhex(name)
    drawn = connection.execute(_DRAWN, {"first": first, "last": first + b"\xff" * 64})
    return [each for each, picture_hash in drawn if picture_hash.hex() not in whole]
