"""Marking what is out of reach: when a scan finds it so, and between scans as drives come and go."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from sqlalchemy import select

from db.files import known_files, set_state
from db.folders import KnownFolder, Place, is_under, known_folders, set_folder
from db.outcomes import State
from db.pictures import batches, settle
from db.progress import running_scan
from db.roots import all_roots
from db.schema import files, folders
from db.store import Store

UNMOUNTED = "nothing is mounted there"


def mark_files(store: Store, ids: Sequence[int], state: State) -> int:
    """Returns how many were not so already."""
    changed = 0
    for batch in batches(ids):
        with store.write() as connection:
            changed += set_state(connection, batch, state)
    return changed


def mark_absent(
    store: Store, place: Place, absent: Mapping[str, KnownFolder], offline: Mapping[str, str]
) -> int:
    """Mark folders offline if they lie under one in `offline`, which gives the causes, and else missing.

    Returns how many files were hidden.
    """
    hidden = 0
    for path in sorted({*absent, *offline}):
        folder, cause = absent.get(path), offline.get(path)
        state: State = "offline" if is_under(path, offline) else "missing"
        if folder and not cause and folder.state in (state, "missing"):
            continue
        with store.read() as connection:
            known = known_files(connection, folder.id) if folder else {}
        marked = mark_files(store, [each.id for each in known.values() if each.state != "missing"], state)
        hidden += marked if state == "missing" else 0
        with store.write() as connection:
            set_folder(connection, place.root_id, path, state=state, error=cause, digest=None)
    return hidden


class Drives:
    """The roots, and the mount points in them. Polling costs one `stat` each while nothing happens."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._seen: dict[Place, tuple[int, ...] | None] = {}

    def poll(self) -> None:
        if running_scan(self._store):  # It marks what it finds itself, and is checked when it has ended.
            self._seen = {}
            return
        now = {drive: _signature(drive.absolute()) for drive in self._drives()}
        if now != self._seen:
            away = [drive for drive in now if not self._holds_a_known_file(drive)]
            for drive in now:
                if not any(other != drive and _lies_in(drive, other) for other in away):
                    self._mark_away(drive) if drive in away else self._mark_back(drive, away)
            settle(self._store)
            self._seen = now

    def _drives(self) -> list[Place]:
        mounted = select(folders.c.root_id, folders.c.path).where(
            folders.c.mounted, folders.c.path != "", folders.c.state != "missing"
        )
        with self._store.read() as connection:
            roots = {root.root_id: root for root in all_roots(connection)}
            return [
                *roots.values(),
                *(replace(roots[id_], path=path) for id_, path in connection.execute(mounted)),
            ]

    def _holds_a_known_file(self, drive: Place) -> bool:
        """Another drive, or an empty folder, may have taken its place."""
        if not os.path.isdir(drive.absolute()):
            return False
        query = select(files.c.path).where(drive.holds(files.c.path), files.c.state != "missing")
        found = True
        with self._store.read() as connection, closing(connection.scalars(query)) as paths:
            for path in paths:
                if found := os.path.exists(drive.absolute(path)):
                    break
        return found

    def _mark_away(self, drive: Place) -> None:
        with self._store.read() as connection:
            known = known_folders(connection, drive)
        if any(each.state == "present" for each in known.values()):
            there = os.path.isdir(drive.absolute())
            cause = "its pictures are not there" if there else "no such file or directory"
            mark_absent(self._store, drive, known, {drive.path: UNMOUNTED if drive.path else cause})

    def _mark_back(self, drive: Place, away: Sequence[Place]) -> None:
        with self._store.read() as connection:
            known = known_folders(connection, drive)
        for path, folder in known.items():
            place = replace(drive, path=path)
            if folder.state != "offline" or any(_lies_in(place, each) for each in away):
                continue
            try:
                names = set(os.listdir(place.absolute()))
            except OSError:
                continue
            with self._store.read() as connection:
                own = known_files(connection, folder.id)
            back = [
                each.id
                for file, each in own.items()
                if each.state == "offline" and file.rpartition("/")[2] in names
            ]
            mark_files(self._store, back, "present")
            with self._store.write() as connection:
                set_folder(connection, drive.root_id, path, state="present", error=None)


def _signature(folder: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_mtime_ns


def _lies_in(inner: Place, outer: Place) -> bool:
    return inner.root_id == outer.root_id and is_under(inner.path, {outer.path})
