"""The nodes that rank pictures or people by how near they are to words, to an example or to a category."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from detector.findings import Joint
from search.arrays import Ids, Mask, Vector, mask_of
from search.caches.columns import hours
from search.caches.people import PersonRows
from search.content import poses, shapes
from search.content.cutoff import Cutoff, cutoffs, for_text, kind_of, reaches
from search.picture import Picture
from search.query.binding import SCORE, BodyTerm, Fit, spread
from search.query.filters import Term
from search.query.nodes import NOT_KNOWN, MatchOptions, Verdict
from search.reasons import Reason
from search.scope import Scope
from search.teaching import Category, category

_SURE = np.float32(0.75)
"""What a look-alike within the cut-off adds to its score, so that no other term lifts a far one above it."""
_OUTFIT = np.float32(2.9)
_SAME_EVENT, _EVENT_HOURS = 0.15, 6
"""What a picture gains by being taken with the example, and after how long that is halved."""
_NEAREST = 20
_NEAREST_SHARE = 0.1
"""An unusual example has nobody within reach. It still gets the nearest, up to this number and share."""
_FARTHER = 2
"""Where the query's other terms leave nobody within reach, the reach grows so many times."""


@dataclass(frozen=True)
class _Resembles(Term):
    @property
    def vector_searches(self) -> int:
        return 1

    @abstractmethod
    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        """What to compare pictures with, where the results end, and what to call it."""

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        unknown = scope.unexamined("embedding")
        if not scope.can_compare():
            return Verdict(scope.nothing(), self.own_reason, unknown * NOT_KNOWN)
        query, cutoff, name = self._example(scope)
        cosines, end = scope.pictures_like(query, cutoff, options.within, options.loose)
        sure = cosines >= end
        matched = cosines > -np.inf if options.loose else sure
        scope.ended |= bool((options.within & ~unknown & ~matched).any())

        def reasons(picture: Picture) -> list[Reason]:
            cosine = cosines[picture.id]
            verb = "looks like" if cosine >= end else "may look like"
            return [Reason(self.term, "content", f"{verb} {name} ({cosine:.2f})")]

        return Verdict(matched, reasons, unknown * NOT_KNOWN, np.maximum(cosines + 1, 0) + sure * _SURE)


@dataclass(frozen=True)
class Looks(_Resembles):
    text: str

    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        embedding = scope.networks.encode(self.text)
        return embedding, for_text(self.text, embedding), f"“{self.text}”"

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        verdict = super().select(scope, options)
        if options.loose or kind_of(self.text) != "adult":
            return verdict
        # So low a floor tells people apart, but not people from other things.
        return replace(verdict, matched=verdict.matched & scope.with_people)


@dataclass(frozen=True)
class Like(_Resembles):
    example: str
    place: tuple[int, int] = field(compare=False)
    """Its position and length in the query."""

    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        with scope.example_at(self.place):
            return scope.examples.of_picture(self.example), cutoffs()["picture"], "the example"


@dataclass(frozen=True)
class Taught(BodyTerm):
    """A category of pictures, or of single people. The user's answers overrule what was learned."""

    name: str
    of_picture = True
    names_person = False

    @property
    def vector_searches(self) -> int:
        return 1

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        if (taught := category(scope, self.name)) is None:
            return Verdict(scope.nothing(), self.own_reason)
        if taught.of_people:
            return BodyTerm.select(replace(self, needs="appearances"), scope, options)
        matched, sure, scores = self._judged(taught, scope, options)

        def reasons(picture: Picture) -> list[Reason]:
            return [Reason(self.term, "content", self._text(sure[picture.id]))]

        doubts = scope.unexamined("embedding") * NOT_KNOWN
        scores += sure * _SURE
        return Verdict(matched, reasons, doubts, scores)

    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        if not ((taught := category(scope, self.name)) and taught.of_people):
            return spread(scope, self.select(scope, options))
        rows, sure, scores = self._judged(taught, scope, options)
        scores += sure * SCORE
        return Fit(rows, lambda _, row: [Reason(self.term, "body", self._text(sure[row]))], scores)

    def _judged(self, taught: Category, scope: Scope, options: MatchOptions) -> tuple[Mask, Mask, Vector]:
        cosines, right, wrong = taught.judge(scope, options.within, options.loose)
        sure = (right | (cosines >= taught.floor)) & ~wrong
        scope.ended |= not options.loose
        return sure | (options.loose & (cosines > -np.inf) & ~wrong), sure, np.maximum(cosines + 1, 0)

    def _text(self, sure: bool) -> str:
        return f"{'fits' if sure else 'may fit'} “{self.name}”"


