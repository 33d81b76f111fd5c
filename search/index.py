"""The way into an index."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from db.store import Store
from search.caches.columns import UNSURE
from search.caches.registry import Caches
from search.caches.vectors import EXACT_LIMIT
from search.content.examples import Examples
from search.content.networks import Networks
from search.editing import Editing
from search.errors import PictureNotFound
from search.loading import load_pictures
from search.notes import write_notes
from search.ordering import SORTS, Order, ordered
from search.picture import Picture
from search.query.bodies import bind
from search.query.joints import pose_term
from search.query.meaning import About, Looks
from search.query.nodes import MatchOptions, Node, as_query
from search.query.parser import parse
from search.results import Results, Search
from search.scope import Scope
from search.understanding import open_ended, unsure_query

if TYPE_CHECKING:
    from search.completion import Completion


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
        self.caches = Caches(self.store)
        self.networks = Networks(self.store, None if models is None else Path(models))
        self.examples = Examples(self.store, self.networks, outside_files)

    def search(
        self,
        query: str = "",
        *,
        sort: str = "best",
        loose: bool = False,
        pose: Mapping[str, Sequence[float]] | None = None,
        mirror: bool = True,
    ) -> Results:
        """`sort` is best, newest, oldest or path. `loose` goes on past the point where relevance ends.

        `pose` adds a `pose-like:` term. It has x, y and, if wanted, a confidence for any two or more joints,
        in any unit and with y running down. With `mirror`, its mirror image matches too.
        """
        if sort not in SORTS:
            raise ValueError(f"sort is one of {', '.join(SORTS)}, not {sort!r}.")
        if pose is not None:
            query = f"{open_ended(query, self._parse(query), self._parse)} {pose_term(pose, mirror)}".lstrip()
        elif not mirror:
            raise ValueError("mirror goes with pose. In a query, pose-like:=41 is not mirrored.")
        node = self._parse(query)
        scope = self._scope(query)
        if scope.size > EXACT_LIMIT:  # In a smaller index, the rest takes too little time to gain by it.
            self.networks.encode_ahead([each.text for each in node.walk() if isinstance(each, About | Looks)])
        verdict = bind(node).select(scope, MatchOptions(scope.visible, loose))
        order = ordered(scope, np.flatnonzero(verdict.matched & scope.visible), verdict.scores, sort)
        notes = write_notes(scope, node, verdict)
        return Results(Search(scope, order, self._parse, node, verdict.reasons, notes, loose))

    def explain(self, query: str) -> str:
        """The query as understood, in field syntax that gives the same results."""
        return as_query(self._parse(query))

    def unsure_query(self, query: str) -> str:
        """A query for the unsure pictures that `query` would match but for its terms about people."""
        return unsure_query(self._parse(query))

    def picture(self, picture_id: int) -> Picture:
        for picture in load_pictures(self.store, [int(picture_id)]):
            return picture
        raise PictureNotFound(f"There is no picture {picture_id} in this index.")

    def pictures(self, ids: Iterable[int]) -> Results:
        """These pictures in this order, without repeats and unknown ids."""
        scope = self._scope()
        known = [each for each in dict.fromkeys(ids) if 0 < each < scope.size and scope.visible[each]]
        return Results(Search(scope, Order(np.array(known, np.int64)), self._parse))

    def complete(self, text: str, limit: int = 10) -> "list[Completion]":
        """Ways to finish the last term of a query."""
        from search.completion import complete

        return complete(self._scope(), text, limit)

    def add_example(self, data: bytes) -> str:
        """Takes a picture file's bytes, and returns a name that serves as an example for a while."""
        return self.examples.external.add(data)

    def count_verdicts(self) -> dict[str, int]:
        """How many pictures are `person`, `unsure`, `clear` and `corrected`."""
        columns = self._scope().columns
        counts = columns["count"][columns["visible"]]
        corrected = columns["corrected"] & columns["visible"]
        masks = {
            "person": counts > 0,
            "unsure": counts == UNSURE,
            "clear": counts == 0,
            "corrected": corrected,
        }
        return {name: int(np.count_nonzero(mask)) for name, mask in masks.items()}

    def warm(self) -> None:
        """Read or build what searches and facets need, so that the first of them is as quick as the rest."""
        scope = self._scope()
        self.search().facets()
        if scope.has_embeddings:
            self.caches.vectors.current()
            self.networks.encode("people")
        for cache in (self.caches.poses, self.caches.shapes, self.caches.first_letters):
            cache.current()

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _parse(self, query: str) -> Node:
        return parse(query, lambda: self.caches.tags["column"].current().numbers)

    def _scope(self, query: str = "") -> Scope:
        return Scope(self.store, self.caches, self.networks, self.examples, query)
