"""The nodes that test what is recorded of a picture: counts, dates, places, objects, folders and sets."""

import math
import os
import unicodedata
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from db.schema import set_members
from db.tokens import fold
from search.arrays import Mask, ids_from_text, mask_of, resized
from search.caches.cache import Arrays
from search.caches.columns import MONTH, UNANALYSED, UNCOUNTED, UNSURE, described
from search.caches.records import MAIN
from search.picture import File, Picture
from search.query.nodes import NOT_KNOWN, UNSURE_PEOPLE, Doubts, MatchOptions, Node, Not, Verdict
from search.reasons import Reason
from search.scope import Scope

UNSURE_FACES = np.uint8(4)
"""One more bit of `Doubts`."""

_EARTH_RADIUS = 6_371_009
_NAMED_COPIES = 5


@dataclass(frozen=True)
class Span:
    """Whole numbers from `low` to `high`, both included."""

    low: float = -math.inf
    high: float = math.inf

    def holds(self, values: NDArray[Any]) -> Mask:
        return (values >= self.low) & (values <= self.high)


SOMEONE = Span(low=1)


@dataclass(frozen=True)
class Term(Node):
    term: str
    """Its field syntax."""
    wording: str = field(default="", compare=False, kw_only=True)
    needs: str | None = field(default=None, compare=False, kw_only=True)
    """The finding that it reads. Its field declares this, and the wording."""

    def __str__(self) -> str:
        return self.term

    @property
    def label(self) -> str:
        return self.wording or self.term

    @property
    def negated_label(self) -> str:
        return f"without{self.label[4:]}" if self.label.startswith("with ") else f"not {self.label}"

    def doubts(self, scope: Scope) -> Doubts | None:
        return scope.unexamined(self.needs) * NOT_KNOWN if self.needs else None

    def picks(self, scope: Scope, file: File) -> bool:
        """Whether it matches this one among a picture's files."""
        return False


def file_preference(node: Node, scope: Scope) -> Callable[[File], list[int]]:
    """How well a file meets the query. Where none meets it all, the folder counts first, then the type."""

    def asked(node: Node) -> Iterable[Term]:
        if isinstance(node, Term):
            return [node]
        return () if isinstance(node, Not) else [term for child in node.children for term in asked(child)]

    def preference(file: File) -> list[int]:
        fields = [term.term.partition(":")[0] for term in terms if term.picks(scope, file)]
        return [fields.count("folder"), fields.count("type"), len(fields)]

    terms = asked(node)
    return preference


@dataclass(frozen=True)
class Filter(Term):
    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        return Verdict(self.matches(scope), self.own_reason, self.doubts(scope))

    @abstractmethod
    def matches(self, scope: Scope) -> Mask: ...


@dataclass(frozen=True)
class Between(Filter):
    column: str
    span: Span

    def matches(self, scope: Scope) -> Mask:
        return self.span.holds(np.arange(scope.size) if self.column == "id" else scope.columns[self.column])


@dataclass(frozen=True)
class Count(Between):
    """Of faces: a range of counts, or one of the numbers that stand for none."""

    unsure = UNSURE_FACES

    def doubts(self, scope: Scope) -> Doubts | None:
        if self.span.low < 0:
            return None
        count = scope.columns[self.column]
        doubts: Doubts = (count == UNSURE) * self.unsure | (count <= UNANALYSED) * NOT_KNOWN
        return doubts


@dataclass(frozen=True)
class People(Count):
    """Of all people, or of the main ones. Pictures whose people are prominent and sharp rank first."""

    unsure = UNSURE_PEOPLE

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        matched, doubts = self.matches(scope), self.doubts(scope)
        if doubts is not None and self.column == "count" and self.span in (SOMEONE, Span(0, 0)):
            doubts *= scope.columns["count"] != UNCOUNTED
        scores = scope.columns["subject"] + MAIN * (self.column != "count") if self.span.low > 0 else None
        return Verdict(matched, self.own_reason, doubts, scores)

    def matches(self, scope: Scope) -> Mask:
        anyone = (self.column, self.span) == ("count", SOMEONE)
        return scope.with_people if anyone else super().matches(scope)


@dataclass(frozen=True)
class Flag(Filter):
    def matches(self, scope: Scope) -> Mask:
        return scope.columns[self.term]


@dataclass(frozen=True)
class Rough(Filter):
    def matches(self, scope: Scope) -> Mask:
        return scope.rough


@dataclass(frozen=True)
class Orientation(Filter):
    sign: int
    """Of width minus height."""

    def matches(self, scope: Scope) -> Mask:
        matched: Mask = np.sign(scope.columns["width"] - scope.columns["height"]) == self.sign
        return matched


@dataclass(frozen=True)
class _Described(Filter):
    """A test of the metadata, in which a picture's files may differ. Any one of them will do."""

    @abstractmethod
    def holds(self, columns: Arrays) -> Mask: ...

    def matches(self, scope: Scope) -> Mask:
        matched, copies = self.holds(scope.columns), scope.columns["copies"]
        matched[copies["id"][self.holds(copies)]] = True
        return matched

    def picks(self, scope: Scope, file: File) -> bool:
        return bool(self.holds(described(scope.caches.layout.columns, [(0, file.description)]))[0])


