"""The pictures that a query matched."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from db.pictures import BATCH
from db.store import Store
from search import notebook
from search.arrays import Ids, mask_of
from search.content.poses import Joints
from search.errors import PictureNotFound, QueryError
from search.facets import Facet, FacetValue, count_facets
from search.loading import Prefer, each_path, load_pictures
from search.notes import Note
from search.ordering import Order, best_frames
from search.picture import Picture
from search.query.binding import bind, joining
from search.query.nodes import EVERYTHING, MatchOptions, Reasons, as_query, only_where
from search.query.parts import Part, Query
from search.query.similarity import PoseLike
from search.reasons import Reason
from search.scope import Scope
from search.table import Table

if TYPE_CHECKING:
    import pandas


def _no_reasons(picture: Picture) -> list[Reason]:
    return []


@dataclass(frozen=True)
class Search:
    """What a result and all its slices share."""

    scope: Scope
    order: Order
    query: Query
    reasons: Reasons = _no_reasons
    prefer: Prefer | None = None
    notes: list[Note] = field(default_factory=list)
    loose: bool = False
    frames: Ids | None = None
    """Where stacks are folded, all that matched."""
    origins: Mapping[int, Search] = field(default_factory=dict)
    """By picture, any other search that chose its file and its people."""

    def explain(self, found: list[Picture]) -> list[list[Reason]]:
        """An edit or a scan may number a picture's people anew, so one that has changed is matched again."""
        why = {picture.id: self.reasons(picture) for picture in found}
        named = [picture_id for picture_id, reasons in why.items() if any(each.people for each in reasons)]
        if changed := self.scope.changed(named):
            scope = self.scope.renewed()
            options = MatchOptions(mask_of(np.array(changed), scope.size), self.loose)
            reasons: Reasons = _no_reasons
            with suppress(QueryError):  # Its example may be gone.
                verdict = bind(self.query.node).verdict(scope, options)
                reasons = only_where(verdict.matched, verdict.reasons)
            why |= {picture.id: reasons(picture) for picture in found if options.within[picture.id]}
        return [why[picture.id] for picture in found]


class Results(Sequence[Picture]):
    """Which pictures, and their order, are fixed. Each picture is read only when it is asked for."""

    def __init__(self, search: Search, places: range | None = None) -> None:
        self._search = search
        self._places = range(len(search.order.ids)) if places is None else places

    @property
    def scope(self) -> Scope:
        return self._search.scope

    @property
    def store(self) -> Store:
        return self.scope.store

    @property
    def query(self) -> str:
        return self.scope.query

    @property
    def revision(self) -> int:
        """Of the index, when the search began. It rises whenever a picture is added, changed or purged."""
        return self.scope.stamp.revision + self.scope.stamp.purges

    @property
    def explanation(self) -> str:
        """The query as understood, in field syntax."""
        return as_query(self._search.query.node)

    @property
    def parts(self) -> list[Part]:
        return self._search.query.parts

    @property
    def notes(self) -> list[Note]:
        return self._search.notes

    @property
    def pose(self) -> tuple[Joints, bool] | None:
        """The joints of the query's first `pose-like:`, and whether they are mirrored too."""
        terms = (node for node in self._search.query.node.walk() if isinstance(node, PoseLike))
        return next(((each.joints(self.scope), each.mirror) for each in terms), None)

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
        for search, ids in self._runs():
            pictures = load_pictures(self.store, ids, search.prefer)
            for picture, reasons in zip(pictures, search.explain(pictures), strict=True):
                why = tuple(dict.fromkeys(reasons))
                yield replace(picture, why=why) if why else picture

    def __reversed__(self) -> Iterator[Picture]:
        return iter(self[::-1])

    def __add__(self, other: Results) -> Results:
        """These and then the others, without repeats. Each keeps the file and people that its query chose."""
        origins = {each: search for part in (other, self) for search, ids in part._runs() for each in ids}
        ids = np.array(list(dict.fromkeys([*self.ids.tolist(), *other.ids.tolist()])), np.int64)
        newer = max(self._search, other._search, key=lambda search: search.scope.size)
        return Results(Search(newer.scope, Order(ids), newer.query.edited(EVERYTHING), origins=origins))

    def __repr__(self) -> str:
        return f"<Results: {len(self):,} for {self.explanation!r}>"

    def _repr_html_(self) -> str:
        return notebook.thumbnail_grid(self, list(map(str, self.notes)))

    def of(self, ids: Iterable[int]) -> Results:
        """Any pictures, without repeats and unknown ids, with the files and people that the query chooses."""
        known = [n for n in dict.fromkeys(ids) if 0 < n < self.scope.size and self.scope.visible[n]]
        return Results(replace(self._search, order=Order(np.array(known, np.int64)), frames=None, notes=[]))

    def folded(self) -> Results:
        """Of each stack, only the sharpest frame among these."""
        search = self._search
        order = search.order if self._places == range(len(search.order.ids)) else Order(self.ids)
        frames = order.ids if search.frames is None else search.frames
        return Results(replace(search, order=order.only(best_frames(self.scope, order.ids)), frames=frames))

    def frames(self, picture: Picture) -> int:
        """How many of the pictures that matched it stands for."""
        if self._search.frames is None or picture.stack is None:
            return 1
        return max(1, int(np.count_nonzero(self._stacks == picture.stack)))

    def column(self, name: str) -> NDArray[Any]:
        """A value for each result, from a column that a field declares."""
        return self.scope.columns[name][self.ids]

    def narrowed(self, term: str) -> str:
        """The query with one more term, such as a facet's."""
        return self._search.query.narrowed(term)

    def toggled(self, value: FacetValue) -> tuple[bool, str]:
        """Whether a facet's value is on, and the query with it switched."""
        return self._search.query.toggled(value.term, value.count == len(self))

    def facets(self, limit: int = 12) -> list[Facet]:
        search, whole = self._search, len(self) == len(self._search.order.ids)
        ids = (search.order.ids if search.frames is None else search.frames) if whole else self.ids
        people = joining(search.query.node, self.scope, search.loose)
        return count_facets(self.scope, ids, people, limit, folded=search.frames is not None)

    def paths(self) -> Iterator[str]:
        """Each picture's `path`, several times sooner than by way of the picture."""
        for search, ids in self._runs():
            yield from each_path(self.store, np.array(ids), search.prefer)

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each picture, indexed by id. Needs pandas."""
        table = Table(self)
        return notebook.data_frame(table.header, list(map(table.row, self)))

    def boxes(self) -> NDArray[np.float64]:
        """A row for each counted person: picture id, x, y, width, height, score."""
        return notebook.boxes(self.store, self.ids)

    def joints(self) -> NDArray[np.float64]:
        """For each row of `boxes()`, x, y and confidence of the 14 joints; NaN where one is not known."""
        return notebook.joints(self.store, self.ids)

    @cached_property
    def _stacks(self) -> NDArray[np.int32]:
        stacks: NDArray[np.int32] = self.scope.columns["stack"][self._search.frames]
        return stacks[stacks > 0]

    def _runs(self) -> Iterator[tuple[Search, list[int]]]:
        """The ids in order, a few at a time, each with the search that chose them."""
        own = self._search
        for start in range(0, len(self), BATCH):
            for _, run in groupby(self[start : start + BATCH].ids.tolist(), lambda n: id(own.origins.get(n))):
                ids = list(run)
                yield own.origins.get(ids[0], own), ids
