"""The user's own data as a JSON file that names pictures by their content, so that any index can take it."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from db import catalogue, files, userdata
from db import pictures as picture_writes
from db.description import Description, checked_from_json
from db.errors import BadBackup
from db.pictures import CARED_FOR
from db.schema import catalogue_values, corrections, pairs, pictures, set_members
from db.store import Store

_KIND = "people-indexer backup"
_VERSION = 1


@dataclass(frozen=True)
class _Entry:
    hash: bytes
    size: tuple[int, int]
    raw_hashes: list[bytes]
    count: int | None
    sets: list[str]
    catalogues: dict[str, Description]


@dataclass(frozen=True)
class Backup:
    entries: Sequence[_Entry]
    searches: Mapping[str, str]


@dataclass
class Restored:
    pictures: int = 0
    waiting: int = 0
    """Those of the pictures that the index does not show yet, whose data waits for a scan."""
    searches: int = 0
    conflicts: int = 0
    """Corrections and saved searches that differ from the index's own."""


def dump(connection: Connection) -> dict[str, Any]:
    """The content of a backup, ready for JSON."""
    query = select(pictures.c.id, pictures.c.hash, pictures.c.width, pictures.c.height)
    entries: dict[int, dict[str, Any]] = {
        row.id: {"hash": row.hash.hex(), "size": [row.width, row.height]}
        for row in connection.execute(query.where(pictures.c.id.in_(CARED_FOR)).order_by(pictures.c.id))
    }
    for picture_id, count in connection.execute(select(corrections.c.picture_id, corrections.c["count"])):
        entries[picture_id]["count"] = count
    for row in connection.execute(select(set_members).order_by(set_members.c.name)):
        entries[row.picture_id].setdefault("sets", []).append(row.name)
    for row in connection.execute(select(catalogue_values).order_by(catalogue_values.c.id)):
        entries[row.picture_id].setdefault("catalogues", {})[row.source] = row.description
    for row in connection.execute(select(pairs).where(pairs.c.picture_id.in_(CARED_FOR))):
        entries[row.picture_id].setdefault("raw_hashes", []).append(row.raw_hash.hex())
    searches = userdata.list_searches(connection)
    return {"kind": _KIND, "version": _VERSION, "searches": searches, "pictures": list(entries.values())}


def parse(data: bytes) -> Backup:
    """Check the whole file first, so that a damaged one restores nothing."""
    try:
        content = json.loads(data)
        if content["kind"] != _KIND:
            raise ValueError
        if content["version"] > _VERSION:
            raise BadBackup("was written by a newer version of indexer. Upgrade indexer to restore it")
        searches = {
            userdata.tidy_name(name): _typed(query, str) for name, query in content["searches"].items()
        }
        return Backup([_entry(each) for each in content["pictures"]], searches)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise BadBackup("is not a backup that `indexer backup` wrote, or it is damaged") from error


def restore(store: Store, backup: Backup, *, overwrite: bool = False) -> Restored:
    """Add a backup to an index. Where the two differ, the index's own value stays unless `overwrite`."""
    restored = Restored(pictures=len(backup.entries), searches=len(backup.searches))
    for batch in picture_writes.batches(backup.entries):
        with store.write() as connection:
            _restore_pictures(connection, batch, restored, overwrite)
    picture_writes.settle(store)
    with store.write() as connection:
        own = {name.casefold(): query for name, query in userdata.list_searches(connection).items()}
        for name, query in backup.searches.items():
            differs = own.get(name.casefold(), query) != query
            restored.conflicts += differs
            if overwrite or not differs:
                userdata.save_search(connection, name, query)
    return restored


def _restore_pictures(
    connection: Connection, entries: Sequence[_Entry], restored: Restored, overwrite: bool
) -> None:
    ids = picture_writes.find_or_add(connection, {each.hash: each.size for each in entries})
    changed = set(ids.values())
    sets: dict[str, list[int]] = defaultdict(list)
    values: dict[str, dict[int, Description]] = defaultdict(dict)
    for entry in entries:
        picture_id = ids[entry.hash]
        for raw_hash in entry.raw_hashes:
            changed.add(files.pair(connection, raw_hash, picture_id) or picture_id)
        for name in entry.sets:
            sets[name].append(picture_id)
        for source, description in entry.catalogues.items():
            values[source][picture_id] = description

    counts: dict[int, int | None] = {ids[each.hash]: each.count for each in entries if each.count is not None}
    before = userdata.correct(connection, counts)
    differing = {each: count for each, count in before.items() if count not in (None, counts[each])}
    restored.conflicts += len(differing)
    if not overwrite:
        userdata.correct(connection, differing)
    for name, members in sets.items():
        userdata.add_to_set(connection, name, members)
    for source, rows in values.items():
        changed -= catalogue.record_values(connection, source, rows, replace=overwrite)
    picture_writes.refresh(connection, changed)
    hidden = select(func.count()).where(pictures.c.id.in_(ids.values()), pictures.c.file_count == 0)
    restored.waiting += connection.execute(hidden).scalar_one()


def _entry(stored: Mapping[str, Any]) -> _Entry:
    width, height = (_number(each, 2**31) for each in stored["size"])
    return _Entry(
        hash=bytes.fromhex(stored["hash"]),
        size=(width, height),
        raw_hashes=[bytes.fromhex(each) for each in stored.get("raw_hashes", [])],
        count=_number(stored["count"], userdata.MAX_COUNT) if "count" in stored else None,
        sets=[userdata.tidy_name(name) for name in _typed(stored.get("sets", []), list)],
        catalogues={source: checked_from_json(each) for source, each in stored.get("catalogues", {}).items()},
    )


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _number(value: Any, most: int) -> int:
    if not 0 <= _typed(value, int) <= most:
        raise ValueError(value)
    return int(value)
