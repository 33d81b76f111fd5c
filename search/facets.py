"""Counting results by people, year, keyword and the like. Adding a value's term narrows to its count."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from search.arrays import Ids, Mask, mask_of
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
    fewest = np.sort(counts)[-limit] if 0 < limit < len(counts) else 0
    present = np.flatnonzero(counts >= max(fewest, 1))
    numbers = present[np.argsort(-counts[present], kind="stable")[:limit]]
    return [FacetValue(tags.labels[n], int(counts[n]), term_for(field, tags.labels[n])) for n in numbers]


@cache
def _bins(name: str) -> dict[str, Filter]:
    return {label: cast(Filter, term(name, value)) for label, value in FIELDS[name].bins.items()}


class _Tally:
    def __init__(self, scope: Scope, ids: Ids, people: Mask | None, folded: bool) -> None:
        self._scope = scope
        self._people = people
        self._chosen = mask_of(ids, scope.size)
        self._stacked = self._chosen & scope.columns["is:stacked"] if folded else scope.nothing()
        self._frames = np.flatnonzero(self._stacked)

    def values(self, field: Field, limit: int) -> list[FacetValue]:
        if not field.tags:
            found = self._words(field, field.trait) if field.trait else self._binned(field)
            return [value for value in found if value.count]
        tags = self._scope.caches.tags[field.name].current()
        counts = tags.counts(self._chosen)
        if len(self._frames) and len(counts):
            counts -= self._repeats(tags)
        if field.name == "taken":
            return sorted(commonest(field.name, tags, counts, len(counts)), key=lambda year: year.label)
        return commonest(field.name, tags, counts, limit)

    def _repeats(self, tags: Tags) -> NDArray[np.int64]:
        """For each tag, the pictures that have it beside an earlier frame of their stack."""
        stacked = np.append(self._stacked, False)  # The last place takes any new pictures.
        rows, size = np.flatnonzero(stacked.take(tags.pictures, mode="clip")), len(tags.keys)
        stacks = self._scope.columns["stack"][tags.pictures[rows]]
        pairs = np.sort(stacks.astype(np.int64) * size + tags.tags[rows])
        return np.bincount(pairs[1:][pairs[1:] == pairs[:-1]] % size, minlength=size)

    def _count(self, found: NDArray[Any], places: Ids, frames: Ids) -> int:
        """Of what is not 0. The `frames` of folded stacks lie at these `places` in it."""
        count = int(np.count_nonzero(found))
        if not len(frames):
            return count
        stacks = np.sort(self._scope.columns["stack"][frames[found[places] > 0]])
        return count - int(np.count_nonzero(stacks[1:] == stacks[:-1]))

    def _binned(self, field: Field) -> Iterator[FacetValue]:
        for label, each in _bins(field.name).items():
            found = each.matches(self._scope) & self._chosen
            yield FacetValue(label, self._count(found, self._frames, self._frames), each.term)

    @cached_property
    def _rows(self) -> tuple[Ids, Ids, Ids, Ids]:
        """The people to count, where each picture's begin among them, and what `_count` takes of those."""
        people = self._scope.people
        rows = self._chosen.take(people.pictures) & people["person"]
        rows = np.flatnonzero(rows if self._people is None else rows & self._people)
        pictures = people.pictures.take(rows)
        firsts = np.flatnonzero(np.append(len(rows) > 0, pictures[1:] != pictures[:-1]))
        places = np.flatnonzero(self._stacked.take(pictures.take(firsts))) if len(self._frames) else rows[:0]
        return rows, firsts, places, pictures[firsts[places]]

    def _words(self, field: Field, trait: Trait) -> Iterator[FacetValue]:
        rows, firsts, places, frames = self._rows
        seen = np.bitwise_or.reduceat(self._scope.people[field.name].take(rows), firsts)
        form, label = "bodies:({})" if self._people is None else "{}", field.label or field.wording
        for bit, word in enumerate(trait.words):
            if count := self._count(seen & (1 << bit), places, frames):
                yield FacetValue(label(word), count, form.format(field.term(word)))
