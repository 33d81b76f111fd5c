"""Catalogue values, which stay with a picture whatever happens to its files."""

from collections.abc import Iterator, Mapping

from sqlalchemy import Connection, func, insert, select

from db import pictures, schema
from db.description import Description, from_json, to_json
from db.folders import Place
from db.schema import catalogue_values, files


def arrivals(connection: Connection) -> int:
    """A number that changes whenever a file or a picture is added to the index."""
    return sum(connection.scalar(select(func.max(table.c.id))) or 0 for table in (files, schema.pictures))


def named_pictures(connection: Connection, place: Place) -> Iterator[tuple[str, int]]:
    """The relative path and the picture of each visible file in `place`."""
    query = select(files.c.path, files.c.picture_id).where(
        place.holds(files.c.path), files.c.state != "missing", files.c.picture_id.is_not(None)
    )
    yield from connection.execute(query)


def record_values(
    connection: Connection, source: str, values: Mapping[int, Description], *, replace: bool
) -> set[int]:
    """Store a catalogue's rows by picture; returns the pictures that changed, which it has refreshed.

    Without `replace`, a picture that has values from this catalogue keeps them.
    """
    query = select(catalogue_values.c.picture_id, catalogue_values.c.description).where(
        catalogue_values.c.source == source, catalogue_values.c.picture_id.in_(values)
    )
    stored = {each: from_json(description) for each, description in connection.execute(query)}
    news = {
        each: value
        for each, value in values.items()
        if each not in stored or (replace and stored[each] != value)
    }
    if news:
        rows = [
            {"picture_id": each, "source": source, "description": to_json(value)}
            for each, value in news.items()
        ]
        connection.execute(insert(catalogue_values).prefix_with("OR REPLACE"), rows)
        pictures.refresh(connection, news)
    return set(news)
