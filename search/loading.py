"""Reads pictures and their findings from the index, always as the user has edited them.

The functions that take ids keep their order, and pass over those that are unknown or have no file left.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Select, Text, bindparam, func, select, true, type_coerce

from db import schema
from db.description import from_json
from db.folders import Place
from db.pictures import among, batches
from db.schema import corrections, descriptions, edits, files, findings, pictures, roots, turns
from db.store import Store
from detector import record
from detector.edits import SAME_PERSON, Edits, edited, in_shares
from detector.findings import Box, Findings, Presence
from detector.scaling import turned_to
from search.arrays import Ids, Vector
from search.picture import File, Picture
from search.storing import unpacked

Row = Sequence[Any]
"""Read by position: SQLAlchemy's look-up by name is slow."""
Prefer = Callable[[File], Any]
"""How well a copy fits the query. The best stand for their picture."""


class _Heading(msgspec.Struct):
    width: int
    height: int
    turned: int = 0
    presence: Presence | None = None
    count: int | None = None


def _unparsed(column: ColumnElement[Any]) -> ColumnElement[str]:
    return type_coerce(column, Text)


CORRECTED = pictures.c.id.in_(
    select(corrections.c.picture_id).union(
        select(edits.c.picture_id).where(func.json_array_length(edits.c.edits, "$.marks") > 0)
    )
)
"""The condition that the user has changed a picture's count or people."""

# The statements are built once, since building one takes longer than running it for a page of pictures.
_LISTED = among(pictures.c.id, bindparam("ids"))
_EDITABLE = pictures.outerjoin(findings).outerjoin(corrections).outerjoin(edits).outerjoin(turns)
_FINDINGS = (
    findings.c.record,
    *pictures.c["width", "height"],
    turns.c.degrees,
    edits.c.edits,
    corrections.c[1],
)
_PICTURES = (
    select(
        *pictures.c["id", "hash", "offline", "stack"],
        schema.checked.c.picture_id,
        *map(_unparsed, (schema.versions.c.steps, *descriptions.c["description", "copies"])),
        *_FINDINGS,
    )
    .select_from(_EDITABLE.join(descriptions).outerjoin(schema.checked))
    .join(schema.versions, schema.versions.c.id == pictures.c.versions_id)
    .where(_LISTED)
)
_FILES = (
    select(
        pictures.c.id,
        files.c.root_id,
        roots.c.path,
        *files.c["path", "id", "format", "hash", "error", "stamp"],
    )
    .select_from(files.join(roots).join(pictures))
    .where(_LISTED, files.c.state != "missing")
    .order_by(files.c.id != pictures.c.file_id, roots.c.path, files.c.path)
)
_HEADING = func.json_each(descriptions.c.description, "$.custom").table_valued("key")
_HEADINGS = select(_HEADING.c.key).select_from(pictures.join(descriptions).join(_HEADING, true()))
_versions = cache(json.loads)  # A collection has few sets of them.


def records(connection: Connection, where: ColumnElement[bool]) -> Iterator[tuple[int, str | bytes]]:
    """The id and JSON record of each visible picture that meets the condition, in no order."""
    query = select(pictures.c.id, *_FINDINGS).select_from(_EDITABLE).where(where, pictures.c.file_count > 0)
    for picture_id, *stored in connection.execute(query):
        yield picture_id, _record(*stored)


def appearances(connection: Connection, where: ColumnElement[bool]) -> Iterator[tuple[int, Vector]]:
    """The same pictures, if they have any, with a row for each of their people."""
    has_edits = edits.c.edits.is_not(None) | corrections.c[1].is_not(None)
    query = select(pictures.c.id, schema.appearances.c.vectors, has_edits)
    query = query.select_from(pictures.join(schema.appearances).outerjoin(edits).outerjoin(corrections))
    for picture_id, vectors, is_edited in connection.execute(query.where(where, pictures.c.file_count > 0)):
        rows = unpacked(vectors)
        if is_edited:
            found, own, count = unedited(connection, picture_id)
            rows = edited(replace(found, appearances=rows), own, count).appearances  # type: ignore[assignment]
        yield picture_id, rows


def unedited(connection: Connection, picture_id: int) -> tuple[Findings, Edits | None, int | None]:
    """What `edited` takes."""
    query = select(*_FINDINGS).select_from(_EDITABLE).where(pictures.c.id == picture_id)
    return _parsed(*connection.execute(query).one())


