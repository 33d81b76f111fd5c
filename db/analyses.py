"""Analyses as rows: the findings, and the versions of the steps that made them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, func, insert, select

from db import schema
from db.outcomes import Analysis
from db.pictures import among, change
from db.schema import appearances, embeddings, findings, pictures, turns

Versions = Mapping[str, str]
"""By step."""

_VISIBLE = pictures.c.file_id.is_not(None)  # Worded as in the index of versions, so that SQLite uses it.
_DRAWN = func.json_extract(schema.versions.c.steps, "$.thumbnail").is_not(None)
HAS_THUMBNAIL = pictures.c.versions_id.in_(select(schema.versions.c.id).where(_DRAWN))


def version_sets(connection: Connection) -> dict[int, Versions]:
    """What each `pictures.versions_id` stands for."""
    return dict(connection.execute(select(schema.versions)).all())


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


def record_analyses(connection: Connection, analyses: Sequence[Analysis]) -> None:
    set_versions(connection, {each.picture_id: each.versions for each in analyses})
    hashed = (each for each in analyses if each.fingerprint is not None)
    change(connection, [{"picture": each.picture_id, "fingerprint": each.fingerprint} for each in hashed])
    for table, name in ((findings, "record"), (embeddings, "embedding"), (appearances, "appearances")):
        rows = [(each.picture_id, value) for each in analyses if (value := getattr(each, name)) is not None]
        if rows:
            connection.exec_driver_sql(f"INSERT OR REPLACE INTO {table.name} VALUES (?, ?)", rows)
