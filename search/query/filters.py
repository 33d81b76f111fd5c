"""The nodes that test what is recorded of a picture: counts, dates, places, objects, folders and sets."""

import math
import os
import unicodedata
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from db.schema import set_members
from db.tokens import fold
from search.arrays import Mask, ids_from_text, mask_of, resized
from search.caches.columns import MONTH, UNANALYSED, UNSURE
from search.picture import Picture
from search.query.nodes import NOT_KNOWN, UNSURE_PEOPLE, Doubts, MatchOptions, Node, Verdict
from search.reasons import Reason
from search.scope import Scope

_EARTH_RADIUS = 6_371_009
_NAMED_COPIES = 5


@dataclass(frozen=True)
class Span:
    """Whole numbers from `low` to `high`, both included."""

    low: float = -math.inf
    high: float = math.inf

    def holds(self, values: NDArray[Any]) -> Mask:
        return (values >= self.low) & (values <= self.high)


@dataclass(frozen=True)
class Term(Node):
    term: str
    """Its field syntax."""

    def __str__(self) -> str:
        return self.term


@dataclass(frozen=True)
class Filter(Term):
    known_in: ClassVar[str | None] = None
    """The column that says for which pictures the needed analysis has been done."""

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        return Verdict(self.matches(scope), self.own_reason, self.doubts(scope))

    @abstractmethod
    def matches(self, scope: Scope) -> Mask: ...

    def doubts(self, scope: Scope) -> Doubts | None:
        return ~scope.columns[self.known_in] * NOT_KNOWN if self.known_in else None


@dataclass(frozen=True)
class People(Filter):
    """A range of counts, or `UNSURE` or `UNANALYSED` alone."""

    span: Span

    def matches(self, scope: Scope) -> Mask:
        return self.span.holds(scope.columns["count"])

    def doubts(self, scope: Scope) -> Doubts | None:
        if self.span.low < 0:
            return None
        count = scope.columns["count"]
        doubts: Doubts = (count == UNSURE) * UNSURE_PEOPLE | (count == UNANALYSED) * NOT_KNOWN
        return doubts


@dataclass(frozen=True)
class Between(Filter):
    column: str
    span: Span

    def matches(self, scope: Scope) -> Mask:
        return self.span.holds(np.arange(scope.size) if self.column == "id" else scope.columns[self.column])


@dataclass(frozen=True)
class Skin(Between):
    known_in = "colour_known"


@dataclass(frozen=True)
class Flag(Filter):
    column: str

    def matches(self, scope: Scope) -> Mask:
        return scope.columns[self.column]


@dataclass(frozen=True)
class Colour(Flag):
    known_in = "colour_known"


@dataclass(frozen=True)
class Space(Flag):
    def doubts(self, scope: Scope) -> Doubts:
        doubts: Doubts = (scope.columns["count"] == UNANALYSED) * NOT_KNOWN
        return doubts


@dataclass(frozen=True)
class Unrated(Filter):
    def matches(self, scope: Scope) -> Mask:
        rating = scope.columns["rating"]
        return ~((rating > 0) | (rating < 0))


@dataclass(frozen=True)
class Orientation(Filter):
    sign: int
    """Of width minus height."""

    def matches(self, scope: Scope) -> Mask:
        matched: Mask = np.sign(scope.columns["width"] - scope.columns["height"]) == self.sign
        return matched


@dataclass(frozen=True)
class Taken(Filter):
    """A picture whose date is itself a range matches if any of it lies in the span."""

    span: Span

    def matches(self, scope: Scope) -> Mask:
        first, last = scope.columns["taken_from"], scope.columns["taken_to"]
        return (last >= max(self.span.low, 1)) & (first <= self.span.high)


