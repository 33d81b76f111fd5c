"""Writes to files: what was read from them, and whether they are still there."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, insert, or_, select, update

from db import pictures
from db.description import Description, from_json, to_json
from db.folders import Place, folder_ids
from db.inferred import completed
from db.outcomes import RETRY, Failure, Former, Reading, State
from db.schema import PICTURE_USER_DATA, files, findings, folders, pairs, roots
from db.schema import pictures as picture_table
from db.stamps import has_sidecars
from db.store import Store


class KnownFile(NamedTuple):
    id: int
    stamp: str
    state: State


class Copy(NamedTuple):
    id: int
    hash: bytes
    place: Place


def known_files(connection: Connection, folder_id: int) -> dict[str, KnownFile]:
    query = select(files.c.path, files.c.id, files.c.stamp, files.c.state).where(
        files.c.folder_id == folder_id
    )
    return {path: KnownFile(*rest) for path, *rest in connection.execute(query)}


def cared_for(store: Store, connection: Connection, folder_id: int) -> dict[str, Former]:
    """Those of a folder's files whose pictures carry the user's own data."""
    turned = func.coalesce(func.json_extract(findings.c.record, "$.turned"), 0)
    query = select(files.c.path, files.c.hash, picture_table.c.hash, turned)
    query = query.select_from(files.join(picture_table).outerjoin(findings))
    rows = connection.execute(query.where(files.c.folder_id == folder_id, is_cared_for(files.c.picture_id)))
    return {path: Former(own, str(store.thumbnail_path(shown)), turn) for path, own, shown, turn in rows}


def is_cared_for(picture_id: ColumnElement[int]) -> ColumnElement[bool]:
    """`pictures.CARED_FOR`, for asking about a few pictures without listing them all."""
    return or_(*(exists().where(table.c.picture_id == picture_id) for table in PICTURE_USER_DATA))


def embedded_fields(connection: Connection, picture_id: int, shown: Description) -> list[str]:
    """Those fields of a picture's description that are known to come from inside each of its files."""
    visible = (files.c.picture_id == picture_id) & (files.c.state != "missing")
    names = {name for name, value in vars(shown).items() if value}
    for stamp, stored in connection.execute(select(files.c.stamp, files.c.description).where(visible)):
        if stamp == RETRY or has_sidecars(stamp):  # What was stored mixes their values with the file's.
            return []
        own = completed(from_json(stored), ())
        names = {name for name in names if getattr(own, name) == getattr(shown, name)}
    return sorted(names)


def stored_readings(connection: Connection, root_id: int, paths: Iterable[str]) -> list[Reading]:
    """What was last read from those of these files that hold a picture."""
    query = select(files, picture_table.c.width, picture_table.c.height).join(picture_table)
    return [
        Reading(row.path, row.stamp, row.hash, row.format, row.width, row.height, from_json(row.description))
        for row in connection.execute(query.where(files.c.root_id == root_id, files.c.path.in_(paths)))
    ]


def copies(connection: Connection, hashes: Iterable[bytes]) -> list[Copy]:
    """The files, other than missing ones, that are known to hold this very image data."""
    found = pictures.find(connection, hashes)
    query = select(files.c.hash, files.c.id, files.c.root_id, roots.c.path, files.c.path).join(roots)
    query = query.where(files.c.state != "missing", files.c.picture_id.in_(found.values()))
    return [
        Copy(file_id, own_hash, Place(*where))
        for own_hash, file_id, *where in connection.execute(query)
        if own_hash in found
    ]


def record_files(
    connection: Connection,
    root_id: int,
    outcomes: Sequence[Reading | Failure],
    partners: Mapping[bytes, Reading] | None = None,
) -> None:
    """Store a batch of outcomes. `partners` maps a RAW file's hash to the JPEG that was shot with it."""
    partners = partners or {}
    readings = [each for each in outcomes if isinstance(each, Reading)]
    shown = [partners.get(each.hash, each) for each in readings] + list(partners.values())
    ids = pictures.find_or_add(connection, {each.hash: (each.width, each.height) for each in shown})
    changed: set[int | None] = set(ids.values())
    for raw_hash, partner in partners.items():
        ids[raw_hash] = ids[partner.hash]
        changed.add(pair(connection, raw_hash, ids[partner.hash]))

    changed |= _write_rows(connection, root_id, outcomes, ids)
    pictures.refresh(connection, {each for each in changed if each is not None})


def set_state(connection: Connection, ids: Collection[int], state: State) -> int:
    """Mark files as back, out of reach or gone; returns how many were not so already."""
    chosen = pictures.among(files.c.id, ids)
    changed = connection.execute(update(files).where(chosen, files.c.state != state).values(state=state))
    doubt_folders(connection, chosen)
    pictures.refresh(connection, pictures_of(connection, chosen))
    return changed.rowcount


