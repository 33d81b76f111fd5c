"""Analyses as rows: which pictures wait for one, and storing it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, and_, delete, exists, func, insert, select

from db.folders import Place
from db.outcomes import Analysis
from db.pictures import BATCH, batches, change
from db.schema import candidates, embeddings, files, objects, people, pictures
from db.store import Store

STEPS = ("colour", "people", "embedding", "thumbnail")
Versions = Mapping[str, str | None]

_VERSION_COLUMNS = [pictures.c[f"{step}_version"] for step in STEPS]
_VISIBLE = pictures.c.file_id.is_not(None)  # Worded as in the index of versions, so that SQLite uses it.


class Waiting(NamedTuple):
    """A picture that waits for analysis, and the file to read it from."""

    picture_id: int
    picture_hash: bytes
    path: str
    stamp: str
    file_hash: bytes


def count_versions(connection: Connection) -> list[tuple[Versions, int]]:
    """How many visible pictures carry each combination of the steps' versions."""
    query = select(func.count(), *_VERSION_COLUMNS).where(_VISIBLE).group_by(*_VERSION_COLUMNS)
    return [
        (dict(zip(STEPS, versions, strict=True)), count) for count, *versions in connection.execute(query)
    ]


def count_waiting(
    connection: Connection, place: Place, versions: Versions, among: Sequence[int] | None = None
) -> int:
    query = (
        select(func.count()).select_from(pictures).where(_carrying(versions), exists().where(_usable(place)))
    )
    queries = [query] if among is None else (query.where(pictures.c.id.in_(ids)) for ids in batches(among))
    return sum(connection.execute(each).scalar_one() for each in queries)


def waiting(
    store: Store, place: Place, versions: Versions, among: Sequence[int] | None = None, *, after: int = 0
) -> Iterator[Waiting]:
    """The pictures in `place` that carry these versions, fetched a page at a time.

    They are those `among` the given ids, or else all with an id `after` the given one.
    """
    details = select(pictures.c.id, pictures.c.hash, files.c.path, files.c.stamp, files.c.hash)
    details = details.where(_carrying(versions), _usable(place))
    details = details.order_by(pictures.c.id, files.c.hash != pictures.c.hash, files.c.id)
    for ids in _pages(store, versions, after) if among is None else batches(among):
        with store.read() as connection:
            rows = connection.execute(details.where(pictures.c.id.in_(ids))).all()
        best: dict[int, Waiting] = {}
        for row in rows:
            best.setdefault(row.id, Waiting(*row))
        yield from best.values()


def record_analyses(connection: Connection, analyses: Sequence[Analysis]) -> None:
    by_steps: dict[frozenset[str], list[Analysis]] = {}
    for analysis in analyses:
        by_steps.setdefault(frozenset(analysis.versions), []).append(analysis)
    for steps, alike in by_steps.items():
        for batch in batches(alike):
            change(connection, [_picture_row(each) for each in batch])
            if "people" in steps:
                _replace(connection, people, batch, [_person_row(row) for row in _numbered(batch, "people")])
                _replace(connection, candidates, batch, _numbered(batch, "candidates"))
                _replace(connection, objects, batch, _numbered(batch, "objects"))
            if "embedding" in steps:
                vectors = [{"picture_id": each.picture_id, "vector": each.embedding} for each in batch]
                _replace(connection, embeddings, batch, vectors)


def _pages(store: Store, versions: Versions, last: int) -> Iterator[Sequence[int]]:
    page = select(pictures.c.id).where(_carrying(versions)).order_by(pictures.c.id).limit(BATCH)
    while True:
        with store.read() as connection:
            ids = connection.scalars(page.where(pictures.c.id > last)).all()
        if not ids:
            return
        last = ids[-1]
        yield ids


def _carrying(versions: Versions) -> ColumnElement[bool]:
    same = (column == versions[step] for step, column in zip(STEPS, _VERSION_COLUMNS, strict=True))
    return and_(_VISIBLE, *same)


def _usable(place: Place) -> ColumnElement[bool]:
    """The picture's files in `place` that can be read."""
    here = place.happens_to_hold(files.c.path)
    return and_(
        files.c.picture_id == pictures.c.id, here, files.c.state == "present", files.c.error.is_(None)
    )


def _picture_row(analysis: Analysis) -> dict[str, Any]:
    record = analysis.record
    row: dict[str, Any] = {f"{step}_version": version for step, version in analysis.versions.items()}
    row["picture"] = analysis.picture_id
    if "people" in analysis.versions:
        row |= {name: record[name] for name in ("width", "height", "presence", "count")}
        row["space"] = ",".join(record["space"])
    if "colour" in analysis.versions:
        skin = record["skin"] or {}
        row |= {f"skin_{name}": skin.get(name) for name in ("share", "regions", "largest_region")}
        row |= {"monochrome": record["monochrome"], "fingerprint": analysis.fingerprint}
    return row


def _numbered(analyses: Sequence[Analysis], name: str) -> list[dict[str, Any]]:
    return [
        {"picture_id": analysis.picture_id, "number": number, **found}
        for analysis in analyses
        for number, found in enumerate(analysis.record[name], 1)
    ]


def _person_row(person: Mapping[str, Any]) -> dict[str, Any]:
    columns = {name: person[name] for name in ("picture_id", "number", "box", "score")}
    return {
        **columns,
        "body": {name: value for name, value in person.items() if name not in {*columns, "id"}},
    }


def _replace(
    connection: Connection, table: Table, analyses: Sequence[Analysis], rows: Sequence[Mapping[str, Any]]
) -> None:
    connection.execute(delete(table).where(table.c.picture_id.in_([each.picture_id for each in analyses])))
    if rows:
        connection.execute(insert(table), rows)
