"""What the nodes of one query can ask of the index."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from db import words
from db.store import Store
from search.arrays import Ids, Mask, Vector, ids_from_text, mask_of
from search.caches.first_letters import LETTERS
from search.caches.people import PersonRows
from search.caches.registry import Caches
from search.caches.tags import Tags
from search.content.examples import Examples, UnusableExample
from search.content.networks import Networks
from search.errors import QueryError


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
        self.size = self.columns.size
        self.visible: Mask = self.columns["visible"]
        self.remarks: dict[str, None] = {}
        """What the nodes have to tell the user, in order and once each."""
        self.unfound: list[words.Phrase] = []
        """Phrases that no picture holds, and so may be misspelt."""
        self.ended = False
        """Whether a cut-off left pictures out."""
        self.near: dict[object, tuple[Ids, Vector]] = {}
        """The people whom each example has found, so that facets need not search again."""

    @cached_property
    def has_embeddings(self) -> bool:
        return bool((self.columns["embedded"] & self.visible).any())

    @cached_property
    def people(self) -> PersonRows:
        return self.caches.traits.current().before(self.size)

    @contextmanager
    def excluding(self) -> Iterator[None]:
        """What a query excludes needs no note about spelling, or about more results."""
        unfound, ended = len(self.unfound), self.ended
        yield
        del self.unfound[unfound:]
        self.ended = ended

    @contextmanager
    def example_at(self, place: tuple[int, int]) -> Iterator[None]:
        try:
            yield
        except UnusableExample as error:
            raise QueryError(str(error), self.query, *place) from error

    def nothing(self) -> Mask:
        return np.zeros(self.size, bool)

    def holding(self, *phrases: words.Phrase, most: int | None = None) -> Mask:
        """The pictures that hold all the phrases, or none if they are more than `most`."""
        first, *others = phrases
        if first.prefix and " ".join(first.words) in LETTERS and not (others or most or first.custom):
            return self.caches.first_letters.current().having(first.words[0], first.columns, self.size)
        with self.store.read() as connection:
            ids = ids_from_text(words.holding(connection, phrases, most and most + 1))
        return mask_of(ids[:0] if most and len(ids) > most else ids, self.size)

    def tagged(self, field: str, keys: Sequence[str]) -> Mask:
        tags: Tags = self.caches.tags[field].current()
        return tags.having(keys, self.size)
