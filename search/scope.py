"""What the nodes of one query can ask of the index."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from sqlalchemy import select

from db import words
from db.analyses import Versions, version_sets
from db.pictures import among
from db.schema import pictures
from db.store import Store
from detector.steps import given, is_rough
from search.arrays import NUMBER_BITS, Mask, Vector, ids_from_text, mask_of
from search.caches import first_letters
from search.caches.columns import UNCOUNTED
from search.caches.people import PersonRows
from search.caches.registry import Caches
from search.content.cutoff import Cutoff
from search.content.examples import Examples
from search.content.networks import Networks

T = TypeVar("T")

_PEOPLE_EFFORT = 0.25
"""To check a person's cosine, all the people of their picture are read."""


class Scope:
    """Every mask of a query has the size that the index had when the query began."""

    def __init__(
        self, store: Store, caches: Caches, networks: Networks, examples: Examples, query: str = ""
    ) -> None:
        self.store = store
        self.caches = caches
        self.networks = networks
        self.examples = examples
        self.query = query
        self.stamp, self.columns = caches.columns.stamped()
        self.visible: Mask = self.columns["visible"]
        self.size = len(self.visible)
        self.remarks: dict[str, None] = {}
        """What the nodes have to tell the user, in order and once each."""
        self.unfound: list[words.Phrase] = []
        """Phrases that no picture holds, and so may be misspelt."""
        self.ended = False
        """Whether a cut-off left pictures out."""
        self.excludes = False
        """Whether the node at work stands under a NOT."""
        self.needed: dict[str, Mask] = {}
        """What `unexamined` has answered."""
        self._kept: dict[object, Any] = {}

    def once(self, key: object, search: Callable[[], T]) -> T:
        """Keeps what a costly term has found, so that notes and facets need not search again."""
        if key not in self._kept:
            self._kept[key] = search()
        return cast(T, self._kept[key])

    @cached_property
    def people(self) -> PersonRows:
        return self.caches.traits.current().before(self.size)

    @cached_property
    def with_people(self) -> Mask:
        count = self.columns["count"]
        return np.asarray((count > 0) | (count == UNCOUNTED))

    @cached_property
    def has_embeddings(self) -> bool:
        return bool((self.analysed(lambda steps: "embedding" in given(steps)) & self.visible).any())

    @cached_property
    def rough(self) -> Mask:
        """The pictures that have had only a first look."""
        return self.analysed(is_rough)

    def people_who(self, trait: str, word: str) -> Mask:
        bit = 1 << self.caches.layout.traits[trait].words.index(word)
        return np.asarray(self.people[trait] & bit > 0)

    def unexamined(self, finding: str) -> Mask:
        """The pictures in which no step has looked for this field of the record."""
        if finding not in self.needed:
            self.needed[finding] = self.analysed(lambda steps: finding not in given(steps))
        return self.needed[finding]

    def can_compare(self) -> bool:
        if not self.has_embeddings:
            text = "No picture here has been analysed by the neural engine, so only metadata is searched"
            self.remarks[f"{text}, and looks: and like: find nothing."] = None
        return self.has_embeddings

    def pictures_like(
        self, query: Vector, cutoff: Cutoff, within: Mask, loose: bool, effort: float = 1
    ) -> tuple[Vector, float]:
        """A cosine or -inf for each picture, and the one at which results end."""
        vectors = self.caches.vectors.current()
        with self.store.read() as connection:
            keys, values, end = vectors.cosines(connection, query, within, cutoff, loose, effort)
        cosines = np.full(self.size + 1, -np.inf, np.float32)
        cosines[np.minimum(keys >> NUMBER_BITS, self.size)] = values  # The last place takes any new pictures.
        return cosines[:-1], end

    def people_like(self, query: Vector, cutoff: Cutoff, within: Mask, loose: bool) -> tuple[Vector, float]:
        """The same for each row of `people`."""
        vectors = self.caches.appearances.current()
        with self.store.read() as connection:
            keys, values, end = vectors.cosines(connection, query, within, cutoff, loose, _PEOPLE_EFFORT)
        cosines, (rows, present) = np.full(len(self.people), -np.inf, np.float32), self.people.find(keys)
        cosines[rows] = values[present]
        return cosines, end

    @contextmanager
    def excluding(self) -> Iterator[None]:
        """What a query excludes needs no note about spelling, or about more results."""
        unfound, ended, excludes = len(self.unfound), self.ended, self.excludes
        self.excludes = True
        yield
        del self.unfound[unfound:]
        self.ended, self.excludes = ended, excludes

    def changed(self, ids: list[int]) -> list[int]:
        """Those that have changed since the query began."""
        if not ids:
            return []
        later = select(pictures.c.id).where(
            among(pictures.c.id, ids), pictures.c.revision > self.stamp.revision
        )
        with self.store.read() as connection:
            return list(connection.scalars(later))

    def renewed(self) -> "Scope":
        return Scope(self.store, self.caches, self.networks, self.examples, self.query)

    def nothing(self) -> Mask:
        return np.zeros(self.size, bool)

    def holding(self, *phrases: words.Phrase, most: int | None = None) -> Mask:
        """The pictures that hold all the phrases, or none if they are more than `most`."""
        first, *others = phrases
        letter = " ".join(first.words)
        if first.prefix and letter in first_letters.LETTERS and not (others or most or first.custom):
            return first_letters.having(self.caches.first_letters.current(), letter, first.columns, self.size)
        with self.store.read() as connection:
            ids = ids_from_text(words.holding(connection, phrases, most and most + 1))
        return mask_of(ids[:0] if most and len(ids) > most else ids, self.size)

    def tagged(self, field: str, keys: Sequence[str]) -> Mask:
        return self.caches.tags[field].current().having(keys, self.size)

    def analysed(self, test: Callable[[Versions], bool]) -> Mask:
        """The pictures whose steps' versions pass a test. A collection has few sets of them."""
        passing = self.nothing()
        for number in (number for number, steps in self._versions.items() if test(steps)):
            passing |= self.columns["versions"] == number
        return passing

    @cached_property
    def _versions(self) -> dict[int, Versions]:
        with self.store.read() as connection:
            return version_sets(connection)
