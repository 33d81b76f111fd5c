"""The way into an index."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from sqlalchemy import func, select

from db.schema import counters
from db.store import Store
from search.caches.columns import UNSURE
from search.caches.registry import Caches
from search.caches.vectors import EXACT_LIMIT
from search.completion import Completion, complete
from search.content.examples import Examples
from search.content.networks import Networks
from search.editing import Editing
from search.errors import PictureNotFound
from search.facets import term_for
from search.loading import load_pictures
from search.notes import Note, answer
from search.ordering import SORTS, Order, ordered
from search.picture import Picture
from search.query.fields import LAYOUT
from search.query.filters import file_preference
from search.query.joints import pose_term
from search.query.nodes import Node, as_query, only_where
from search.query.parser import parse
from search.query.parts import Query
from search.query.similarity import Looks
from search.query.someone import Someone
from search.query.text import About
from search.reasons import Reason
from search.results import Results, Search
from search.scope import Scope
from search.teaching import category, least_sure


class Index(Editing):
    """An index folder, open for searching. Threads may share it, and a scan may write meanwhile.

    With `outside_files` false, no query opens or probes a file that is not in the index.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        models: str | os.PathLike[str] | None = None,
        outside_files: bool = True,
    ) -> None:
        self.store = Store(folder)
        self.caches = Caches(self.store, LAYOUT)
        self.networks = Networks(self.store, None if models is None else Path(models))
        self.examples = Examples(self.store, self.networks, outside_files)

    def search(
        self,
        query: str = "",
        *,
        sort: str = "best",
        loose: bool = False,
        stacks: bool = False,
        pose: Mapping[str, Sequence[float]] | None = None,
        mirror: bool = True,
    ) -> Results:
        """`sort` is best, newest, oldest or path. `loose` goes on past the point where relevance ends.
        With `stacks`, the sharpest frame that matches stands for its stack.

        `pose` adds a `pose-like:` term. It has x, y and, if wanted, a confidence for any two or more joints,
        in any unit and with y running down. With `mirror`, its mirror image matches too.
        """
        if sort not in SORTS:
            raise ValueError(f"sort is one of {', '.join(SORTS)}, not {sort!r}.")
        if pose is not None:
            query = self._read(query).narrowed(pose_term(pose, mirror))
        elif not mirror:
            raise ValueError("mirror goes with pose. In a query, pose-like:=41 is not mirrored.")
        read, scope = self._read(query), self._scope(query)
        if scope.size > EXACT_LIMIT:  # In a smaller index, the rest takes too little time to gain by it.
            texts = [each.text for each in read.node.walk() if isinstance(each, About | Looks | Someone)]
            self.networks.encode_ahead(texts)
        found = answer(scope, read, loose)
        verdict = found.verdict
        ids = np.flatnonzero(verdict.matched & scope.visible)
        order = ordered(scope, ids, verdict.scores, sort)
        reasons = only_where(verdict.matched, verdict.reasons)
        prefer = file_preference(found.query.node, scope)
        results = Results(Search(scope, order, found.query, reasons, prefer, found.notes, loose))
        return results.folded() if stacks else results

    def least_sure(self, name: str, count: int = 12) -> Results:
        """The pictures whose answers would teach the most. Each names its person, if need be."""
        scope = self._scope()
        taught = category(scope, name)
        chosen = least_sure(scope, taught, count) if taught else {}

        def reasons(picture: Picture) -> list[Reason]:
            people = tuple(filter(None, [chosen.get(picture.id)]))
            return [Reason(term_for("taught", name), "content", f"may fit “{name}”", people=people)]

        notes = [Note("remark", each) for each in scope.remarks]
        return Results(Search(scope, Order(np.array([*chosen], int)), self._read(""), reasons, notes=notes))

    def explain(self, query: str) -> str:
        """The query as understood, in field syntax that gives the same results."""
        return as_query(self._parse(query))

    def unsure_query(self, query: str) -> str:
        """A query for the unsure pictures that `query` would match but for its terms about people."""
        return self._read(query).unsure.text

    def picture(self, picture_id: int) -> Picture:
        for picture in load_pictures(self.store, [int(picture_id)]):
            return picture
        raise PictureNotFound(f"There is no picture {picture_id} in this index.")

    def pictures(self, ids: Iterable[int]) -> Results:
        """These pictures in this order, without repeats and unknown ids."""
        return Results(Search(self._scope(), Order(np.zeros(0, np.int64)), self._read(""))).of(ids)

    def complete(self, text: str, limit: int = 10) -> list[Completion]:
        """Ways to finish the last term of a query."""
        return complete(self._scope(), text, limit)

    def add_example(self, data: bytes) -> str:
        """Takes a picture file's bytes, and returns a name that serves as an example for a while."""
        return self.examples.add(data)

    def count_verdicts(self) -> dict[str, int]:
        """How many pictures are `person`, `unsure`, `clear` and `corrected`."""
        scope = self._scope()
        count, corrected = scope.columns["count"], scope.columns["is:corrected"]
        masks = {
            "person": scope.with_people,
            "unsure": count == UNSURE,
            "clear": count == 0,
            "corrected": corrected,
        }
        return {name: int(np.count_nonzero(mask & scope.visible)) for name, mask in masks.items()}

    def revision(self) -> int:
        """It rises whenever a picture is added, changed or purged."""
        both = select(func.sum(counters.c.value)).where(counters.c.name.in_(("revision", "purges")))
        with self.store.read() as connection:
            return int(connection.execute(both).scalar_one())

    def warm(self) -> None:
        """Read or build what searches and facets need, so that the first of them is as quick as the rest."""
        scope = self._scope()
        self.search().facets()
        if scope.has_embeddings:
            self.caches.vectors.current()
            self.caches.appearances.current()
            self.networks.encode("people")
        self.caches.poses.current()
        self.caches.shapes.current()
        self.caches.first_letters.current()
        for tags in self.caches.tags.values():
            tags.current()

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read(self, query: str) -> Query:
        return Query(self._parse(query), self._parse, query)

    def _parse(self, query: str) -> Node:
        tags = self.caches.tags
        return parse(query, lambda: tags["column"].current().numbers, lambda: tags["place"].current().numbers)

    def _scope(self, query: str = "") -> Scope:
        return Scope(self.store, self.caches, self.networks, self.examples, query)
