"""The user's own data as a JSON file that names pictures by their content, so that any index can take it."""

import json
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct
from sqlalchemy import Connection, Table, func, insert, select

from db import files, schema, userdata
from db import pictures as picture_writes
from db.analyses import redo_analysis
from db.description import checked_from_json
from db.errors import BadBackup
from db.pictures import CARED_FOR
from db.schema import catalogue_values, pairs, pictures
from db.store import Store

_KIND = "people-indexer backup"
_VERSION = 2

Edits = TypeVar("Edits")
_Side = Annotated[int, Meta(ge=0, le=2**31)]
_Hash = Annotated[str, Meta(pattern="^([0-9a-f]{2})+$")]


class _Entry(Struct, Generic[Edits]):
    hash: _Hash
    size: tuple[_Side, _Side]
    raw_hashes: list[_Hash] = []
    count: Annotated[int, Meta(ge=0, le=userdata.MAX_COUNT)] | None = None
    edits: Edits | None = None
    degrees: Literal[0, 90, 180, 270] | None = None
    checked: bool = False
    rating: Annotated[int, Meta(ge=-1, le=5)] | None = None
    keywords: dict[str, bool] = {}
    sets: list[str] = []
    answers: list[tuple[str, tuple[float, float, float, float] | None, bool]] = []
    catalogues: dict[str, dict[str, Any]] = {}
    """Later ones outrank earlier ones."""
    cells: dict[str, str | None] = {}

    def __post_init__(self) -> None:
        self.sets = list(map(userdata.tidy_name, self.sets))
        self.keywords = {userdata.tidy_keyword(each): added for each, added in self.keywords.items()}
        self.answers = [(userdata.tidy_name(name), box, yes) for name, box, yes in self.answers]
        for description in self.catalogues.values():
            checked_from_json(description)


class _Search(Struct):
    query: str
    sort: Literal["best", "newest", "oldest", "path"] = "best"
    loose: bool = False


class Backup(Struct, Generic[Edits]):
    pictures: list[_Entry[Edits]]
    searches: dict[str, _Search | str]
    """Format 1 has just the query."""
    examples: dict[str, bytes] = {}

    def __post_init__(self) -> None:
        self.searches = {userdata.tidy_name(name): each for name, each in self.searches.items()}


@dataclass
class Restored:
    pictures: int = 0
    waiting: int = 0
    """Those of the pictures that the index does not show yet, whose data waits for a scan."""
    searches: int = 0
    conflicts: int = 0
    """Values that differ from the index's own."""


def dump(connection: Connection) -> dict[str, Any]:
    """The content of a backup, ready for JSON."""
    query = select(pictures.c.id, pictures.c.hash, pictures.c.width, pictures.c.height)
    entries: dict[int, dict[str, Any]] = {
        row.id: {"hash": row.hash.hex(), "size": [row.width, row.height]}
        for row in connection.execute(query.where(pictures.c.id.in_(CARED_FOR)).order_by(pictures.c.id))
    }

    def rows(table: Table) -> Iterator[tuple[dict[str, Any], Any]]:
        own = select(table).where(table.c.picture_id.in_(CARED_FOR)).order_by(*table.primary_key)
        return ((entries[row.picture_id], row) for row in connection.execute(own))

    for table in (schema.corrections, schema.turns, schema.ratings):
        for entry, (_, value) in rows(table):
            entry[table.c[1].name] = value
    for entry, row in rows(schema.edits):
        entry["edits"] = json.loads(row.edits)
    for entry, _ in rows(schema.checked):
        entry["checked"] = True
    for entry, row in rows(schema.keywords):
        entry.setdefault("keywords", {})[row.keyword] = row.added
    for entry, row in rows(schema.set_members):
        entry.setdefault("sets", []).append(row.name)
    for entry, row in rows(schema.answers):
        entry.setdefault("answers", []).append([row.name, json.loads(row.person or "null"), row.yes])
    for entry, row in rows(catalogue_values):
        entry.setdefault("catalogues", {})[row.source] = row.description
        entry.setdefault("cells", {})[row.source] = row.cell
    for entry, row in rows(pairs):
        entry.setdefault("raw_hashes", []).append(row.raw_hash.hex())
    return {
        "kind": _KIND,
        "version": _VERSION,
        "searches": {
            name: {"query": query, "sort": sort, "loose": loose}
            for name, query, sort, loose in userdata.list_searches(connection)
        },
        "examples": {
            name: b64encode(data).decode() for name, data in connection.execute(select(schema.examples))
        },
        "pictures": list(entries.values()),
    }


