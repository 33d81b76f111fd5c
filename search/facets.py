"""Counting results by people, year, keyword and the like. Adding a value's term narrows to its count."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.arrays import Ids, Mask, mask_of
from search.caches.columns import YEAR
from search.caches.people import BITS, WORDS
from search.caches.tags import Tags
from search.query import meaning
from search.query.fields import FIELDS
from search.query.filters import Span
from search.query.readers import PEOPLE
from search.query.values import quote
from search.scope import Scope

_WHOLE = ("keyword", "name", "creator", "place", "camera", "folder")
_PEOPLE = (
    ("No people", "none", PEOPLE["none"]),
    ("1", "1", Span(1, 1)),
    ("2", "2", Span(2, 2)),
    ("3 to 9", "3..9", Span(3, 9)),
    ("10 or more", ">=10", Span(low=10)),
    ("Unsure", "unsure", PEOPLE["unsure"]),
    ("Not yet analysed", "unanalysed", PEOPLE["unanalysed"]),
)


@dataclass(frozen=True)
class FacetValue:
    label: str
    count: int
    term: str


@dataclass(frozen=True)
class Facet:
    field: str
    heading: str
    values: list[FacetValue]


def count_facets(scope: Scope, ids: Ids, people: Mask | None, limit: int) -> list[Facet]:
    """People, poses, shots and years are complete and in order. Of the others, the `limit` commonest.

    `people` are those whom the query describes, if a further body term would describe them too.
    """
    chosen = mask_of(ids, scope.size)
    seen = _words_seen(scope, chosen, people)
    facets = []
    for field in FIELDS.values():
        if field.facet is None:
            continue
        if field.name == "people":
            values = _people(scope.columns["count"][ids])
        elif field.name in WORDS:
            term = "bodies:({}:{})" if people is None else "{}:{}"
            counts = (
                (word, int(seen[np.arange(len(seen)) & BITS[word] > 0].sum())) for word in WORDS[field.name]
            )
            values = [
                FacetValue(word, count, term.format(field.name, word)) for word, count in counts if count
            ]
        elif field.name == "taken":
            values = _years(scope.columns["taken_from"][ids], scope.columns["taken_to"][ids])
        else:
            tags = scope.caches.tags[field.name].current()
            values = commonest(field.name, tags, tags.counts(chosen), limit)
        facets.append(Facet(field.name, field.facet, values))
    return facets


def commonest(field: str, tags: Tags, counts: NDArray[np.int64], limit: int) -> list[FacetValue]:
    present = np.flatnonzero(counts)
    numbers = present[np.argsort(-counts[present], kind="stable")[:limit]]
    return [FacetValue(tags.labels[n], int(counts[n]), term_for(field, tags.labels[n])) for n in numbers]


def term_for(field: str, label: str) -> str:
    """The term that matches just this value, spelt as a query's explanation spells it."""
    if field == "has":
        return meaning.has(label).term
    return f"{field}:{'=' * (field in _WHOLE)}{quote(label)}"


def _words_seen(scope: Scope, chosen: Mask, people: Mask | None) -> NDArray[np.int64]:
    """For each combination of body words, how many pictures have just those among their people."""
    rows = chosen.take(scope.people.pictures) & scope.people["person"]
    rows = np.flatnonzero(rows if people is None else rows & people)
    firsts = np.flatnonzero(np.diff(scope.people.pictures[rows], prepend=-1))
    return np.bincount(np.bitwise_or.reduceat(scope.people["words"][rows], firsts))


def _people(counts: NDArray[Any]) -> list[FacetValue]:
    values = (
        FacetValue(label, int(np.count_nonzero(span.holds(counts))), f"people:{value}")
        for label, value, span in _PEOPLE
    )
    return [value for value in values if value.count]


def _years(first: NDArray[Any], last: NDArray[Any]) -> list[FacetValue]:
    """A picture that is dated to a range counts in each of its years."""
    begun = np.bincount(first // YEAR, minlength=10_001)
    over = np.bincount(last // YEAR + 1, minlength=10_001)
    counts = np.cumsum(begun - over)
    return [
        FacetValue(str(year), int(counts[year]), f"taken:{year:04}")
        for year in np.flatnonzero(counts)
        if year
    ]
