"""The nodes that rank pictures or people by how near they are to words, to an example or to a category."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from search.arrays import Vector, mask_of
from search.caches.columns import hours
from search.caches.people import PersonRows
from search.content import poses, shapes
from search.content.cutoff import Cutoff, cutoffs, fitted, for_text, kind_of
from search.content.examples import UnusableExample
from search.errors import QueryError
from search.picture import Picture
from search.query.binding import SCORE, BodyTerm, Fit, spread
from search.query.filters import Term
from search.query.nodes import NOT_KNOWN, MatchOptions, Verdict
from search.query.values import Value
from search.reasons import Reason
from search.scope import Scope
from search.teaching import Category, category

T = TypeVar("T")
_Measure = Callable[[PersonRows, float], Vector]
"""Distances, which need be right only within the given reach, and for the nearest."""

_SURE = np.float32(0.75)
"""What a look-alike within the cut-off adds to its score, so that no other term lifts a far one above it."""
_OUTFIT = np.float32(2.9)
_SAME_EVENT, _EVENT_HOURS = 0.15, 6
"""What a picture gains by being taken with the example, and after how long that is halved."""
_NEAREST = 20
_NEAREST_SHARE = 0.1
"""An unusual example has nobody within reach. It still gets the nearest, up to this number and share."""
_REACHES = fitted("reach", dict[str, float])
"""The distances at which results by `pose` and by `shape` end."""
_FARTHER = 2
"""Where the query's other terms leave nobody within reach, the reach grows so many times."""


@dataclass(frozen=True)
class _Resembles(Term):
    vector_searches = 1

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
class _ByExample(Term):
    example: Value = field(compare=False)
    vector_searches = 1

    def _read(self, scope: Scope, read: Callable[[str], T]) -> T:
        try:
            return read(self.example.raw)
        except UnusableExample as error:
            raise QueryError(str(error), scope.query, *self.example.place) from error


class Like(_ByExample, _Resembles):
    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        return self._read(scope, scope.examples.of_picture), cutoffs()["picture"], "the example"


@dataclass(frozen=True)
class Taught(BodyTerm):
    """A category of pictures, or of single people. The user's answers overrule what was learned."""

    name: str
    of_picture = True
    names_person = False
    vector_searches = 1

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        if (taught := self._category(scope)) is None:
            return Verdict(scope.nothing(), self.own_reason)
        if taught.of_people:
            return BodyTerm.select(replace(self, needs="appearances"), scope, options)
        fit, doubts = self._judged(taught, scope, options), scope.unexamined("embedding") * NOT_KNOWN
        why, scores = fit.reasons, np.asarray(fit.scores)
        return Verdict(fit.rows, lambda picture: why(picture, picture.id), doubts, scores)

    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        if (taught := self._category(scope)) and taught.of_people:
            return self._judged(taught, scope, options)
        return spread(scope, self.select(scope, options))

    def _category(self, scope: Scope) -> Category | None:
        return scope.once(self.term, lambda: category(scope, self.name))

    def _judged(self, taught: Category, scope: Scope, options: MatchOptions) -> Fit:
        """Its rows are pictures or people, as the category's are."""
        cosines, right, wrong = taught.judge(scope, options.within, options.loose)
        sure = (right | (cosines >= taught.floor)) & ~wrong
        scope.ended |= not options.loose

        def reasons(picture: Picture, row: int) -> list[Reason]:
            text = f"{'fits' if sure[row] else 'may fit'} “{self.name}”"
            return [Reason(self.term, "body" if taught.of_people else "content", text)]

        scores = np.maximum(cosines + 1, 0) + sure * (SCORE if taught.of_people else _SURE)
        return Fit(sure | (options.loose & (cosines > -np.inf) & ~wrong), reasons, scores)


class OutfitLike(_ByExample, BodyTerm):
    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        vector, picture_id = self._read(scope, scope.examples.of_outfit)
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


class _Near(_ByExample, BodyTerm):
    """People within reach of a pose or a shape."""

    @property
    def mirror(self) -> bool:
        return not self.example.operator

    def _nearest(
        self, scope: Scope, options: MatchOptions, kind: str, table: PersonRows, measure: _Measure
    ) -> Fit:
        usual = _REACHES[kind]
        reach = np.inf if options.loose else usual
        distances = measure(table, reach)
        near = np.flatnonzero(distances < reach)
        if len(near) < (fewest := min(_NEAREST, int(_NEAREST_SHARE * len(table)))):
            near = np.sort(np.argpartition(distances, fewest - 1)[:fewest])
            near = near[distances[near] < np.inf]
        scope.ended |= not options.loose and len(near) < len(table)
        table = table.before(scope.size)
        near = near[near < len(table)]
        if not (scope.excludes or options.within[table.pictures[near]].any()):
            table = table.only(options.within[table.pictures])
            distances = measure(table, _FARTHER * reach)
            near = np.flatnonzero(distances < _FARTHER * reach)

        rows, present = scope.people.find(table.keys[near])
        apart, scores = distances[near][present], np.zeros(len(scope.people), np.float32)
        # Beside what a main person gains, a bystander is as if a fifth of the reach farther away.
        scores[rows] = SCORE + 1.5 / (1 + apart / usual)

        def reasons(picture: Picture, row: int) -> list[Reason]:
            distance = apart[rows.searchsorted(row)]
            like = "like" if distance < usual else "less like"
            return [Reason(self.term, "body", f"{kind} {like} the example ({distance:.2f} apart)")]

        return Fit(mask_of(rows, len(scope.people)), reasons, scores)


@dataclass(frozen=True)
class PoseLike(_Near):
    drawn: poses.Joints | None = field(default=None, compare=False)
    """The joints, if they are given in place of a picture. A drawing does not say which way it faces."""

    def joints(self, scope: Scope) -> poses.Joints:
        return self.drawn or self._read(scope, scope.examples.of_pose)

    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        def measure(table: PersonRows, reach: float) -> Vector:
            return poses.distances(table.arrays, joints, self.mirror, reach, _NEAREST, turn)

        joints, turn = self.joints(scope), self.mirror and bool(self.drawn)
        return self._nearest(scope, options, "pose", scope.caches.poses.current(), measure)


class ShapeLike(_Near):
    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        def measure(table: PersonRows, reach: float) -> Vector:
            return shapes.distances(table.arrays, shape, self.mirror)

        shape = self._read(scope, scope.examples.of_shape)
        return self._nearest(scope, options, "shape", scope.caches.shapes.current(), measure)
