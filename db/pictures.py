"""Writes to pictures: creating them, and keeping what they show in step with their files."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    Row,
    bindparam,
    delete,
    func,
    insert,
    select,
    union,
    update,
)

from db.description import Description, differs, from_json, merge, tagged, taken_span, to_json
from db.inferred import completed
from db.schema import (
    PICTURE_USER_DATA,
    catalogue_values,
    counters,
    descriptions,
    files,
    keywords,
    pairs,
    pictures,
    ratings,
    unsettled,
)
from db.store import Store
from db.words import index_keywords, index_words, remove_words

T = TypeVar("T")

BATCH = 500
"""Rows in one statement or transaction: few enough that another writer hardly waits."""

CARED_FOR = union(*(select(table.c.picture_id) for table in PICTURE_USER_DATA))
"""The ids of the pictures that carry any of the user's own data."""

# Refreshing a picture at every batch of its copies would take time by the square of their number.
_CROWDED = 100


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def among(column: ColumnElement[int], ids: Iterable[int] | BindParameter[str]) -> ColumnElement[bool]:
    """`column IN ids`, with one parameter however many they are. A bound parameter takes them as JSON."""
    listed = ids if isinstance(ids, BindParameter) else json.dumps(list(ids))
    return column.in_(select(func.json_each(listed).table_valued("value").c.value))


def read_counter(connection: Connection, counter: str) -> int:
    return connection.scalar(select(counters.c.value).where(counters.c.name == counter)) or 0


def count_up(connection: Connection, counter: str) -> int:
    raising = update(counters).where(counters.c.name == counter).values(value=counters.c.value + 1)
    return int(connection.execute(raising.returning(counters.c.value)).scalar_one())


def touch(connection: Connection, ids: Iterable[int]) -> None:
    """Tell the caches that these pictures have changed."""
    revision = count_up(connection, "revision")
    connection.execute(update(pictures).where(among(pictures.c.id, ids)).values(revision=revision))


