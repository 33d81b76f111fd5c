"""Reads and writes of the user's own data. No scan deletes it, and each write can be undone."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection, Table, delete, exists, func, insert, select, true

from db import schema
from db.errors import InvalidUserData, NameInUse
from db.history import Change, Diff, diff, record
from db.pictures import among
from db.schema import answers, corrections, examples, history, keywords, pictures, saved_searches, set_members

MAX_COUNT = 100_000
MAX_NAME_LENGTH = 100
MAX_KEYWORD_LENGTH = 500

_Value = TypeVar("_Value")


class SavedSearch(NamedTuple):
    name: str
    query: str
    sort: str = "best"
    loose: bool = False


def setting(connection: Connection, table: Table, values: Mapping[int, object]) -> Diff:
    """For a table that has one value a picture. None takes the value away."""
    if unknown := values.keys() - set(_known(connection, values)):
        raise InvalidUserData(f"There is no picture {min(unknown)} in this index.")
    rows = (each for each in values.items() if each[1] is not None)
    return diff(connection, table, among(table.c.picture_id, values), rows)


def read_corrections(connection: Connection, ids: Iterable[int]) -> dict[int, int]:
    return dict(connection.execute(select(corrections).where(among(corrections.c.picture_id, ids))).all())


def read_turn(connection: Connection, picture_id: int) -> int | None:
    own = select(schema.turns.c.degrees).where(schema.turns.c.picture_id == picture_id)
    degrees: int | None = connection.scalar(own)
    return degrees


def correct(connection: Connection, counts: Mapping[int, int | None]) -> Change:
    """Set how many people pictures show: 0 is `clear`, and None takes a correction back."""
    if any(count is not None and not 0 <= count <= MAX_COUNT for count in counts.values()):
        raise InvalidUserData(f"A count of people lies between 0 and {MAX_COUNT:,}.")
    return record(connection, "correct the count", setting(connection, corrections, counts))


def check(connection: Connection, ids: Iterable[int], done: bool) -> Change:
    table, ids = schema.checked, _known(connection, ids)
    change = diff(connection, table, among(table.c.picture_id, ids), zip(ids if done else ()))
    return record(connection, "mark as checked" if done else "mark as not checked", change)


def tag(
    connection: Connection, ids: Iterable[int], add: Iterable[str], remove: Iterable[str], rating: int | None
) -> Change:
    """A `rating` is 1 to 5, 0 for no stars or -1 for rejected; None leaves it as it is."""
    if rating is not None and rating not in range(-1, 6):
        raise InvalidUserData("A rating is 1 to 5 stars, 0 for none, or -1 for rejected.")
    added, removed = (
        {tidy_keyword(each).casefold(): tidy_keyword(each) for each in s} for s in (add, remove)
    )
    removed = {key.rpartition("|")[2]: each.rpartition("|")[2] for key, each in removed.items()}
    levels = {level for key in added for level in key.split("|")}
    if both := levels & removed.keys():
        raise InvalidUserData(f"“{removed[min(both)]}” cannot be both added and removed.")

    ids = _known(connection, ids)
    shown = select(schema.descriptions).where(among(schema.descriptions.c.picture_id, ids))
    rows, rated = [], {}
    for picture_id, description, copies in connection.execute(shown):
        words = {
            each.casefold() for name in ("keywords", "keyword_paths") for each in description.get(name, ())
        }
        held = {level for each in words for level in each.split("|")}
        rows += [(picture_id, each, True) for key, each in added.items() if key not in words]
        rows += [(picture_id, each, False) for key, each in removed.items() if key in held]
        if rating is not None and (copies or rating != description.get("rating")):
            rated[picture_id] = rating

    # An earlier word on the same keyword gives way.
    earlier = connection.execute(
        select(keywords).where(among(keywords.c.picture_id, {row[0] for row in rows}))
    )
    said = {
        (picture_id, level.casefold()) for picture_id, each, _ in rows for level in (each, *each.split("|"))
    }
    outdated = [tuple(row) for row in earlier if (row.picture_id, row.keyword.casefold()) in said]
    tags = Diff(keywords.name, outdated, rows)
    return record(connection, "tag", tags, setting(connection, schema.ratings, rated))


def list_sets(connection: Connection) -> dict[str, int]:
    """Each set's name and how many of its pictures a search would show."""
    shown = func.count().filter(pictures.c.file_count > 0)
    rows = connection.execute(select(set_members.c.name, shown).join(pictures).group_by(set_members.c.name))
    return _by_name((name, size) for name, size in rows)


