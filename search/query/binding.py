"""The nodes that test people, and the rule that those side by side test one and the same person.

Such a group is tested on a row for each person. Any term about the whole picture within it holds for all of
that picture's people.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import ClassVar

import numpy as np

from search.arrays import Mask, Scores, mask_of
from search.caches.columns import UNANALYSED
from search.picture import Picture
from search.query.filters import SOMEONE, Term
from search.query.nodes import (
    EVERYTHING,
    NOT_KNOWN,
    And,
    Inferred,
    MatchOptions,
    Node,
    Not,
    Or,
    Verdict,
    as_query,
    conjuncts,
    remembered,
)
from search.query.values import Span
from search.query.wording import compares
from search.reasons import Reason
from search.scope import Scope

SCORE = np.float32(3)
"""What a body term that fits adds to a score: more than a look can, and less than a match in the metadata."""
_NO_SCORE = np.float32(0)
_MOST_INDIVIDUALS = 6
"""Any more are not told apart: each doubles the work."""


@dataclass(frozen=True)
class Fit:
    """A `Verdict` with a place for each row of `Scope.people`."""

    rows: Mask
    reasons: Callable[[Picture, int], list[Reason]]
    scores: Scores | np.float32 = _NO_SCORE
    """One number, where all who fit score alike."""


@dataclass(frozen=True)
class BodyTerm(Term):
    of_picture: ClassVar[bool] = False
    """Whether it may be about the whole picture. Such terms need one of the others to bind them."""
    names_person: ClassVar[bool] = True
    """Whether the negated terms beside it are about its person."""

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        return _verdict(scope, _fit(self, scope, options), self)

    @abstractmethod
    def fit(self, scope: Scope, options: MatchOptions) -> Fit: ...

    def _passing(self, rows: Mask) -> Fit:
        return Fit(rows, lambda picture, row: [Reason(self.term, "body", self.label)], SCORE)


@dataclass(frozen=True)
class BodyTest(BodyTerm):
    test: Callable[[Scope], Mask] = field(compare=False)

    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        return self._passing(self.test(scope))


@dataclass(frozen=True)
class Bodies(Node):
    """So many of a picture's people fit `each`. No term outside it describes the same people."""

    each: Node
    span: Span = SOMEONE
    count: str = ">=1"
    """The span as it is written."""

    @property
    def children(self) -> tuple[Node]:
        return (self.each,)

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        fit = _fit(self.each, scope, options)
        fit = replace(fit, rows=fit.rows & scope.people["person"])
        counts = np.bincount(scope.people.pictures.compress(fit.rows), minlength=scope.size)
        matched = self.span.holds(counts) & (scope.columns["count"] >= 0)
        return replace(_verdict(scope, fit, self), matched=matched)

    @property
    def label(self) -> str:
        many = "someone" if self.span == SOMEONE else compares("{} people", "{} person")(self.count)
        return many if self.each == EVERYTHING else f"{many}: {self.each.label}"

    @property
    def negated_label(self) -> str:
        return self.label.replace("someone", "nobody", 1) if self.span == SOMEONE else f"not {self.label}"

    def __str__(self) -> str:
        each = as_query(self.each)
        return f"bodies:({each if each and self.span == SOMEONE else f'{self.count} {each}'.rstrip()})"


class Individual(Bodies):
    """Someone fits `each`, and is not needed for another such term beside it."""

    def __str__(self) -> str:
        return f"individual:({as_query(self.each) or '*'})"


class _DifferentPeople(And):
    """Each of these `Individual` terms has a person of its own, unless one of its alternatives holds.

    By Hall's theorem that is so if any k of them are met by at least k people.
    """

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        people, matched, asked = scope.people, ~scope.nothing(), []
        for part in self.parts:
            individual, *others = _ways(part)
            rows = _fit(individual.children[0], scope, options).rows & people["person"]
            asked.append((rows, ~Or(tuple(others)).select(scope, options).matched))
        for some in (some for k in range(1, len(asked)) for some in combinations(asked, k + 1)):
            rows, needed = zip(*some, strict=True)
            counts = np.bincount(people.pictures.compress(np.any(rows, axis=0)), minlength=scope.size)
            matched &= counts >= np.sum(needed, axis=0, dtype=np.int8)
        return Verdict(matched, lambda picture: [])

    @property
    def label(self) -> str:
        return "different people"


class _OnePerson(And):
    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        return _verdict(scope, _fit(self, scope, options), self)


def bind(node: Node) -> Node:
    """The query with the body terms that stand side by side gathered, to be tested on one person.

    Negated terms with no other beside them name no person, and stay the complement of what they negate.
    """
    if not (list(signs(node)) or any(isinstance(each, Individual) for each in node.walk())):
        return node
    if isinstance(node, Not):
        return Not(bind(node.child))
    if isinstance(node, Or | Inferred):
        return Or(tuple(map(bind, node.children)))
    if not isinstance(node, And):
        return node
    group = _about_people(node)
    others = [bind(part) for part in node.parts if part not in group]  # They go first, and narrow the search.
    individuals = tuple(part for part in others if isinstance(_ways(part)[0], Individual))
    if individuals[1:]:
        others.append(_DifferentPeople(individuals[:_MOST_INDIVIDUALS]))
    return And((*others, *([_OnePerson(group)] if _binds(group) else map(bind, group))))


