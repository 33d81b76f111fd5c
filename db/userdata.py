"""The user's own data: corrections, named sets and saved searches. No scan deletes it."""

import json
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeVar

from sqlalchemy import Connection, Select, Table, delete, func, literal, select
from sqlalchemy.dialects.sqlite import insert

from db.pictures import touch
from db.schema import corrections, pictures, saved_searches, set_members

MAX_COUNT = 100_000
MAX_NAME_LENGTH = 100

_Value = TypeVar("_Value")


class InvalidUserData(ValueError):
    """A name, count or picture cannot be stored. The message is written for the user."""


def correct(connection: Connection, counts: Mapping[int, int | None]) -> dict[int, int | None]:
    """Set how many people pictures show: 0 is `clear`, and None takes a correction back.

    Returns the corrections as they were, so passing the result in again undoes the call.
    """
    if any(count is not None and not 0 <= count <= MAX_COUNT for count in counts.values()):
        raise InvalidUserData(f"A count of people lies between 0 and {MAX_COUNT:,}.")
    known = _known(counts)
    if unknown := counts.keys() - set(connection.scalars(known)):
        raise InvalidUserData(f"There is no picture {min(unknown)} in this index.")

    removed = connection.execute(
        delete(corrections)
        .where(corrections.c.picture_id.in_(known))
        .returning(corrections.c.picture_id, corrections.c["count"])
    )
    before = dict(removed.all())
    if rows := [
        {"picture_id": picture_id, "presence": "person" if count else "clear", "count": count}
        for picture_id, count in counts.items()
        if count is not None
    ]:
        connection.execute(insert(corrections), rows)
    touch(connection, list(counts))
    return {picture_id: before.get(picture_id) for picture_id in counts}


def list_sets(connection: Connection) -> dict[str, int]:
    """Each set's name and how many of its pictures a search would show."""
    shown = func.count().filter(pictures.c.file_count > 0)
    rows = connection.execute(select(set_members.c.name, shown).join(pictures).group_by(set_members.c.name))
    return _by_name((name, size) for name, size in rows)


def add_to_set(connection: Connection, name: str, ids: Iterable[int]) -> str:
    """Add pictures to a set, making it if need be. Returns the name as it is stored."""
    name = _stored_name(connection, set_members, name)
    members = _known(ids).add_columns(literal(name))
    connection.execute(
        insert(set_members).from_select(["picture_id", "name"], members).on_conflict_do_nothing()
    )
    return name


def remove_from_set(connection: Connection, name: str, ids: Iterable[int] | None = None) -> None:
    """Take pictures out of a set, or with no `ids` delete it. A set ends with its last picture."""
    members = delete(set_members).where(set_members.c.name == _stored_name(connection, set_members, name))
    connection.execute(members if ids is None else members.where(set_members.c.picture_id.in_(_known(ids))))


def list_searches(connection: Connection) -> dict[str, str]:
    """Each saved search's name and query."""
    return _by_name((name, query) for name, query in connection.execute(select(saved_searches)))


def save_search(connection: Connection, name: str, query: str) -> str:
    """Save a query, in place of any with that name. Returns the name as it is stored."""
    name = _stored_name(connection, saved_searches, name)
    connection.execute(insert(saved_searches).prefix_with("OR REPLACE").values(name=name, query=query))
    return name


def delete_search(connection: Connection, name: str) -> None:
    name = _stored_name(connection, saved_searches, name)
    connection.execute(delete(saved_searches).where(saved_searches.c.name == name))


def _known(ids: Iterable[int]) -> Select[int]:
    """Those of `ids` that are pictures. One JSON parameter carries any number of them."""
    given = func.json_each(json.dumps(list(ids))).table_valued("value")
    return select(pictures.c.id).where(pictures.c.id.in_(select(given.c.value)))


def tidy_name(typed: str) -> str:
    """The name of a set or search in one spelling and spacing."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InvalidUserData(f"A name needs between 1 and {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InvalidUserData("A name cannot hold control characters.")
    return name


def _stored_name(connection: Connection, table: Table, typed: str) -> str:
    """The name already in use that differs from `typed` only in case or spacing, or else a tidy `typed`."""
    name = tidy_name(typed)
    in_use = connection.scalars(select(table.c.name).distinct()).all()
    return next((other for other in in_use if other.casefold() == name.casefold()), name)


def _by_name(rows: Iterable[tuple[str, _Value]]) -> dict[str, _Value]:
    return dict(sorted(rows, key=lambda row: row[0].casefold()))
