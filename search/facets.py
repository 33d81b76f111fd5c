"""Counting results by people, year, keyword and the like. Adding a value's term narrows to its count."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from search.arrays import Ids, Mask, mask_of
from search.caches.columns import YEAR
from search.caches.people import Trait
from search.caches.tags import Tags
from search.query.fields import FIELDS, Field, term
from search.query.filters import Filter
from search.scope import Scope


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


def count_facets(scope: Scope, ids: Ids, people: Mask | None, limit: int, folded: bool) -> list[Facet]:
    """Of tags, the `limit` commonest; the others are complete and in order. A `folded` stack counts once.

    `people` are those whom the query describes, if a further body term would describe them too.
    """
    tally = _Tally(scope, ids, people, folded)
    return [Facet(each.name, each.facet, tally.values(each, limit)) for each in FIELDS.values() if each.facet]


def term_for(field: str, label: str) -> str:
    return FIELDS[field].term(label)


def commonest(field: str, tags: Tags, counts: NDArray[np.int64], limit: int) -> list[FacetValue]:
    present = np.flatnonzero(counts)
    numbers = present[np.argsort(-counts[present], kind="stable")[:limit]]
    return [FacetValue(tags.labels[n], int(counts[n]), term_for(field, tags.labels[n])) for n in numbers]


class _Tally:
    def __init__(self, scope: Scope, ids: Ids, people: Mask | None, folded: bool) -> None:
        self._scope = scope
        self._ids = ids
        self._people = people
        self._chosen = mask_of(ids, scope.size)
        self._stacks = scope.columns["stack"]
        self._stacked = self._chosen & scope.columns["is:stacked"] & folded

    def values(self, field: Field, limit: int) -> list[FacetValue]:
        if field.tags:
            tags = self._scope.caches.tags[field.name].current()
            counts = tags.counts(self._chosen)
            counts -= self._repeats(tags.pictures, tags.tags, len(counts))
            return commonest(field.name, tags, counts, limit)
        found = self._words(field, field.trait) if field.trait else self._bins(field) or self._years()
        return [value for value in found if value.count]

    def _count(self, ids: Ids) -> int:
        return len(ids) - int(self._repeats(ids, np.zeros(len(ids), np.int8), 1)[0])

    def _repeats(self, pictures: NDArray[Any], values: NDArray[Any], size: int) -> NDArray[np.int64]:
        """For each value, the pictures that have it beside an earlier frame of their stack."""
        if not self._stacked.any():
            return np.zeros(size, np.int64)
        rows = np.flatnonzero(self._stacked.take(pictures, mode="clip"))
        pairs = np.sort(self._stacks.take(pictures[rows], mode="clip").astype(np.int64) * size + values[rows])
        return np.bincount(pairs[1:][pairs[1:] == pairs[:-1]] % max(size, 1), minlength=size)

    def _bins(self, field: Field) -> list[FacetValue]:
        filters = {label: cast(Filter, term(field.name, value)) for label, value in field.bins.items()}
        found = {label: each.matches(self._scope) & self._chosen for label, each in filters.items()}
        return [
            FacetValue(name, self._count(np.flatnonzero(found[name])), filters[name].term) for name in found
        ]

    @cached_property
    def _rows(self) -> tuple[Ids, Ids, Ids]:
        """The people to count, where each picture's begin among them, and those pictures."""
        people = self._scope.people
        rows = self._chosen.take(people.pictures) & people["person"]
        rows = np.flatnonzero(rows if self._people is None else rows & self._people)
        firsts = np.flatnonzero(np.diff(people.pictures[rows], prepend=-1))
        return rows, firsts, people.pictures[rows[firsts]]

    def _words(self, field: Field, trait: Trait) -> list[FacetValue]:
        rows, firsts, pictures = self._rows
        seen = np.bitwise_or.reduceat(self._scope.people[field.name][rows], firsts)
        form, label = "bodies:({})" if self._people is None else "{}", field.label or field.wording
        counts = (self._count(pictures.compress(seen & (1 << n) > 0)) for n in range(len(trait.words)))
        return [
            FacetValue(label(word), count, form.format(field.term(word)))
            for word, count in zip(trait.words, counts, strict=True)
        ]

    def _years(self) -> list[FacetValue]:
        """A picture counts in each year that any of its files' dates may mean."""
        columns, copies = self._scope.columns, self._scope.columns["copies"]
        own = self._chosen[copies["id"]]
        ids = np.append(self._ids, copies["id"][own])
        first, last = (
            np.append(columns[end][self._ids], copies[end][own]) // YEAR for end in ("taken_from", "taken_to")
        )
        plain = (first == last) & ~mask_of(copies["id"], len(self._chosen))[ids]
        spans = (last - first + 1)[~plain]
        years = np.repeat(first[~plain] - np.cumsum(spans) + spans, spans) + np.arange(spans.sum())
        others = np.unique(np.stack([np.repeat(ids[~plain], spans), years]), axis=1)
        ids, years = np.append(ids[plain], others[0]), np.append(first[plain], others[1])
        counts = np.bincount(years)
        counts -= self._repeats(ids, years, len(counts))
        return [FacetValue(str(y), int(counts[y]), f"taken:{y:04}") for y in np.flatnonzero(counts) if y]
