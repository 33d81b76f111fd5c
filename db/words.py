"""The full-text index: a picture's words in two FTS5 tables, one by stem and one as spelt.

Stems answer words and phrases. Spellings answer prefixes, and are the collection's own dictionary.
Only the tokens of `db.tokens`, which hold no quote, ever stand in a MATCH expression.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Connection, sql

from db.description import Description
from db.tokens import field_name, readings, stem

COLUMNS = (
    "keyword", "title", "caption", "headline", "name", "place", "catalogue", "file",
    "folder", "creator", "rights", "camera",
)  # fmt: skip

SPELLINGS = sql.table("spellings", *map(sql.column, ("rowid", *COLUMNS)))
"""Each cell holds folded words with spaces between them."""

PERSON_SHOWN = "Person shown"
"""IPTC's field for names with no region, among a description's custom values."""

_TABLES = ("stems", "spellings")
_GAP = " ¦ "  # A token of its own between two values, so that no phrase runs from one into the next.
_OF = "§"  # Joins a catalogue column's name to each of its words, in the tables' last column.


@dataclass(frozen=True)
class Phrase:
    """Folded words that stand side by side in one value."""

    words: tuple[str, ...]
    columns: tuple[str, ...] = COLUMNS
    prefix: bool = False
    """Whether the last word need only begin so."""
    custom: str | None = None
    """The one catalogue column to look in, by its field name."""


def create_tables(connection: Connection) -> None:
    for table in _TABLES:
        options = f"{', '.join(COLUMNS)}, custom, tokenize=ascii, columnsize=0"
        connection.exec_driver_sql(f"CREATE VIRTUAL TABLE {table} USING fts5({options})")
    connection.exec_driver_sql("CREATE VIRTUAL TABLE vocabulary USING fts5vocab(spellings, row)")


def searchable_texts(description: Description, paths: Sequence[str]) -> dict[str, list[str]]:
    """A picture's values under each of `COLUMNS`. `paths` are its files, relative to their roots."""
    values: dict[str, Iterable[str | None]] = {
        "keyword": _keywords(description),
        "title": [description.title],
        "caption": [description.caption],
        "headline": [description.headline],
        "name": [*description.names, description.custom.get(PERSON_SHOWN)],
        "place": [description.city, description.state, description.country],
        "catalogue": description.custom.values(),
        "file": [path.rpartition("/")[2] for path in paths],
        "folder": [path.rpartition("/")[0] for path in paths],
        "creator": description.creator,
        "rights": [description.copyright, description.credit, description.usage_terms],
        "camera": [description.camera],
    }
    return {column: list(dict.fromkeys(filter(None, values[column]))) for column in COLUMNS}


def index_words(
    connection: Connection, entries: Iterable[tuple[int, Sequence[Description], Sequence[str]]]
) -> None:
    """Replaces the words of each (picture id, each copy's description, relative paths)."""
    # In order of id, because FTS5 writes a new segment whenever a rowid falls.
    rows = [_rows(*entry) for entry in sorted(entries, key=lambda entry: entry[0])]
    names = ", ".join(["rowid", *COLUMNS, "custom"])
    slots = ", ".join("?" * (len(COLUMNS) + 2))
    for table, own_rows in zip(_TABLES, zip(*rows, strict=True), strict=False):
        connection.exec_driver_sql(
            f"INSERT OR REPLACE INTO {table}({names}) VALUES ({slots})", list(own_rows)
        )


def index_keywords(connection: Connection, descriptions: Mapping[int, Description]) -> None:
    """`index_words` where nothing else has changed."""
    cells = {n: _texts_cell(*_keywords(each)) for n, each in sorted(descriptions.items())}
    for place, table in enumerate(_TABLES if cells else ()):
        rows = [(cell[place], id_) for id_, cell in cells.items()]
        connection.exec_driver_sql(f"UPDATE {table} SET keyword = ? WHERE rowid = ?", rows)


def remove_words(connection: Connection, ids: Iterable[int]) -> None:
    if rows := [(id_,) for id_ in sorted(ids)]:
        for table in _TABLES:
            connection.exec_driver_sql(f"DELETE FROM {table} WHERE rowid = ?", rows)


def holding(connection: Connection, phrases: Sequence[Phrase], limit: int | None = None) -> str:
    """The ids of the pictures that hold all the phrases, joined by commas: rows cost five times as much.

    One prefix among them makes every phrase match by spelling.
    """
    spelt = any(phrase.prefix for phrase in phrases)
    table = _TABLES[spelt]
    expression = " AND ".join(_expression(phrase, spelt) for phrase in phrases)
    matches = f"{table} WHERE {table} MATCH ?"
    matches = f"(SELECT rowid FROM {matches} LIMIT {limit:d})" if limit else matches
    query = f"SELECT group_concat(rowid) FROM {matches}"
    return connection.exec_driver_sql(query, (expression,)).scalar() or ""


def dictionary(connection: Connection, start: str, shortest: int, longest: int) -> list[str]:
    """The collection's words that begin with `start` and have a length in the range."""
    query = "SELECT term FROM vocabulary WHERE term >= ? AND term < ? AND length(term) BETWEEN ? AND ?"
    terms = connection.exec_driver_sql(query, (start, start + "\U0010ffff", shortest, longest)).scalars()
    return [term for term in terms if _OF not in term]


def _keywords(description: Description) -> tuple[str, ...]:
    return description.keywords + description.keyword_paths


def _expression(phrase: Phrase, spelt: bool) -> str:
    tokens = _joined(phrase.words if spelt else map(stem, phrase.words), phrase.custom)
    quoted = f'"{tokens}"' + "*" * phrase.prefix
    everywhere = phrase.custom is not None or phrase.columns == COLUMNS
    return quoted if everywhere else f"{{{' '.join(phrase.columns)}}}: {quoted}"


def _rows(
    id_: int, descriptions: Sequence[Description], paths: Sequence[str]
) -> tuple[tuple[object, ...], ...]:
    """A picture's row in each of the two tables."""
    first, *others = (searchable_texts(each, paths) for each in descriptions)
    for other in others:
        first = {column: list(dict.fromkeys(texts + other[column])) for column, texts in first.items()}
    cells = [_texts_cell(*texts) if texts else ("", "") for texts in first.values()]
    custom = dict.fromkeys(pair for each in descriptions for pair in each.custom.items())
    cells.append(_cell(_forms(value, field_name(heading)) for heading, value in custom))
    return tuple(zip((id_, id_), *cells, strict=True))


@lru_cache(maxsize=1 << 10)  # Neighbours share their place, folder, camera and names.
def _texts_cell(*texts: str) -> tuple[str, ...]:
    return _cell(map(_forms, texts))


def _cell(values: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(map(_GAP.join, zip(*values, strict=True))) or ("", "")


@lru_cache(maxsize=1 << 12)
def _forms(value: str, custom: str | None = None) -> tuple[str, ...]:
    """A value as each of the two tables stores it."""
    runs = readings(value)
    return _cell([(_joined(map(stem, run), custom), _joined(run, custom)) for run in runs])


def _joined(tokens: Iterable[str], custom: str | None) -> str:
    if custom is None:
        return " ".join(tokens)
    return " ".join(custom.replace("-", _OF) + _OF * 2 + token for token in tokens)
