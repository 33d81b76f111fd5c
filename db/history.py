"""Changes to the user's own data, kept as the rows that went and came, so that any can be undone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, insert, select

from db import pictures, schema
from db.errors import InvalidUserData
from db.schema import history

KEPT = 100
"""So many of the latest changes can be undone."""

Values = Sequence[Any]
"""A row, in the order of its table's columns."""


class Diff(NamedTuple):
    table: str
    removed: Collection[Values]
    added: Collection[Values]


@dataclass(frozen=True)
class Change:
    id: int | None
    """For `undo`. None if all was as asked already."""
    label: str
    pictures: tuple[int, ...]
    """The ids of those that changed."""
    name: str | None = None
    """Of the set, search or category, as it is stored."""

    @property
    def count(self) -> int:
        return len(self.pictures)


def diff(connection: Connection, table: Table, where: ColumnElement[bool], rows: Iterable[Values]) -> Diff:
    """What would make `rows` the only ones of `table` that meet the condition."""
    before, after = set(map(tuple, connection.execute(select(table).where(where)))), set(map(tuple, rows))
    return Diff(table.name, sorted(before - after), sorted(after - before))


def record(connection: Connection, label: str, *diffs: Diff, name: str | None = None) -> Change:
    """Make the change, and keep it."""
    if not any(each.removed or each.added for each in diffs):
        return Change(None, label, (), name)
    changed = _apply(connection, diffs)
    number = connection.execute(insert(history).values(label=label, rows=diffs)).lastrowid
    connection.execute(delete(history).where(history.c.id <= number - KEPT))
    return Change(number, label, changed, name)


def undo(connection: Connection, number: int | None = None) -> Change:
    """Take back a change, by default the latest."""
    latest = select(history).order_by(history.c.id.desc()).limit(1)
    row = connection.execute(latest if number is None else latest.where(history.c.id == number)).first()
    if row is None:
        raise InvalidUserData(
            "There is nothing to undo." if number is None else "That cannot be undone any more."
        )
    connection.execute(delete(history).where(history.c.id == row.id))
    changed = _apply(connection, [Diff(table, added, removed) for table, removed, added in row.rows])
    return Change(None, row.label, changed)


def _apply(connection: Connection, diffs: Sequence[Diff]) -> tuple[int, ...]:
    lost: defaultdict[Table, set[int]] = defaultdict(set)
    gained: defaultdict[Table, set[int]] = defaultdict(set)
    for name, removed, added in diffs:
        table = schema.tables.tables[name]
        columns = table.c.keys()
        for statement, rows, ids in (
            (f"DELETE FROM {name} WHERE {' AND '.join(f'{each} = ?' for each in columns)}", removed, lost),
            (f"INSERT OR IGNORE INTO {name} VALUES ({', '.join('?' * len(columns))})", added, gained),
        ):
            if rows and connection.exec_driver_sql(statement, list(map(tuple, rows))).rowcount != len(rows):
                raise InvalidUserData("A later change builds on that one. Undo the later one first.")
            if "picture_id" in columns:
                ids[table].update(map(itemgetter(columns.index("picture_id")), rows))

    unrated = lost[schema.ratings] - gained[schema.ratings]
    pictures.refresh(connection, unrated)
    worded = lost[schema.keywords] | gained[schema.keywords]
    if tagged := (worded | gained[schema.ratings]) - unrated:
        pictures.retag(connection, tagged, words=bool(worded), lost=lost[schema.keywords])
    changed = [*lost.items(), *gained.items()]
    # The caches hold nothing of sets and answers.
    if touched := [
        ids for table, ids in changed if ids and table not in (schema.set_members, schema.answers)
    ]:
        pictures.touch(connection, set().union(*touched))
    return tuple(sorted(set().union(*(ids for _, ids in changed))))
