"""Reads pictures from the index, or just the part of them that a job needs.

Each function keeps the order of its ids, and passes over those that are unknown or have no file left.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Table,
    Text,
    bindparam,
    func,
    select,
    true,
    type_coerce,
)
from ujson import dumps, loads

from db.description import from_json
from db.folders import Place
from db.schema import candidates, corrections, descriptions, files, objects, people, pictures, roots
from db.store import Store
from search.arrays import Ids
from search.picture import Picture

Row = Sequence[Any]
"""Read by position: SQLAlchemy's look-up by name is slow."""

_BATCH = 200

# The statements are built once, since building one takes longer than running it for a page of pictures.
_LISTED = select(func.json_each(bindparam("ids")).table_valued("value").c.value)


def _text(column: ColumnElement[Any]) -> ColumnElement[str]:
    """Leaves a JSON column unparsed."""
    return type_coerce(column, Text)


def _in_order(table: Table, *columns: ColumnElement[Any]) -> Select[Any]:
    found = select(table.c.picture_id, _text(table.c.box), table.c.score, *columns)
    return found.where(table.c.picture_id.in_(_LISTED)).order_by(*table.primary_key)


_CORRECTION = corrections.c["count"]
_PICTURES = (
    select(
        *pictures.c["id", "hash", "offline", "width", "height", "presence", "count"],
        *(_CORRECTION, pictures.c.thumbnail_version, _text(descriptions.c.description)),
        *pictures.c["space", "monochrome", "skin_share", "skin_regions", "skin_largest_region"],
    )
    .select_from(pictures.join(descriptions).outerjoin(corrections))
    .where(pictures.c.id.in_(_LISTED))
)
_FILES = (
    select(files.c.picture_id, roots.c.path, files.c.path, files.c.root_id, files.c.hash)
    .select_from(files.join(roots).join(pictures))
    .where(files.c.picture_id.in_(_LISTED), files.c.state != "missing")
    .order_by(files.c.id != pictures.c.file_id, roots.c.path, files.c.path)
)
_FOUND = (
    _in_order(people, people.c.number, _text(people.c.body)),
    _in_order(candidates),
    _in_order(objects, func.json_quote(objects.c.name)),
)
_PATHS = (
    select(pictures.c.id, files.c.root_id, roots.c.path, files.c.path)
    .select_from(pictures.join(files, files.c.id == pictures.c.file_id).join(roots))
    .where(pictures.c.id.in_(_LISTED))
)
_COUNTED = (
    _in_order(people)
    .select_from(people.join(pictures).outerjoin(corrections))
    .where(pictures.c.file_id.is_not(None), _CORRECTION.is_distinct_from(0))
)
_JOINTS = _COUNTED.with_only_columns(people.c.picture_id, func.json_extract(people.c.body, "$.joints"))
_HEADING = func.json_each(descriptions.c.description, "$.custom").table_valued("key")
_HEADINGS = (
    select(_HEADING.c.key)
    .join_from(descriptions, _HEADING, true())
    .where(descriptions.c.picture_id.in_(_LISTED))
    .distinct()
)


def load_pictures(store: Store, ids: Sequence[int]) -> list[Picture]:
    with store.read() as connection:
        rows, own_files, *found = (_grouped(connection, each, ids) for each in (_PICTURES, _FILES, *_FOUND))
    return [
        _picture(store, rows[id_][0], own_files[id_], [each[id_] for each in found])
        for id_ in ids
        if id_ in own_files and id_ in rows
    ]


def each_picture(store: Store, ids: Ids) -> Iterator[Picture]:
    """`load_pictures` for any number, in constant memory."""
    for batch in _batches(ids):
        yield from load_pictures(store, batch)


def each_path(store: Store, ids: Ids) -> Iterator[str]:
    for _, *place in _rows(store, _PATHS, ids):
        yield Place(*place).absolute()


def each_box(store: Store, ids: Ids) -> Iterator[tuple[float, ...]]:
    """For each counted person: picture id, x, y, width, height, score."""
    for picture_id, box, score in _rows(store, _COUNTED, ids):
        yield picture_id, *loads(box), score


def each_joints(store: Store, ids: Ids) -> Iterator[dict[str, list[float]]]:
    """For each counted person, as in the record."""
    for _, joints in _rows(store, _JOINTS, ids):
        yield loads(joints)


def catalogue_headings(store: Store, ids: Ids) -> list[str]:
    """Of the catalogues' further columns in which these pictures have a value."""
    with store.read() as connection:
        return list(connection.scalars(_HEADINGS, {"ids": json.dumps(ids.tolist())}))


def roots_of(store: Store, ids: Ids) -> list[str]:
    """The scanned folders in which these pictures' paths lie."""
    with store.read() as connection:
        statement = _PATHS.with_only_columns(roots.c.path).distinct()
        return list(connection.scalars(statement, {"ids": json.dumps(ids.tolist())}))


def _batches(ids: Ids) -> Iterator[list[int]]:
    return (ids[start : start + _BATCH].tolist() for start in range(0, len(ids), _BATCH))


def _rows(store: Store, statement: Select[Any], ids: Ids) -> Iterator[Row]:
    for batch in _batches(ids):
        with store.read() as connection:
            rows = _grouped(connection, statement, batch)
        for id_ in batch:
            yield from rows[id_]


def _grouped(connection: Connection, statement: Select[Any], ids: Sequence[int]) -> dict[int, list[Row]]:
    """By picture, which is the first column."""
    rows: dict[int, list[Row]] = defaultdict(list)
    for row in connection.execute(statement, {"ids": json.dumps(list(ids))}).all():
        rows[row[0]].append(row)
    return rows


def _picture(store: Store, row: Row, own_files: list[Row], found: list[list[Row]]) -> Picture:
    id_, hash_, offline, width, height, presence, count, correction, thumbnail, described, *others = row
    if correction is not None:
        presence, count = "person" if correction else "clear", correction
    _, folders, names, root_ids, hashes = zip(*own_files, strict=True)
    paths = tuple(map(Place.absolute, map(Place, root_ids, folders, names)))
    return Picture(
        id=id_,
        path=paths[0],
        files=paths,
        width=width,
        height=height,
        description=from_json(loads(described)),
        presence=presence,
        count=count,
        corrected=correction is not None,
        offline=offline,
        relative_files=names,
        hash=hash_,
        file_hashes=hashes,
        thumbnail=store.thumbnail_path(hash_) if thumbnail else None,
        found=_found(others, *found, nobody=correction == 0),
    )


def _found(columns: Sequence[Any], *found: list[Row], nobody: bool) -> str:
    """What `findings_record` gave, put together from the JSON in the rows that it became."""
    counted, doubtful, things = found
    if nobody:
        counted, doubtful = [], counted + doubtful
    space, monochrome, share, regions, largest = columns
    rest = {
        "space": space.split(",") if space else [],
        "monochrome": monochrome,
        "skin": None if share is None else {"share": share, "regions": regions, "largest_region": largest},
    }
    lists = (
        [f'{{"id":{n},"box":{box},"score":{score},{body[1:]}' for _, box, score, n, body in counted],
        [f'{{"box":{box},"score":{score}}}' for _, box, score, *_ in doubtful],
        [f'{{"name":{name},"box":{box},"score":{score}}}' for _, box, score, name in things],
    )
    return '{{"people":[{}],"candidates":[{}],"objects":[{}],{}'.format(
        *map(",".join, lists), dumps(rest)[1:]
    )
