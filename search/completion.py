"""Completing the last term of a query: a field's name, or a value that the collection has."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from db.tokens import fold
from search.arrays import mask_of
from search.facets import commonest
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
        offers = _field_names(scope, "") if not text or text[-1] in " (-" else []
    elif last["word"]:
        start = last.start("word")
        typed = fold(last["word"])
        offers = [*islice(_field_names(scope, typed), limit // 2), *_values(scope, "keyword", typed, limit)]
    else:
        start = last.start("field")
        name = fold(last["field"])
        offers = _values(scope, SPELLINGS.get(name, name), fold(last["open"] or last["value"] or ""), limit)
    before = text[:start]
    if len(re.findall('["“”]', before)) % 2:
        return []  # Inside a phrase.
    return [Completion(before + term, term.rstrip(), hint) for term, hint in islice(offers, limit)]


def _field_names(scope: Scope, typed: str) -> Iterable[tuple[str, str]]:
    for field in [*FIELDS.values(), *map(catalogue_field, scope.caches.tags["column"].current().keys)]:
        if field.name.startswith(typed):
            yield f"{field.name}:", field.help


def _values(scope: Scope, name: str, typed: str, limit: int) -> Iterable[tuple[str, str]]:
    field = FIELDS.get(name) or catalogue_field(name)
    if field.names:
        with scope.store.read() as connection:
            sizes = field.names(connection).items()
        yield from ((f"{field.term(each)} ", _pictures(n)) for each, n in sizes if typed in fold(each))
    elif field.tags and (field.whole or field.choices):
        tags = scope.caches.tags[name].current()
        begins = re.compile(rf"(?<![^\W_]){re.escape(typed)}").search
        numbers = [number for number, key in enumerate(tags.keys) if typed in key and begins(key)]
        counts = tags.totals * mask_of(np.array(numbers, np.int64), len(tags.keys))
        yield from ((f"{each.term} ", _pictures(each.count)) for each in commonest(name, tags, counts, limit))
    else:
        yield from ((f"{name}:{choice} ", "") for choice in field.choices if choice.startswith(typed))


def _pictures(count: int) -> str:
    return f"{count:,} picture{'s' * (count != 1)}"