@dataclass(frozen=True)
class Rating(_Described):
    span: Span | None
    """None for the unrated."""

    def holds(self, columns: Arrays) -> Mask:
        rating = columns["rating"]
        return self.span.holds(rating) if self.span else ~((rating > 0) | (rating < 0))


@dataclass(frozen=True)
class Taken(_Described):
    """A picture whose date is itself a range matches if any of it lies in the span."""

    span: Span

    def holds(self, columns: Arrays) -> Mask:
        return (columns["taken_to"] >= max(self.span.low, 1)) & (columns["taken_from"] <= self.span.high)


@dataclass(frozen=True)
class Month(_Described):
    month: int

    def holds(self, columns: Arrays) -> Mask:
        first, last = columns["taken_from"] // MONTH, columns["taken_to"] // MONTH
        matched: Mask = (first == last) & (first - first // 100 * 100 == self.month)
        return matched


@dataclass(frozen=True)
class Near(_Described):
    latitude: float
    longitude: float
    metres: float

    def holds(self, columns: Arrays) -> Mask:
        angle = min(self.metres / _EARTH_RADIUS, math.pi)
        rows = np.flatnonzero(np.abs(columns["latitude"] - self.latitude) <= math.degrees(angle))
        north = np.radians(columns["latitude"][rows])
        east = np.radians(columns["longitude"][rows] - self.longitude)
        centre = math.radians(self.latitude)
        haversine = (
            np.sin((north - centre) / 2) ** 2 + np.cos(north) * math.cos(centre) * np.sin(east / 2) ** 2
        )
        return mask_of(rows[haversine <= math.sin(angle / 2) ** 2], len(columns["latitude"]))


@dataclass(frozen=True)
class Tagged(Filter):
    """One of a picture's values under the field is, as a whole, one of the folded `keys`."""

    field: str
    keys: tuple[str, ...]

    def matches(self, scope: Scope) -> Mask:
        return scope.tagged(self.field, self.keys)

    def picks(self, scope: Scope, file: File) -> bool:
        values = scope.caches.layout.tags[self.field].of_file
        return any(fold(value) in self.keys for value in values(file))


@dataclass(frozen=True)
class InFolder(Filter):
    """Whole names anywhere in a file's path, or an absolute path. A `*` at either end stands for more."""

    pattern: str

    def matches(self, scope: Scope) -> Mask:
        keys = scope.caches.tags["folder"].current().keys
        return scope.tagged("folder", list(filter(self._test(scope), keys)))

    def picks(self, scope: Scope, file: File) -> bool:
        return self._test(scope)(fold(os.path.dirname(file.path)))

    def _test(self, scope: Scope) -> Callable[[str], bool]:
        path = os.path.expanduser(self.pattern.strip("*"))
        absolute = os.path.isabs(path) or path.split(os.sep)[0] in (os.curdir, os.pardir)
        if absolute:
            path = os.path.realpath(path) if scope.examples.outside_files else os.path.abspath(path)
        wanted = fold(path.replace("/", os.sep)).rstrip(os.sep) + os.sep * (not self.pattern.endswith("*"))
        if absolute:
            return lambda key: (key + os.sep).startswith(wanted)
        wanted = wanted if self.pattern.startswith("*") else os.sep + wanted
        return lambda key: wanted in key + os.sep


@dataclass(frozen=True)
class InSet(Filter):
    name: str

    def matches(self, scope: Scope) -> Mask:
        with scope.store.read() as connection:
            chosen = named(self.name, connection.scalars(select(set_members.c.name).distinct()).all())
            members = select(func.group_concat(set_members.c.picture_id))
            ids = ids_from_text(connection.scalar(members.where(set_members.c.name.in_(chosen))))
        if not chosen:
            scope.remarks[f"There is no set named “{self.name}”."] = None
        return mask_of(ids, scope.size)


def named(typed: str, names: Iterable[str]) -> list[str]:
    """Those of the user's names that are meant. Two may differ only in an accent."""
    wanted = unicodedata.normalize("NFC", " ".join(typed.split())).casefold()
    alike = [name for name in names if fold(name) == fold(wanted)]
    return [name for name in alike if name.casefold() == wanted] or alike


@dataclass(frozen=True)
class Duplicate(Term):
    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        copies = scope.caches.copies.current()
        groups, stored = resized(copies["groups"], scope.size), resized(copies["rows"]["stored"], scope.size)

        def reasons(picture: Picture) -> list[Reason]:
            texts = [f"stored {stored[picture.id]} times"] if stored[picture.id] > 1 else []
            if group := groups[picture.id]:
                others = [str(each) for each in np.flatnonzero(groups == group) if each != picture.id]
                more = f" and {len(others) - _NAMED_COPIES} more" * (len(others) > _NAMED_COPIES)
                texts.append(f"near copy of {', '.join(others[:_NAMED_COPIES])}{more}")
            return [Reason(self.term, "filter", text) for text in texts]

        # Steps larger than any other score keep the pictures of a group side by side.
        scores = np.where(groups, groups, np.arange(scope.size)).astype(np.float32) * -1024
        doubts = (scope.unexamined("fingerprint") & (stored < 2)) * NOT_KNOWN
        return Verdict((groups > 0) | (stored > 1), reasons, doubts, scores)
