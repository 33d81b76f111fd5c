"""The pictures that wait for analysis, and the files to read them from."""

from array import array
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, and_, exists, func, or_, select

from db.folders import Place
from db.outcomes import Waiting
from db.pictures import among
from db.schema import descriptions, files, findings, pictures, roots, turns

Due = Mapping[Place, Collection[int]]
"""For each place, the rows of `versions` whose pictures wait there."""


def waiting_ids(
    connection: Connection, due: Due, chosen: Sequence[int] | None = None, after: int = 0
) -> Sequence[int]:
    """The newest first and the undated last. Only the `chosen` count, and those with an id `after` this."""
    waits = (exists().where(_is_due(place, versions)) for place, versions in due.items())
    query = select(pictures.c.id).where(
        pictures.c.file_id.is_not(None),  # Worded as in the index of versions, so that SQLite uses it.
        pictures.c.versions_id.in_({each for versions in due.values() for each in versions}),
        pictures.c.id > after,
        or_(*waits),
    )
    if chosen is not None:
        query = query.where(among(pictures.c.id, chosen))
    return array("q", connection.scalars(query.order_by(pictures.c.taken_from.desc(), pictures.c.id)))


def waiting(connection: Connection, due: Due, ids: Sequence[int]) -> dict[int, Waiting]:
    """Those of these pictures that still wait, in the same order."""
    query = (
        select(
            *roots.c["id", "path"],
            files.c.path,
            *pictures.c["id", "hash", "versions_id"],
            *files.c["stamp", "hash"],
            findings.c.record,
            turns.c.degrees,
            func.json_extract(descriptions.c.description, "$.turn"),
        )
        .select_from(
            pictures.outerjoin(findings).outerjoin(turns).outerjoin(descriptions).join(files).join(roots)
        )
        .where(among(pictures.c.id, ids), or_(*(_is_due(*each) for each in due.items())))
        .order_by(files.c.hash == pictures.c.hash, files.c.id.desc())  # The best file comes last, and stays.
    )
    found = {
        row[3]: Waiting(Place(*row[:3]).absolute(), row[0], *row[2:]) for row in connection.execute(query)
    }
    return {each: found[each] for each in ids if each in found}


def _is_due(place: Place, versions: Collection[int]) -> ColumnElement[bool]:
    """Of a picture, and one of its files that can be read."""
    return and_(
        files.c.picture_id == pictures.c.id,
        pictures.c.versions_id.in_(versions),
        place.happens_to_hold(files.c.path),
        files.c.state == "present",
        files.c.error.is_(None),
    )