def record_undecodable(connection: Connection, picture_id: int, file_hash: bytes, cause: str) -> None:
    """List every file that holds this image data as unreadable. Any metadata it has still finds it."""
    chosen = (files.c.picture_id == picture_id) & (files.c.hash == file_hash)
    connection.execute(update(files).where(chosen).values(error=cause))
    connection.execute(update(files).where(chosen, files.c.description == {}).values(picture_id=None))
    pictures.refresh(connection, [picture_id])


def pictures_of(connection: Connection, chosen: ColumnElement[bool]) -> set[int]:
    """The ids of the pictures in the files that meet a condition."""
    return {each for each in connection.scalars(select(files.c.picture_id).where(chosen)) if each is not None}


def doubt_folders(connection: Connection, chosen: ColumnElement[bool]) -> None:
    """Have the next scan compare these files' folders file by file."""
    holders = select(files.c.folder_id).where(chosen)
    connection.execute(update(folders).where(folders.c.id.in_(holders)).values(digest=None))


def pair(connection: Connection, raw_hash: bytes, picture_id: int) -> int | None:
    """Give a RAW file and its copies to a picture; returns the picture that had them."""
    former = pictures.find(connection, [raw_hash]).get(raw_hash)
    if former != picture_id:
        connection.execute(
            insert(pairs).prefix_with("OR REPLACE").values(raw_hash=raw_hash, picture_id=picture_id)
        )
        if former is not None:
            moving = update(files).where(files.c.picture_id == former, files.c.hash == raw_hash)
            connection.execute(moving.values(picture_id=picture_id))
            if not pictures_of(connection, files.c.picture_id == former):
                pictures.hand_over_user_data(connection, former, picture_id)
    return former


def _write_rows(
    connection: Connection, root_id: int, outcomes: Sequence[Reading | Failure], ids: Mapping[bytes, int]
) -> set[int | None]:
    """Returns the pictures that the files held before."""
    chosen = (files.c.root_id == root_id) & files.c.path.in_([each.path for each in outcomes])
    before = {row.path: row for row in connection.execute(select(files).where(chosen))}
    holders = folder_ids(connection, root_id, {posixpath.dirname(each.path) for each in outcomes})
    added, altered, left, followed = [], [], [], []
    for outcome in outcomes:
        old = before.get(outcome.path)
        row = _row(outcome, old._asdict() if old else {}, ids)
        if old:
            altered.append({"file": old.id, **row})
            if old.picture_id not in (None, row["picture_id"]):
                left.append({"picture": old.picture_id, "replaced_in": old.id})
                if isinstance(outcome, Reading) and outcome.turn is not None:
                    followed.append((old.picture_id, row["picture_id"], outcome.turn))
        else:
            folder_id = holders[posixpath.dirname(outcome.path)]
            added.append({"root_id": root_id, "folder_id": folder_id, "path": outcome.path, **row})
    if added:
        connection.execute(insert(files), added)
    if altered:
        connection.execute(update(files).where(files.c.id == bindparam("file")), altered)
    doubt_folders(connection, chosen)
    pictures.change(connection, left)
    _follow(connection, followed)
    return {row.picture_id for row in before.values()}


def _follow(connection: Connection, followed: Sequence[tuple[int, int, int]]) -> None:
    """The user's data goes on from an old picture to a new one that was only turned or saved again.

    One that another file showed already is no such thing: the frames of a burst may have been renumbered.
    """
    for number, (old, new, turn) in enumerate(followed, 1):
        if not connection.scalar(select(picture_table.c.file_count).where(picture_table.c.id == new)):
            held = pictures_of(connection, (files.c.picture_id == old) & (files.c.state != "missing"))
            keep = bool(held) or any(later == old for later, _, _ in followed[number:])
            pictures.hand_over_user_data(connection, old, new, keep=keep, turned=turn)


def _row(outcome: Reading | Failure, old: Mapping[str, Any], ids: Mapping[bytes, int]) -> dict[str, Any]:
    if isinstance(outcome, Failure):
        kept = old if outcome.stamp == RETRY else {}
        content = {name: kept.get(name) for name in ("hash", "picture_id", "format", "description")}
        return {
            "stamp": outcome.stamp,
            "state": outcome.state,
            "error": outcome.cause,
            "link": old.get("link", False),
            **content,
        }
    return {
        "stamp": outcome.stamp,
        "state": "present",
        "error": None,
        "hash": outcome.hash,
        "picture_id": ids[outcome.hash],
        "format": outcome.format,
        "link": outcome.link,
        "description": to_json(outcome.description),
    }