def add_to_set(connection: Connection, name: str, ids: Iterable[int]) -> Change:
    """Makes the set if need be."""
    name, ids = stored_name(connection, set_members, name), _known(connection, ids)
    if not connection.scalar(select(exists().where(set_members.c.name == name))):
        # A link to an earlier set of this name must not show the new one.
        connection.execute(delete(schema.shares).where(schema.shares.c.name == name))
    where = (set_members.c.name == name) & among(set_members.c.picture_id, ids)
    members = diff(connection, set_members, where, ((name, each) for each in ids))
    return record(connection, f"add to the set “{name}”", members, name=name)


def remove_from_set(connection: Connection, name: str, ids: Iterable[int] | None = None) -> Change:
    """With no `ids` it deletes the set. A set ends with its last picture."""
    name = stored_name(connection, set_members, name)
    where = (set_members.c.name == name) & (true() if ids is None else among(set_members.c.picture_id, ids))
    return record(
        connection, f"remove from the set “{name}”", diff(connection, set_members, where, ()), name=name
    )


def list_categories(connection: Connection) -> dict[str, int]:
    """Each taught category's name and number of answers."""
    rows = connection.execute(select(answers.c.name, func.count()).group_by(answers.c.name))
    return _by_name((name, size) for name, size in rows)


def has_examples(connection: Connection, name: str) -> bool:
    return bool(connection.scalar(select(exists().where(answers.c.name == name, answers.c.yes))))


def teach(connection: Connection, name: str, given: Mapping[tuple[int, str], bool] | None) -> Change:
    """`given` are answers by picture and person, as the table holds them. None deletes the category."""
    name = stored_name(connection, answers, name)
    own = answers.c.name == name
    earlier = {
        (row.picture_id, row.person): row.yes for row in connection.execute(select(answers).where(own))
    }
    rows = () if given is None else ((name, *key, yes) for key, yes in {**earlier, **given}.items())
    return record(connection, f"teach “{name}”", diff(connection, answers, own, rows), name=name)


def list_searches(connection: Connection) -> list[SavedSearch]:
    rows = connection.execute(select(saved_searches))
    return list(_by_name((row.name, SavedSearch(*row)) for row in rows).values())


def save_search(
    connection: Connection, search: SavedSearch, uploads: Mapping[str, bytes], *, overwrite: bool
) -> Change:
    """`uploads` are the example pictures that its query names."""
    name = stored_name(connection, saved_searches, search.name)
    saved = diff(connection, saved_searches, saved_searches.c.name == name, [search._replace(name=name)])
    if saved.removed and not overwrite:
        raise NameInUse(f"Another search is saved as “{name}”.")
    for upload, data in uploads.items():
        connection.execute(insert(examples).prefix_with("OR IGNORE").values(name=upload, data=data))
    return record(connection, f"save the search “{name}”", saved, name=name)


def delete_search(connection: Connection, name: str) -> Change:
    name = stored_name(connection, saved_searches, name)
    gone = diff(connection, saved_searches, saved_searches.c.name == name, ())
    change = record(connection, f"delete the search “{name}”", gone, name=name)
    naming = (
        exists().where(func.instr(each, examples.c.name) > 0)
        for each in (saved_searches.c.query, history.c.rows)
    )
    connection.execute(delete(examples).where(*(~each for each in naming)))
    return change


def _known(connection: Connection, ids: Iterable[int]) -> Collection[int]:
    return connection.scalars(select(pictures.c.id).where(among(pictures.c.id, ids))).all()


def tidy_keyword(typed: str) -> str:
    """`|` parts the levels of a keyword tree."""
    return "|".join(tidy_name(each, "keyword", MAX_KEYWORD_LENGTH) for each in typed.split("|"))


def tidy_name(typed: str, noun: str = "name", longest: int = MAX_NAME_LENGTH) -> str:
    """In one spelling and spacing."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= longest:
        raise InvalidUserData(f"A {noun} needs between 1 and {longest} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InvalidUserData(f"A {noun} cannot hold control characters.")
    return name


def stored_name(connection: Connection, table: Table, typed: str) -> str:
    """The name already in use that differs from `typed` only in case or spacing, or else a tidy `typed`."""
    name = tidy_name(typed)
    in_use = connection.scalars(select(table.c.name).distinct()).all()
    return next((other for other in in_use if other.casefold() == name.casefold()), name)


def _by_name(rows: Iterable[tuple[str, _Value]]) -> dict[str, _Value]:
    return dict(sorted(rows, key=lambda row: row[0].casefold()))
