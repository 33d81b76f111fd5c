"""The pictures that a query matched."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, overload

import numpy as np
from numpy.typing import NDArray

from db.store import Store
from search import notebook
from search.arrays import Ids
from search.content.poses import Joints
from search.errors import PictureNotFound
from search.facets import Facet, count_facets
from search.loading import each_path, load_pictures
from search.notes import Note
from search.ordering import Order
from search.picture import Picture
from search.query.bodies import joining
from search.query.likeness import PoseLike
from search.query.nodes import EVERYTHING, Node, Reasons, as_query
from search.scope import Scope
from search.understanding import Part, open_ended, parts

if TYPE_CHECKING:
    import pandas

_BATCH = 200


@dataclass(frozen=True)
class Search:
    """What a result and all its slices share."""

    scope: Scope
    order: Order
    parse: Callable[[str], Node]
    node: Node = EVERYTHING
    reasons: Reasons = lambda picture: []
    notes: list[Note] = field(default_factory=list)
    loose: bool = False


class Results(Sequence[Picture]):
    """Which pictures, and their order, are fixed. Each picture is read only when it is asked for."""

    def __init__(self, search: Search, places: range | None = None) -> None:
        self._search = search
        self._places = range(len(search.order.ids)) if places is None else places

    @property
    def store(self) -> Store:
        return self._search.scope.store

    @property
    def query(self) -> str:
        return self._search.scope.query

    @property
    def revision(self) -> int:
        """Of the index, when the search began. It rises whenever a picture is added, changed or purged."""
        stamp = self._search.scope.stamp
        return stamp.revision + stamp.purges

    @property
    def index_size(self) -> int:
        """One more than the highest id in the index, when the search began."""
        return self._search.scope.size

    @property
    def explanation(self) -> str:
        """The query as understood, in field syntax."""
        return as_query(self._search.node)

    @cached_property
    def parts(self) -> list[Part]:
        return parts(self._search.node, self._search.parse)

    @property
    def notes(self) -> list[Note]:
        return self._search.notes

    @property
    def pose(self) -> tuple[Joints, bool] | None:
        """The joints of the query's first `pose-like:`, and whether they are mirrored too."""
        terms = (node for node in self._search.node.walk() if isinstance(node, PoseLike))
        return next(((term.joints(self._search.scope), term.mirror) for term in terms), None)

    @property
    def ids(self) -> Ids:
        places = self._places
        if not places:
            return np.zeros(0, np.int64)
        first = self._search.order.first(max(places[0], places[-1]) + 1)
        return first[np.arange(places.start, places.stop, places.step)]

    def __len__(self) -> int:
        return len(self._places)

    @overload
    def __getitem__(self, place: int) -> Picture: ...

    @overload
    def __getitem__(self, place: slice) -> Results: ...

    def __getitem__(self, place: int | slice) -> Picture | Results:
        if isinstance(place, slice):
            return Results(self._search, self._places[place])
        place = operator.index(place)
        if not -len(self) <= place < len(self):
            raise IndexError(f"There are {len(self)} results.")
        for picture in self[place : place + 1 or None]:
            return picture
        raise PictureNotFound("That picture has left the index since the search.")

    def __iter__(self) -> Iterator[Picture]:
        """Passes over a picture that has left the index since the search."""
        for start in range(0, len(self), _BATCH):
            for picture in load_pictures(self.store, self[start : start + _BATCH].ids.tolist()):
                why = tuple(dict.fromkeys(self._search.reasons(picture)))
                yield replace(picture, why=why) if why else picture

    def __reversed__(self) -> Iterator[Picture]:
        return iter(self[::-1])

    def __repr__(self) -> str:
        return f"<Results: {len(self):,} for {self.explanation!r}>"

    def _repr_html_(self) -> str:
        return notebook.thumbnail_grid(self)

    def narrowed(self, term: str) -> str:
        """The query with one more term, such as a facet's."""
        return f"{self._open_ended} {term}".lstrip()

    @cached_property
    def _open_ended(self) -> str:
        return open_ended(self.query, self._search.node, self._search.parse)

    def facets(self, limit: int = 12) -> list[Facet]:
        search = self._search
        ids = search.order.ids if len(self) == len(search.order.ids) else self.ids
        return count_facets(search.scope, ids, joining(search.node, search.scope, search.loose), limit)

    def paths(self) -> Iterator[str]:
        """Each picture's `path`, several times sooner than by way of the picture."""
        return each_path(self.store, self.ids)

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each picture, indexed by id. Needs pandas."""
        return notebook.data_frame(self)

    def boxes(self) -> NDArray[np.float64]:
        """A row for each counted person: picture id, x, y, width, height, score."""
        return notebook.boxes(self)

    def joints(self) -> NDArray[np.float64]:
        """For each row of `boxes()`, x, y and confidence of the 14 joints; NaN where one is not known."""
        return notebook.joints(self)
