"""What every node of a query can do, and the nodes that combine others."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from search.arrays import Mask, Scores
from search.reasons import Reason

if TYPE_CHECKING:
    from search.picture import Picture
    from search.scope import Scope

Doubts = NDArray[np.uint8]
UNSURE_PEOPLE = np.uint8(1)
UNSURE_FACES = np.uint8(2)
NOT_KNOWN = np.uint8(4)
"""The bits of `Doubts`: a review might change the answer for a picture, or an analysis might."""

Reasons = Callable[["Picture"], list[Reason]]


@dataclass(frozen=True)
class MatchOptions:
    within: Mask
    """The pictures whose answer still matters. A node answers for all, but spends its effort on these."""
    loose: bool
    verdicts: dict[tuple[Node, bool], Verdict] = field(default_factory=dict)
    """Of the terms that search vectors, so that the notes can try variants of a query at little cost."""


@dataclass(frozen=True)
class Verdict:
    matched: Mask
    reasons: Reasons
    """Why a matched picture is one."""
    doubts: Doubts | None = None
    scores: Scores | None = None
    """Higher is better. They count only where a picture is matched."""


class Node(ABC):
    @abstractmethod
    def select(self, scope: Scope, options: MatchOptions) -> Verdict: ...

    @abstractmethod
    def __str__(self) -> str:
        """The node in field syntax, which parses to the same and can stand beside any other."""

    @property
    def label(self) -> str:
        """In words, for a chip and for why a picture matched."""
        return str(self)

    @property
    def negated_label(self) -> str:
        return f"not {self.label}"

    @property
    def children(self) -> tuple[Node, ...]:
        return ()

    @property
    def vector_searches(self) -> int:
        return sum(child.vector_searches for child in self.children)

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def own_reason(self, picture: Picture) -> list[Reason]:
        return [Reason(str(self), "filter", self.label)]

    def verdict(self, scope: Scope, options: MatchOptions) -> Verdict:
        """As `select`, but no vectors are searched twice."""
        if self.children or not self.vector_searches:
            return self.select(scope, options)
        if (self, options.loose) not in options.verdicts:
            options.verdicts[self, options.loose] = self.select(scope, options)
        return options.verdicts[self, options.loose]


@dataclass(frozen=True)
class Not(Node):
    child: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.child,)

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        with scope.excluding():  # Loosening a search must not exclude more.
            inner = self.child.verdict(scope, replace(options, loose=False))
        return Verdict(~inner.matched, self.own_reason, inner.doubts)

    @property
    def label(self) -> str:
        return self.child.negated_label

    def __str__(self) -> str:
        return f"-{self.child}"


@dataclass(frozen=True)
class _Group(Node):
    parts: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.parts


class And(_Group):
    """With no parts, it matches every picture."""

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        matched = possible = ~scope.nothing()
        doubts: Doubts | None = None
        scores: Scores | None = None
        reasons = []
        for part in sorted(self.parts, key=lambda part: part.vector_searches):  # Filters come first.
            verdict = part.verdict(scope, replace(options, within=options.within & matched))
            matched = matched & verdict.matched
            possible = possible & _joined(np.logical_or, verdict.matched, verdict.doubts)
            doubts = _joined(np.bitwise_or, doubts, verdict.doubts)
            scores = _joined(np.add, scores, verdict.scores)
            reasons.append(verdict.reasons)
        return Verdict(matched, _all(reasons), None if doubts is None else doubts * possible, scores)

    @property
    def label(self) -> str:
        labels = [part.label for part in self.parts]  # "Man holding a dog" has said "holding a dog".
        said = labels[0] if labels and self.parts[0].vector_searches else ""
        return ", ".join(each for each in labels if f" {each}" not in said) or "everything"

    @property
    def negated_label(self) -> str:
        return f"not ({self.label})"

    def __str__(self) -> str:
        return f"({' '.join(map(str, self.parts))})" if self.parts else "*"


class Or(_Group):
    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        return self.combine(scope, (part.verdict(scope, options) for part in self.parts))

    @staticmethod
    def combine(scope: Scope, verdicts: Iterable[Verdict]) -> Verdict:
        matched = certain = scope.nothing()
        doubts: Doubts | None = None
        scores: Scores | None = None
        reasons = []
        for verdict in verdicts:
            matched = matched | verdict.matched
            sure = verdict.matched if verdict.doubts is None else verdict.matched & (verdict.doubts == 0)
            certain = certain | sure
            doubts = _joined(np.bitwise_or, doubts, verdict.doubts)
            if verdict.scores is not None:
                scores = _joined(np.add, scores, verdict.scores * verdict.matched)
            reasons.append(only_where(verdict.matched, verdict.reasons))
        return Verdict(matched, _all(reasons), None if doubts is None else doubts * ~certain, scores)

    @property
    def label(self) -> str:
        return " or ".join(f"({p.label})" if isinstance(p, And) else p.label for p in self.parts)

    @property
    def negated_label(self) -> str:
        return " and ".join(negated(part).label for part in self.parts)

    def __str__(self) -> str:
        return f"({' OR '.join(map(str, self.parts))})"


@dataclass(frozen=True)
class Inferred(Node):
    """A filter that plain English named. It never removes a picture whose metadata holds the typed words."""

    meaning: Node
    also: tuple[Node, ...]
    """What else it accepts: the look of a pose, a count of main people, and those words in the metadata."""
    wording: str = field(compare=False)
    """As it was typed."""
    relaxed: Node | None = field(default=None, compare=False)
    """What takes its place if it leaves nothing."""

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.meaning, *self.also)

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        return Or(self.children).select(scope, options)

    @property
    def label(self) -> str:
        return self.meaning.label

    @property
    def negated_label(self) -> str:
        return negated(self.meaning).label

    def __str__(self) -> str:
        return str(any_of(self.children))


EVERYTHING = And(())


def all_of(nodes: Iterable[Node]) -> Node:
    parts = tuple(dict.fromkeys(part for node in nodes for part in conjuncts(node)))
    return parts[0] if len(parts) == 1 else And(parts)


def any_of(nodes: Iterable[Node]) -> Node:
    parts = tuple(part for node in nodes for part in (node.parts if isinstance(node, Or) else (node,)))
    return parts[0] if len(parts) == 1 else Or(parts)


def negated(node: Node) -> Node:
    return node.child if isinstance(node, Not) else Not(node)


def conjuncts(node: Node) -> tuple[Node, ...]:
    return node.parts if isinstance(node, And) else (node,)


def as_query(node: Node) -> str:
    """Field syntax without the outermost brackets."""
    return " ".join(map(str, node.parts)) if isinstance(node, And) else str(node)


def remembered(mask: Mask) -> Callable[[int], bool]:
    """A test of the mask that takes an eighth of its room. Results keep one for each term of their query."""
    bits = np.packbits(mask, bitorder="little")
    return lambda place: bool(bits[place >> 3] >> (place & 7) & 1)


def only_where(mask: Mask, reasons: Reasons) -> Reasons:
    holds = remembered(mask)
    return lambda picture: reasons(picture) if holds(picture.id) else []


def _all(reasons: Sequence[Reasons]) -> Reasons:
    return lambda picture: [reason for each in reasons for reason in each(picture)]


def _joined(join: np.ufunc, *arrays: NDArray[Any] | None) -> Any:
    given = [array for array in arrays if array is not None]
    return reduce(join, given) if given else None