def joining(node: Node, scope: Scope, loose: bool) -> Mask | None:
    """The people whom one more body term beside the query would test.

    It is None if that term would change what the query's other terms mean.
    """
    group = _about_people(node)
    if not (_binds(group) or all(asked and not term.of_picture for term, asked in _body_terms(node))):
        return None
    return _fit(And(group), scope, MatchOptions(scope.visible, loose)).rows


def signs(node: Node) -> Iterator[bool]:
    """For each body term that may share its person with others, whether it stands under no NOT."""
    return (asked for _, asked in _body_terms(node))


def bound(node: Node) -> tuple[Node, ...]:
    """The parts that describe one and the same person."""
    return group if _binds(group := _about_people(node)) else ()


def _ways(node: Node) -> tuple[Node, ...]:
    return node.parts if isinstance(node, Or) else (node,)


def _about_people(node: Node) -> tuple[Node, ...]:
    return tuple(part for part in conjuncts(node) if list(signs(part)))


def _binds(group: tuple[Node, ...]) -> bool:
    terms = list(_body_terms(And(group)))
    named = any(asked and term.names_person for term, asked in terms)
    return len(group) > 1 and named and not all(term.of_picture for term, _ in terms)


def _body_terms(node: Node, asked: bool = True) -> Iterator[tuple[BodyTerm, bool]]:
    if isinstance(node, BodyTerm):
        yield node, asked
    elif not isinstance(node, Bodies):
        for child in node.children:
            yield from _body_terms(child, asked and not isinstance(node, Not))


def spread(scope: Scope, verdict: Verdict) -> Fit:
    """What holds for a picture holds for all its people."""
    pictures, why = scope.people.pictures, verdict.reasons
    scores = _NO_SCORE if verdict.scores is None else verdict.scores.take(pictures)
    return Fit(verdict.matched.take(pictures), lambda picture, row: why(picture), scores)


def _fit(node: Node, scope: Scope, options: MatchOptions) -> Fit:
    if isinstance(node, BodyTerm):
        search = partial(node.fit, scope, options)
        return scope.once((node, options.loose), search) if node.vector_searches else search()
    if not list(signs(node)):
        return spread(scope, node.select(scope, options))
    if isinstance(node, Not):
        with scope.excluding():
            inner = _fit(node.child, scope, replace(options, loose=False))
        return Fit(~inner.rows, lambda picture, row: [Reason(str(node), "body", node.label)])

    either = isinstance(node, Or | Inferred)
    rows, said = np.full(len(scope.people), not either), []
    scores: Scores | np.float32 = _NO_SCORE
    for fit in (_fit(part, scope, options) for part in node.children):
        (np.logical_or if either else np.logical_and)(rows, fit.rows, out=rows)
        scores = scores + (fit.scores * fit.rows if either else fit.scores)
        said.append((remembered(fit.rows), fit.reasons))

    def reasons(picture: Picture, row: int) -> list[Reason]:
        return [each for fits, why in said if fits(row) for each in why(picture, row)]

    return Fit(rows, reasons, scores)


def _verdict(scope: Scope, fit: Fit, node: Node) -> Verdict:
    """A picture matches, and scores, as its best person does. Of those who fit, the main ones are best."""
    people, why = scope.people, fit.reasons
    rows = np.flatnonzero(fit.rows)
    pictures, own = people.pictures[rows], np.broadcast_to(fit.scores, len(people))[rows]
    own = own + people["rank"][rows] * (own >= SCORE)
    scores = np.zeros(scope.size, np.float32)
    np.maximum.at(scores, pictures, own)
    fits, is_best = remembered(fit.rows), remembered(mask_of(rows[own == scores[pictures]], len(people)))

    def reasons(picture: Picture) -> list[Reason]:
        named: dict[Reason, list[int]] = {}
        for row in sorted(filter(fits, people.rows_of(picture.id)), key=is_best, reverse=True):
            for reason in why(picture, row):
                named.setdefault(reason, []).append(people.number(row))
        return [_naming(reason, numbers) for reason, numbers in named.items()] or node.own_reason(picture)

    unknown = scope.columns["count"] <= UNANALYSED
    for needed in {term.needs for term in node.walk() if isinstance(term, BodyTerm) and term.needs}:
        unknown |= scope.unexamined(needed) & scope.with_people
    return Verdict(mask_of(pictures, scope.size), reasons, unknown * NOT_KNOWN, scores)


def _naming(reason: Reason, numbers: list[int]) -> Reason:
    people = tuple(dict.fromkeys(filter(None, numbers)))
    if reason.kind != "body" or not people:
        return reason
    who = f"{'people' if people[1:] else 'person'} {', '.join(map(str, people))}"
    return replace(reason, text=f"{who}: {reason.text}", people=people)
