"""Catalogue values, which stay with a picture whatever happens to its files."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from db import pictures, schema
from db.description import Description, from_json, to_json
from db.folders import Place
from db.schema import catalogue_values, files


class Values(NamedTuple):
    """What one catalogue says about one picture."""

    cells: frozenset[str]
    """How its rows name the file. Empty in an index of version 0.1.0."""
    description: Description


def arrivals(connection: Connection) -> int:
    """A number that changes whenever a file or a picture is added to the index, or forgotten."""
    highest = (connection.scalar(select(func.max(table.c.id))) or 0 for table in (files, schema.pictures))
    return sum(highest) + pictures.read_counter(connection, "purges")


def named_pictures(connection: Connection, place: Place) -> Iterator[tuple[str, int]]:
    """The relative path and the picture of each visible file in `place`."""
    query = select(files.c.path, files.c.picture_id).where(
        place.holds(files.c.path), files.c.state != "missing", files.c.picture_id.is_not(None)
    )
    yield from connection.execute(query)


def sources(connection: Connection) -> list[str]:
    return list(connection.scalars(select(catalogue_values.c.source).distinct()))


def move_values(connection: Connection, former: str, source: str) -> None:
    connection.execute(
        update(catalogue_values).where(catalogue_values.c.source == former).values(source=source)
    )


def stored_values(connection: Connection, source: str) -> dict[int, Values]:
    rows = connection.execute(select(catalogue_values).where(catalogue_values.c.source == source))
    return {
        row.picture_id: Values(
            frozenset(row.cell.split("\n") if row.cell else ()), from_json(row.description)
        )
        for row in rows
    }


def record_values(connection: Connection, source: str, values: Mapping[int, Values]) -> None:
    """They outrank those of every other catalogue."""
    rows = [
        {"picture_id": each, "source": source, "cell": _joined(cells), "description": to_json(description)}
        for each, (cells, description) in values.items()
    ]
    connection.execute(insert(catalogue_values).prefix_with("OR REPLACE"), rows)
    pictures.refresh(connection, values)


def rename_values(
    connection: Connection, picture_id: int, former: str, source: str, cells: frozenset[str]
) -> None:
    """Say anew where a picture's values come from. They keep their rank."""
    chosen = (catalogue_values.c.picture_id == picture_id) & (catalogue_values.c.source == former)
    renaming = update(catalogue_values).prefix_with("OR REPLACE").where(chosen)
    connection.execute(renaming.values(source=source, cell=_joined(cells)))


def remove_values(connection: Connection, source: str, ids: Collection[int]) -> None:
    chosen = (catalogue_values.c.source == source) & catalogue_values.c.picture_id.in_(ids)
    connection.execute(delete(catalogue_values).where(chosen))
    pictures.refresh(connection, ids)


def _joined(cells: frozenset[str]) -> str:
    return "\n".join(sorted(cells))
