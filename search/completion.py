"""Completing the last term of a query: a field's name, or a value that the collection has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from db.tokens import fold
from db.userdata import list_sets
from search.facets import commonest, term_for
from search.query.fields import FIELDS, SPELLINGS, catalogue_field
from search.query.parser import MAX_LENGTH
from search.scope import Scope

_LAST_TERM = re.compile(
    r'(?:^|(?<=[\s(]))-?(?:(?P<field>[^\W\d][\w.-]*):=?(?:["“](?P<open>[^"”]*)|(?P<value>[^\s"()]*))|(?P<word>\w[\w-]*))$'
)


@dataclass(frozen=True)
class Completion:
    text: str
    """The whole query, completed."""
    label: str
    hint: str


def complete(scope: Scope, text: str, limit: int) -> list[Completion]:
    if len(text) > MAX_LENGTH:
        return []
    last = _LAST_TERM.search(text)
    if last is None:
        start = len(text)
        offers = _field_names(scope, "") if not text or text[-1] in " (-" else iter(())
    elif last["word"]:
        start = last.start("word")
        typed = fold(last["word"])
        offers = iter(
            [*islice(_field_names(scope, typed), limit // 2), *_values(scope, "keyword", typed, limit)]
        )
    else:
        start = last.start("field")
        name = fold(last["field"])
        offers = _values(scope, SPELLINGS.get(name, name), fold(last["open"] or last["value"] or ""), limit)
    before = text[:start]
    if len(re.findall('["“”]', before)) % 2:
        return []  # Inside a phrase.
    return [Completion(before + term, term.rstrip(), hint) for term, hint in islice(offers, limit)]


def _field_names(scope: Scope, typed: str) -> Iterator[tuple[str, str]]:
    for field in [*FIELDS.values(), *map(catalogue_field, scope.caches.tags["column"].current().keys)]:
        if field.name.startswith(typed):
            yield f"{field.name}:", field.help


def _values(scope: Scope, field: str, typed: str, limit: int) -> Iterator[tuple[str, str]]:
    if field not in FIELDS:
        return
    if field == "set":
        with scope.store.read() as connection:
            sizes = list_sets(connection)
        yield from (
            (f"{term_for(field, name)} ", _pictures(n)) for name, n in sizes.items() if typed in fold(name)
        )
    elif field in scope.caches.tags:
        tags = scope.caches.tags[field].current()
        begins = re.compile(rf"(?<![^\W_]){re.escape(typed)}").search
        numbers = [number for number, key in enumerate(tags.keys) if typed in key and begins(key)]
        counts = np.zeros(len(tags.keys), np.int64)
        counts[numbers] = tags.totals[numbers]
        yield from (
            (f"{each.term} ", _pictures(each.count)) for each in commonest(field, tags, counts, limit)
        )
    else:
        yield from (
            (f"{field}:{choice} ", "") for choice in FIELDS[field].choices if choice.startswith(typed)
        )


def _pictures(count: int) -> str:
    return f"{count:,} picture{'s' * (count != 1)}"
