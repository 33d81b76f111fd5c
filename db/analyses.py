"""Analyses as rows: which pictures wait for one, and storing it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, exists, func, insert, select

from db import schema
from db.folders import Place
from db.outcomes import Analysis
from db.pictures import BATCH, among, batches, change
from db.schema import appearances, embeddings, files, findings, pictures, turns
from db.store import Store

Versions = Mapping[str, str]
"""By step."""

_VISIBLE = pictures.c.file_id.is_not(None)  # Worded as in the index of versions, so that SQLite uses it.


class Waiting(NamedTuple):
    """A picture that waits for analysis, and the file to read it from."""

    picture_id: int
    picture_hash: bytes
    path: str
    stamp: str
    file_hash: bytes
    record: str | None
    """What earlier steps found."""
    turned: int | None
    """By the user."""


def version_sets(connection: Connection) -> dict[int, Versions]:
    """What each `pictures.versions_id` stands for."""
    return dict(connection.execute(select(schema.versions)).all())


def having_version(step: str, *versions: str) -> ColumnElement[bool]:
    """The condition that a picture has one of these versions of a step or, if none is given, any."""
    version = func.json_extract(schema.versions.c.steps, f"$.{step}")
    fitting = select(schema.versions.c.id).where(version.in_(versions) if versions else version.is_not(None))
    return pictures.c.versions_id.in_(fitting)


def having_versions(connection: Connection, test: Callable[[Versions], object]) -> ColumnElement[bool]:
    """The condition that a picture's versions pass a test."""
    return pictures.c.versions_id.in_(
        [each for each, steps in version_sets(connection).items() if test(steps)]
    )


def count_versions(connection: Connection) -> list[tuple[Versions, int]]:
    """How many visible pictures carry each combination of the steps' versions."""
    sets = version_sets(connection)
    query = select(pictures.c.versions_id, func.count()).where(_VISIBLE).group_by(pictures.c.versions_id)
    return [(sets[each], count) for each, count in connection.execute(query)]


def set_versions(connection: Connection, changes: Mapping[int, Mapping[str, str | None]]) -> None:
    """By picture, the steps that have a new version. None makes the next scan run a step again."""
    sets = version_sets(connection)
    ids = {frozenset(steps.items()): each for each, steps in sets.items()}
    rows = []
    held = select(pictures.c.id, pictures.c.versions_id).where(among(pictures.c.id, changes))
    for picture_id, old in connection.execute(held).all():
        steps = {step: new for step, new in sorted({**sets[old], **changes[picture_id]}.items()) if new}
        if (key := frozenset(steps.items())) not in ids:
            ids[key] = connection.execute(insert(schema.versions).values(steps=steps)).lastrowid
        rows.append({"picture": picture_id, "versions_id": ids[key]})
    change(connection, rows)


def redo_analysis(connection: Connection, ids: Iterable[int]) -> None:
    """Have the next scan analyse those of these pictures again that are not as the user turned them."""
    found = func.coalesce(func.json_extract(findings.c.record, "$.turned"), 0)
    query = select(pictures.c.id, schema.versions.c.steps).select_from(
        pictures.join(findings)
        .join(turns)
        .join(schema.versions, schema.versions.c.id == pictures.c.versions_id)
    )
    rows = connection.execute(query.where(among(pictures.c.id, ids), found != turns.c.degrees)).all()
    set_versions(connection, {each: dict.fromkeys(steps) for each, steps in rows})


def count_waiting(
    connection: Connection, place: Place, versions: Versions, chosen: Sequence[int] | None = None
) -> int:
    query = (
        select(func.count()).select_from(pictures).where(_carrying(versions), exists().where(_usable(place)))
    )
    queries = [query] if chosen is None else (query.where(pictures.c.id.in_(ids)) for ids in batches(chosen))
    return sum(connection.execute(each).scalar_one() for each in queries)


def waiting(
    store: Store, place: Place, versions: Versions, chosen: Sequence[int] | None = None, *, after: int = 0
) -> Iterator[Waiting]:
    """The pictures in `place` that carry these versions, fetched a page at a time.

    They are the `chosen` ones, or else all with an id `after` the given one.
    """
    details = select(
        *pictures.c["id", "hash"], *files.c["path", "stamp", "hash"], findings.c.record, turns.c.degrees
    ).select_from(pictures.outerjoin(findings).outerjoin(turns), files)
    details = details.where(_carrying(versions), _usable(place))
    details = details.order_by(pictures.c.id, files.c.hash != pictures.c.hash, files.c.id)
    for ids in _pages(store, versions, after) if chosen is None else batches(chosen):
        with store.read() as connection:
            rows = connection.execute(details.where(pictures.c.id.in_(ids))).all()
        best: dict[int, Waiting] = {}
        for row in rows:
            best.setdefault(row.id, Waiting._make(row))
        yield from best.values()


def record_analyses(connection: Connection, analyses: Sequence[Analysis]) -> None:
    set_versions(connection, {each.picture_id: each.versions for each in analyses})
    hashed = (each for each in analyses if each.fingerprint is not None)
    change(connection, [{"picture": each.picture_id, "fingerprint": each.fingerprint} for each in hashed])
    for table, name in ((findings, "record"), (embeddings, "embedding"), (appearances, "appearances")):
        rows = [(each.picture_id, value) for each in analyses if (value := getattr(each, name)) is not None]
        if rows:
            connection.exec_driver_sql(f"INSERT OR REPLACE INTO {table.name} VALUES (?, ?)", rows)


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
    same = select(schema.versions.c.id).where(schema.versions.c.steps == dict(sorted(versions.items())))
    return and_(_VISIBLE, pictures.c.versions_id == same.scalar_subquery())


def _usable(place: Place) -> ColumnElement[bool]:
    """The picture's files in `place` that can be read."""
    here = place.happens_to_hold(files.c.path)
    return and_(
        files.c.picture_id == pictures.c.id, here, files.c.state == "present", files.c.error.is_(None)
    )