def change(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Set the same columns of several pictures, and touch them. Each row has its id under `picture`."""
    if rows:
        revision = count_up(connection, "revision")
        statement = update(pictures).where(pictures.c.id == bindparam("picture"))
        connection.execute(statement, [{**row, "revision": revision} for row in rows])


def find(connection: Connection, hashes: Iterable[bytes]) -> dict[bytes, int]:
    """The ids of the pictures that are known by these hashes, their own or their RAW files'."""
    wanted = list(hashes)
    own = select(pictures.c.hash, pictures.c.id).where(pictures.c.hash.in_(wanted))
    paired = select(pairs).where(pairs.c.raw_hash.in_(wanted))
    return dict([*connection.execute(own).all(), *connection.execute(paired).all()])


def find_or_add(connection: Connection, sizes: Mapping[bytes, tuple[int, int]]) -> dict[bytes, int]:
    """The pictures' ids by hash. New ones are numbered in the given order, and hidden until refreshed."""
    known = find(connection, sizes)
    new = [
        {"hash": each, "width": width, "height": height, "revision": 0, "file_count": 0, "offline": False}
        for each, (width, height) in sizes.items()
        if each not in known
    ]
    if new:
        connection.execute(insert(pictures), new)
    return known | find(connection, sizes.keys() - known.keys())


def hand_over_user_data(
    connection: Connection, giver: int, taker: int, *, keep: bool = False, turned: int = 0
) -> None:
    """Move corrections and the like to another picture, or with `keep` copy them. The taker's own stay.

    The taker is the giver `turned` clockwise by so many degrees.
    """
    for table in PICTURE_USER_DATA:
        given = table.c.picture_id == giver
        rows = connection.execute(select(table).where(given).order_by(*table.primary_key))
        for row in rows.mappings().all():
            values = {name: _after_turn(name, value, turned) for name, value in row.items() if name != "id"}
            connection.execute(insert(table).prefix_with("OR IGNORE"), values | {"picture_id": taker})
        if not keep:
            connection.execute(delete(table).where(given))


def _after_turn(column: str, value: Any, degrees: int) -> Any:
    """Turns and boxes count from what the file says."""
    if column == "degrees":
        return (value - degrees) % 360
    if column == "edits" and degrees:
        edits = json.loads(value)
        return json.dumps(edits | {"turned": (edits["turned"] - degrees) % 360})
    if column == "person" and value and degrees:
        x, y, width, height = json.loads(value)
        return _after_turn(column, json.dumps([1 - y - height, x, height, width]), (degrees - 90) % 360)
    return value


def refresh(connection: Connection, ids: Collection[int]) -> None:
    """Work out these pictures' descriptions, words and visibility again from their files and tags."""
    for batch in batches(sorted(ids)):
        crowded = select(pictures.c.id).where(pictures.c.id.in_(batch), pictures.c.file_count > _CROWDED)
        if put_off := set(connection.scalars(crowded)):
            connection.execute(
                insert(unsettled).prefix_with("OR IGNORE").from_select(["picture_id"], crowded)
            )
        if now := [each for each in batch if each not in put_off]:
            _refresh(connection, now)


def settle(store: Store) -> None:
    """Refresh the pictures that were put off. Call it after a run of writes."""
    with store.read() as connection:
        ids = connection.scalars(select(unsettled.c.picture_id)).all()
    for each in ids:
        with store.write() as connection:
            _refresh(connection, [each])
            connection.execute(delete(unsettled).where(unsettled.c.picture_id == each))


def retag(connection: Connection, ids: Collection[int], words: bool, lost: Collection[int]) -> None:
    """`refresh` where only tags have changed. They go on top of what a picture shows already.

    Those that have `lost` a keyword start again from the keywords of their files and catalogues.
    """
    for batch in batches(sorted(ids)):
        tag = _tagger(connection, batch)
        query = select(descriptions).where(among(descriptions.c.picture_id, batch))
        rows = connection.execute(query.where(descriptions.c.copies.is_(None))).all()
        shown = {each: from_json(description) for each, description, _ in rows}
        if anew := [each for each in shown if each in lost]:
            own_files, catalogued = _visible_files(connection, anew), _catalogue_rows(connection, anew)
            for each in anew:
                stored = (from_json(row.description) for row in own_files.get(each, ()))
                own = merge([*catalogued[each], *stored])
                shown[each] = replace(shown[each], keywords=own.keywords, keyword_paths=own.keyword_paths)
        new = {each: tag(each, description) for each, description in shown.items()}
        if new:
            connection.exec_driver_sql(
                "UPDATE descriptions SET description = ? WHERE picture_id = ?",
                [(json.dumps(to_json(description)), each) for each, description in new.items()],
            )
            index_keywords(connection, new if words else {})
        refresh(connection, {*batch} - new.keys())
    stars = select(ratings.c.rating).where(ratings.c.picture_id == pictures.c.id)
    rated = update(pictures).where(among(pictures.c.id, ids), stars.exists())
    connection.execute(rated.values(rating=stars.scalar_subquery()))


def _tagger(connection: Connection, ids: Sequence[int]) -> Callable[[int, Description], Description]:
    """Gives a description of one of these pictures the user's keywords and rating."""
    stars: dict[int, int] = dict(connection.execute(select(ratings).where(among(ratings.c[0], ids))).all())
    tags: defaultdict[int, dict[str, bool]] = defaultdict(dict)
    for each, keyword, added in connection.execute(select(keywords).where(among(keywords.c[0], ids))).all():
        tags[each][keyword] = added
    return lambda each, description: tagged(description, tags[each], stars.get(each))


def _refresh(connection: Connection, ids: Sequence[int]) -> None:
    own_files = _visible_files(connection, ids)
    catalogued = _catalogue_rows(connection, ids)
    tag = _tagger(connection, ids)

    hinted = select(descriptions.c.picture_id, func.json_extract(descriptions.c.description, "$.turn"))
    hints = dict(connection.execute(hinted.where(descriptions.c.picture_id.in_(ids))).all())

    columns, described, entries = [], [], []
    for each in ids:
        rows = own_files.get(each, [])
        own = [from_json(row.description) for row in rows]
        everything = merge([*catalogued[each], *own])
        paths = [row.path for row in rows]
        merged = completed(tag(each, everything), paths)
        copies: dict[str, tuple[list[int], Description]] = {}
        for row, description in zip(rows[1:], own[1:], strict=True):
            led = completed(
                tag(each, merge([*catalogued[each], description, everything])), [row.path, *paths]
            )
            if differs(led, merged):
                copies.setdefault(repr(led), ([], led))[0].append(row.id)
        others = [[file_ids, to_json(led)] for file_ids, led in copies.values()]
        columns.append({"picture": each, **_columns(rows, merged)})
        if rows and hints.get(each, merged.turn) != merged.turn:  # It is analysed anew, the other way up.
            connection.execute(update(pictures).where(pictures.c.id == each).values(versions_id=0))
        described.append({"picture_id": each, "description": to_json(merged), "copies": others or None})
        if rows:
            entries.append((each, [merged, *(led for _, led in copies.values())], paths))

    change(connection, columns)
    connection.execute(insert(descriptions).prefix_with("OR REPLACE"), described)
    remove_words(connection, [each for each in ids if each not in own_files])
    index_words(connection, entries)


def _visible_files(connection: Connection, ids: Sequence[int]) -> dict[int, list[Row[Any]]]:
    """Each picture's files, a JPEG before its RAW file, links last, and otherwise as they were first seen."""
    query = (
        select(
            files.c.picture_id, files.c.id, files.c.path, files.c.state, files.c.error, files.c.description
        )
        .join(pictures, pictures.c.id == files.c.picture_id)
        .where(files.c.picture_id.in_(ids), files.c.state != "missing")
        .order_by(files.c.picture_id, files.c.hash != pictures.c.hash, files.c.link, files.c.id)
    )
    found = defaultdict(list)
    for row in connection.execute(query).all():
        found[row.picture_id].append(row)
    return dict(found)


def _catalogue_rows(connection: Connection, ids: Sequence[int]) -> defaultdict[int, list[Description]]:
    query = (
        select(catalogue_values.c.picture_id, catalogue_values.c.description)
        .where(catalogue_values.c.picture_id.in_(ids))
        .order_by(catalogue_values.c.id.desc())
    )
    found = defaultdict(list)
    for picture_id, stored in connection.execute(query):
        found[picture_id].append(from_json(stored))
    return found


def _columns(own_files: Sequence[Row[Any]], description: Description) -> dict[str, Any]:
    in_reach = [row for row in own_files if row.state == "present"]
    readable = [row for row in in_reach if row.error is None]
    taken_from, taken_to = taken_span(description.taken) if description.taken else (None, None)
    latitude, longitude = description.gps or (None, None)
    return {
        "file_count": len(own_files),
        "file_id": (readable or in_reach or own_files)[0].id if own_files else None,
        "offline": bool(own_files) and not in_reach,
        "taken_from": taken_from,
        "taken_to": taken_to,
        "latitude": latitude,
        "longitude": longitude,
        "rating": description.rating,
    }