def answers(connection: Connection, name: str) -> list[tuple[int, int, bool]]:
    """A taught category's examples: the picture, the person's number or else 0, and whether it is one."""
    found = []
    query = select(*schema.answers.c["picture_id", "person", "yes"]).where(schema.answers.c.name == name)
    for picture_id, person, yes in connection.execute(query).all():
        number = 0
        if person:
            now, box = edited(*unedited(connection, picture_id)), Box(*json.loads(person))
            overlaps = ((in_shares(each.box, now).overlap(box), each.id) for each in now.people)
            overlap, number = max(overlaps, default=(0, 0))
            if overlap < SAME_PERSON:
                continue
        found.append((picture_id, number, yes))
    return found


def load_pictures(store: Store, ids: Sequence[int], prefer: Prefer | None = None) -> list[Picture]:
    with store.read() as connection:
        rows, own_files = _grouped(connection, _PICTURES, ids), _grouped(connection, _FILES, ids)
    return [_picture(store, rows[n][0], own_files[n], prefer) for n in ids if n in own_files]


def each_path(store: Store, ids: Ids, prefer: Prefer | None = None) -> Iterator[str]:
    for batch in batches(ids.tolist()):
        with store.read() as connection:
            own_files = _grouped(connection, _FILES, batch)
        several = [each for each, rows in own_files.items() if prefer and len(rows) > 1]
        chosen = {each.id: each.path for each in (load_pictures(store, several, prefer) if several else ())}
        yield from (chosen.get(n) or Place(*own_files[n][0][1:4]).absolute() for n in batch if n in own_files)


def catalogue_headings(store: Store, ids: Ids) -> list[str]:
    """Of the catalogues' further columns in which these pictures have a value."""
    with store.read() as connection:
        return list(
            connection.scalars(_HEADINGS.where(_LISTED).distinct(), {"ids": json.dumps(ids.tolist())})
        )


def _parsed(
    stored: str | None, width: int, height: int, degrees: int | None, own: str | None, count: int | None
) -> tuple[Findings, Edits | None, int | None]:
    found = record.from_json(stored) if stored else Findings(width, height)
    upright = found if degrees is None else turned_to(found, degrees)
    return upright, msgspec.json.decode(own, type=Edits) if own else None, count


def _record(stored: str | None, width: int, height: int, *changes: Any) -> str | bytes:
    """Few pictures have edits, and taking bodies apart would be most of a page's time."""
    if changes == (None, None, None):
        return stored or msgspec.json.encode(_Heading(width, height))
    return record.to_json(edited(*_parsed(stored, width, height, *changes)), count=changes[-1])


def _grouped(connection: Connection, statement: Select[Any], ids: Sequence[int]) -> dict[int, list[Row]]:
    """By picture, which is the first column."""
    rows: dict[int, list[Row]] = defaultdict(list)
    for row in connection.execute(statement, {"ids": json.dumps(list(ids))}).all():
        rows[row[0]].append(row)
    return rows


def _picture(store: Store, row: Row, own_files: list[Row], prefer: Prefer | None) -> Picture:
    id_, hash_, offline, stack, checked, steps, described, copies, *stored = row
    merged, versions = from_json(json.loads(described)), _versions(steps)
    led = {file: from_json(each) for ids, each in json.loads(copies or "[]") for file in ids}
    own = [
        File(Place(root_id, root, name).absolute(), name, (kind or "").lower(), led.get(n, merged), *rest)
        for _, root_id, root, name, n, kind, *rest in own_files
    ]
    fitting = len(own)
    if prefer and fitting > 1:
        own.sort(key=prefer, reverse=True)
        fitting = list(map(prefer, own)).count(prefer(own[0]))
    found = _record(*stored)
    heading = msgspec.json.decode(found, type=_Heading)
    return Picture(
        id=id_,
        path=own[0].path,
        files=tuple(each.path for each in own),
        width=heading.width,
        height=heading.height,
        description=own[0].description,
        presence=heading.presence,
        count=heading.count,
        turned=heading.turned,
        corrected=stored[-1] is not None or bool(stored[-2] and json.loads(stored[-2])["marks"]),
        checked=checked is not None,
        offline=offline,
        stack=stack,
        unreadable=own[0].error,
        relative_files=tuple(each.relative for each in own),
        hash=hash_,
        sources=tuple(own[:fitting]),
        thumbnail=store.thumbnail_path(hash_) if "thumbnail" in versions else None,
        versions=versions,
        found=found,
        edits=stored[-2],
    )