@dataclass(frozen=True)
class _ByExample(BodyTerm):
    example: str
    place: tuple[int, int] = field(compare=False)
    """Its position and length in the query."""

    @property
    def vector_searches(self) -> int:
        return 1


@dataclass(frozen=True)
class OutfitLike(_ByExample):
    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        with scope.example_at(self.place):
            vector, picture_id = scope.examples.of_outfit(self.example)
        cosines, end = scope.people_like(vector, cutoffs()["outfit"], options.within, options.loose)
        sure, ranked = cosines >= end, cosines > -np.inf
        scope.ended |= not options.loose

        # The cosine counts several times over, since the same person may be a bystander in the next picture.
        scores, taken = np.maximum(cosines * _OUTFIT, 0, dtype=np.float32), scope.columns["taken_from"]
        scores[sure] += SCORE
        if picture_id and picture_id < scope.size and taken[picture_id]:
            apart = np.abs(hours(taken[scope.people.pictures[sure]]) - hours(taken[picture_id]))
            scores[sure] += _SAME_EVENT / (1 + apart / _EVENT_HOURS)

        def reasons(picture: Picture, row: int) -> list[Reason]:
            like = "like" if sure[row] else "less like"
            return [Reason(self.term, "body", f"dressed {like} the example ({cosines[row]:.2f})")]

        return Fit(ranked if options.loose else sure, reasons, scores)


@dataclass(frozen=True)
class _Near(_ByExample):
    mirror: bool
    kind: ClassVar[str]

    @abstractmethod
    def _table(self, scope: Scope) -> PersonRows: ...

    @abstractmethod
    def _distances(self, scope: Scope, table: PersonRows, reach: float) -> Vector:
        """They need be right only within `reach`, and for the nearest."""

    def _found(self, scope: Scope, options: MatchOptions) -> tuple[Ids, Vector]:
        """Keys and distances."""
        table, reach = self._table(scope), np.inf if options.loose else reaches()[self.kind]
        distances = self._distances(scope, table, reach)
        near = np.flatnonzero(distances < reach)
        if len(near) < (fewest := min(_NEAREST, int(_NEAREST_SHARE * len(table)))):
            near = np.sort(np.argpartition(distances, fewest - 1)[:fewest])
            near = near[distances[near] < np.inf]
        scope.ended |= not options.loose and len(near) < len(table)
        table = table.before(scope.size)
        near = near[near < len(table)]
        if not (scope.excludes or options.within[table.pictures[near]].any()):
            table = table.only(options.within[table.pictures])
            distances = self._distances(scope, table, _FARTHER * reach)
            near = np.flatnonzero(distances < _FARTHER * reach)
        return table.keys[near], distances[near]

    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        with scope.example_at(self.place):
            keys, apart = self._found(scope, options)
        (rows, present), reach = scope.people.find(keys), reaches()[self.kind]
        apart, scores = apart[present], np.zeros(len(scope.people), np.float32)
        # Beside what a main person gains, a bystander is as if a fifth of the reach farther away.
        scores[rows] = SCORE + 1.5 / (1 + apart / reach)

        def reasons(picture: Picture, row: int) -> list[Reason]:
            distance = apart[rows.searchsorted(row)]
            like = "like" if distance < reach else "less like"
            return [Reason(self.term, "body", f"{self.kind} {like} the example ({distance:.2f} apart)")]

        return Fit(mask_of(rows, len(scope.people)), reasons, scores)


@dataclass(frozen=True)
class PoseLike(_Near):
    drawn: tuple[tuple[str, Joint], ...] = ()
    """The joints, if they are given in place of a picture. A drawing does not say which way it faces."""
    kind = "pose"

    def joints(self, scope: Scope) -> poses.Joints:
        return dict(self.drawn) or scope.examples.of_pose(self.example)

    def _table(self, scope: Scope) -> PersonRows:
        return scope.caches.poses.current()

    def _distances(self, scope: Scope, table: PersonRows, reach: float) -> Vector:
        turn = self.mirror and bool(self.drawn)
        return poses.distances(table.arrays, self.joints(scope), self.mirror, reach, _NEAREST, turn)


@dataclass(frozen=True)
class ShapeLike(_Near):
    kind = "shape"

    def _table(self, scope: Scope) -> PersonRows:
        return scope.caches.shapes.current()

    def _distances(self, scope: Scope, table: PersonRows, reach: float) -> Vector:
        return shapes.distances(table.arrays, scope.examples.of_shape(self.example), self.mirror)