@dataclass(frozen=True)
class Month(Filter):
    month: int

    def matches(self, scope: Scope) -> Mask:
        first, last = scope.columns["taken_from"] // MONTH, scope.columns["taken_to"] // MONTH
        matched: Mask = (first == last) & (first - first // 100 * 100 == self.month)
        return matched


@dataclass(frozen=True)
class Near(Filter):
    latitude: float
    longitude: float
    metres: float

    def matches(self, scope: Scope) -> Mask:
        angle = min(self.metres / _EARTH_RADIUS, math.pi)
        ids = np.flatnonzero(np.abs(scope.columns["latitude"] - self.latitude) <= math.degrees(angle))
        north = np.radians(scope.columns["latitude"][ids])
        east = np.radians(scope.columns["longitude"][ids] - self.longitude)
        centre = math.radians(self.latitude)
        haversine = (
            np.sin((north - centre) / 2) ** 2 + np.cos(north) * math.cos(centre) * np.sin(east / 2) ** 2
        )
        return mask_of(ids[haversine <= math.sin(angle / 2) ** 2], scope.size)


@dataclass(frozen=True)
class Tagged(Filter):
    """One of a picture's values under the field is, as a whole, one of the folded `keys`."""

    field: str
    keys: tuple[str, ...]

    def matches(self, scope: Scope) -> Mask:
        return scope.tagged(self.field, self.keys)


@dataclass(frozen=True)
class Has(Tagged):
    known_in = "objects_known"


@dataclass(frozen=True)
class InFolder(Filter):
    """Whole names anywhere in a file's path, or an absolute path. A `*` at either end stands for more."""

    pattern: str

    def matches(self, scope: Scope) -> Mask:
        path = os.path.expanduser(self.pattern.strip("*"))
        absolute = os.path.isabs(path) or path.split(os.sep)[0] in (os.curdir, os.pardir)
        if absolute:
            path = os.path.realpath(path) if scope.examples.outside_files else os.path.abspath(path)
        wanted = fold(path).rstrip(os.sep) + ("" if self.pattern.endswith("*") else os.sep)
        keys = scope.caches.tags["folder"].current().keys
        if absolute:
            return scope.tagged("folder", [key for key in keys if (key + os.sep).startswith(wanted)])
        wanted = wanted if self.pattern.startswith("*") else os.sep + wanted
        return scope.tagged("folder", [key for key in keys if wanted in key + os.sep])


@dataclass(frozen=True)
class InSet(Filter):
    name: str

    def matches(self, scope: Scope) -> Mask:
        wanted = unicodedata.normalize("NFC", " ".join(self.name.split())).casefold()
        with scope.store.read() as connection:
            names = connection.scalars(select(set_members.c.name).distinct()).all()
            # Two sets may differ only in an accent.
            chosen = [name for name in names if name.casefold() == wanted]
            chosen = chosen or [name for name in names if fold(name) == fold(wanted)]
            members = select(func.group_concat(set_members.c.picture_id)).where(
                set_members.c.name.in_(chosen)
            )
            ids = ids_from_text(connection.scalar(members))
        if not chosen:
            scope.remarks[f"There is no set named “{self.name}”."] = None
        return mask_of(ids, scope.size)


@dataclass(frozen=True)
class Duplicate(Term):
    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        copies = scope.caches.copies.current()
        groups, stored = resized(copies.groups, scope.size), resized(copies.stored, scope.size)

        def reasons(picture: Picture) -> list[Reason]:
            texts = [f"stored {stored[picture.id]} times"] if stored[picture.id] > 1 else []
            if group := groups[picture.id]:
                others = [str(each) for each in np.flatnonzero(groups == group) if each != picture.id]
                more = f" and {len(others) - _NAMED_COPIES} more" * (len(others) > _NAMED_COPIES)
                texts.append(f"near copy of {', '.join(others[:_NAMED_COPIES])}{more}")
            return [Reason(self.term, "filter", text) for text in texts]

        # Steps larger than any other score keep the pictures of a group side by side.
        scores = np.where(groups, groups, np.arange(scope.size)).astype(np.float32) * -1024
        doubts = (~scope.columns["colour_known"] & (stored < 2)) * NOT_KNOWN
        return Verdict((groups > 0) | (stored > 1), reasons, doubts, scores)
