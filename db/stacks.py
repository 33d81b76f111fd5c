"""Which pictures a scan has yet to compare with their neighbours, and the stacks that it finds."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection, func, insert, select

from db.analyses import HAS_THUMBNAIL
from db.pictures import among, change, read_counter
from db.schema import counters, embeddings, files, pictures

_COUNTER = "stacked"
"""The revision up to which the stacks are right."""
_SECOND = func.iif(
    pictures.c.taken_from == pictures.c.taken_to, func.strftime("%s", pictures.c.taken_from), None
)


class Frame(NamedTuple):
    id: int
    hash: bytes
    path: str
    second: int | None
    """When it was taken, if that is known so exactly."""


def changed_pictures(connection: Connection) -> set[int]:
    done = read_counter(connection, _COUNTER)
    return set(connection.scalars(select(pictures.c.id).where(pictures.c.revision > done)))


def neighbourhoods(connection: Connection, ids: Collection[int]) -> Iterator[list[Frame]]:
    """The pictures of each folder and each day that holds one of these, in the order of taking."""
    frames = select(pictures.c.id, pictures.c.hash, files.c.path, _SECOND + 0).where(HAS_THUMBNAIL)
    frames = frames.join_from(pictures, files, files.c.id == pictures.c.file_id)
    for key in (files.c.folder_id, _SECOND.op("/")(86_400)):
        keys = frames.with_only_columns(key).where(among(pictures.c.id, ids)).correlate(None)
        query = (
            frames.add_columns(key).where(key.in_(keys)).order_by(key, pictures.c.taken_from, files.c.path)
        )
        for _, rows in groupby(connection.execute(query), lambda row: row[-1]):
            yield [Frame._make(row[:-1]) for row in rows]


def embeddings_of(connection: Connection, ids: Iterable[int]) -> dict[int, bytes]:
    return dict(connection.execute(select(embeddings).where(among(embeddings.c.picture_id, ids))).all())


def read_stacks(connection: Connection) -> dict[int, int]:
    """By picture."""
    return dict(connection.execute(select(*pictures.c["id", "stack"]).where(pictures.c.stack > 0)).all())


def write_stacks(connection: Connection, stacks: dict[int, int | None]) -> None:
    change(connection, [{"picture": each, "stack": stack} for each, stack in stacks.items()])
    now = read_counter(connection, "revision")
    connection.execute(insert(counters).prefix_with("OR REPLACE").values(name=_COUNTER, value=now))
