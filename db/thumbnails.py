"""The thumbnails' files: writing them, and noticing those that were lost."""

import errno
import os
from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import Connection, insert, select

from db.analyses import having_version, set_versions
from db.errors import IndexUnavailable
from db.pictures import batches
from db.schema import pictures, thumbnail_checks
from db.store import DISK_FULL, THUMBNAILS, Store

DRAFT = "thumbnail.new"

_FOLDERS = [f"{first:02x}" for first in range(256)]
_ABSENT = -1
_UNCHECKED = -2


def save_thumbnail(store: Store, picture_hash: bytes, jpeg: bytes) -> None:
    path = store.thumbnail_path(picture_hash)
    draft = store.folder / f"{DRAFT}{path.stem}"  # The next try takes up what a killed one left.
    try:
        draft.write_bytes(jpeg)
        try:
            draft.replace(path)
        except FileNotFoundError:
            path.parent.mkdir(parents=True)
            draft.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise IndexUnavailable(f"The index in {store.folder} {DISK_FULL}.") from error


def notice_lost_thumbnails(store: Store) -> None:
    """Make pictures wait for a thumbnail if theirs is gone or empty. Only changed folders are listed."""
    with store.read() as connection:
        checked: dict[str, int] = dict(connection.execute(select(thumbnail_checks)).all())
    now = {name: _modified(store, name) for name in _FOLDERS}
    changed = [name for name in _FOLDERS if now[name] != checked.get(name, _ABSENT)]
    for batch in batches(each for name in changed for each in _lost_from(store, name)):
        with store.write() as connection:
            set_versions(connection, {each: {"thumbnail": None} for each in batch})
    if changed:
        with store.write() as connection:
            checks = [{"folder": name, "modified": now[name]} for name in changed]
            connection.execute(insert(thumbnail_checks).prefix_with("OR REPLACE"), checks)


def doubt_thumbnails(connection: Connection, hashes: Iterable[bytes]) -> None:
    """Have these pictures' folders checked, even if they are deleted before the next look at them."""
    if checks := [{"folder": name, "modified": _UNCHECKED} for name in {each[:1].hex() for each in hashes}]:
        connection.execute(insert(thumbnail_checks).prefix_with("OR REPLACE"), checks)


def _modified(store: Store, name: str) -> int:
    try:
        return os.stat(os.path.join(store.folder, THUMBNAILS, name)).st_mtime_ns
    except FileNotFoundError:
        return _ABSENT


def _lost_from(store: Store, name: str) -> list[int]:
    whole = set()
    with suppress(FileNotFoundError), os.scandir(store.folder / THUMBNAILS / name) as entries:
        whole = {entry.name.partition(".")[0] for entry in entries if entry.stat().st_size}
    first = bytes.fromhex(name)
    query = select(pictures.c.id, pictures.c.hash).where(
        pictures.c.hash.between(first, first + b"\xff" * 64), having_version("thumbnail")
    )
    with store.read() as connection:
        return [each for each, picture_hash in connection.execute(query) if picture_hash.hex() not in whole]