def parse(data: bytes, edits: type[Edits]) -> Backup[Edits]:
    """Check the whole file first, so that a damaged one restores nothing. `edits` is the detector's type."""
    try:
        content = json.loads(data)
        if content["kind"] != _KIND:
            raise ValueError
        if content["version"] > _VERSION:
            raise BadBackup("was written by a newer version of indexer. Upgrade indexer to restore it")
        return msgspec.convert(content, Backup[edits])  # type: ignore[valid-type]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, msgspec.MsgspecError) as error:
        raise BadBackup("is not a backup that `indexer backup` wrote, or it is damaged") from error


def restore(store: Store, backup: Backup[Any], *, overwrite: bool = False) -> Restored:
    """Add a backup to an index. Where the two differ, the index's own value stays unless `overwrite`."""
    restored = Restored(pictures=len(backup.pictures), searches=len(backup.searches))
    for batch in picture_writes.batches(backup.pictures):
        with store.write() as connection:
            _restore_pictures(connection, batch, restored, overwrite)
    picture_writes.settle(store)
    with store.write() as connection:
        searches = [
            (
                userdata.stored_name(connection, schema.saved_searches, name),
                *msgspec.structs.astuple(_Search(each) if isinstance(each, str) else each),
            )
            for name, each in backup.searches.items()
        ]
        restored.conflicts += _add(connection, schema.saved_searches, searches, overwrite)
        _add(connection, schema.examples, list(backup.examples.items()), overwrite)
    return restored


def _restore_pictures(
    connection: Connection, entries: Sequence[_Entry[Any]], restored: Restored, overwrite: bool
) -> None:
    ids = picture_writes.find_or_add(connection, {bytes.fromhex(each.hash): each.size for each in entries})
    changed = set(ids.values())
    stored_name = cache(partial(userdata.stored_name, connection))
    rows: dict[Table, list[tuple[Any, ...]]] = defaultdict(list)
    for entry in entries:
        id_ = ids[bytes.fromhex(entry.hash)]
        for raw_hash in entry.raw_hashes:
            changed.add(files.pair(connection, bytes.fromhex(raw_hash), id_) or id_)
        for table, value in (
            (schema.corrections, entry.count),
            (schema.edits, entry.edits and msgspec.json.encode(entry.edits).decode()),
            (schema.turns, entry.degrees),
            (schema.ratings, entry.rating),
        ):
            rows[table] += [] if value is None else [(id_, value)]
        rows[schema.checked] += [(id_,)] * entry.checked
        rows[schema.keywords] += [(id_, *each) for each in entry.keywords.items()]
        rows[schema.set_members] += [(stored_name(schema.set_members, name), id_) for name in entry.sets]
        rows[schema.answers] += [
            (stored_name(schema.answers, name), id_, json.dumps(box) if box else "", yes)
            for name, box, yes in entry.answers
        ]
        for source, description in entry.catalogues.items():
            adding = insert(catalogue_values).prefix_with("OR REPLACE" if overwrite else "OR IGNORE")
            cell = entry.cells.get(source)
            connection.execute(
                adding.values(picture_id=id_, source=source, description=description, cell=cell)
            )

    restored.conflicts += sum(_add(connection, table, own, overwrite) for table, own in rows.items())
    redo_analysis(connection, [row[0] for row in rows[schema.turns]])
    picture_writes.refresh(connection, changed)
    hidden = select(func.count()).where(pictures.c.id.in_(ids.values()), pictures.c.file_count == 0)
    restored.waiting += connection.execute(hidden).scalar_one()


def _add(connection: Connection, table: Table, rows: list[tuple[Any, ...]], overwrite: bool) -> int:
    """Returns how many of the rows differ from one that the table had under the same key."""
    if not rows:
        return 0
    same = f"SELECT 1 FROM {table.name} WHERE {' AND '.join(f'{each.name} = ?' for each in table.c)}"
    adding = f"INTO {table.name} VALUES ({', '.join('?' * len(table.c))})"
    connection.exec_driver_sql(f"INSERT OR IGNORE {adding}", rows)
    differing = [row for row in rows if not connection.exec_driver_sql(same, row).first()]
    if overwrite and differing:
        connection.exec_driver_sql(f"INSERT OR REPLACE {adding}", differing)
    return len(differing)
