"""A term, and the nodes that test what is recorded of a picture: numbers, counts, tags and copies."""

import os
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from db.tokens import fold
from search.arrays import Mask, resized
from search.caches.columns import UNANALYSED, UNCOUNTED, UNSURE, described
from search.caches.records import MAIN
from search.picture import File, Picture
from search.query.nodes import (
    NOT_KNOWN,
    UNSURE_FACES,
    UNSURE_PEOPLE,
    Doubts,
    MatchOptions,
    Node,
    Not,
    Verdict,
)
from search.query.values import Span
from search.reasons import Reason
from search.scope import Scope

SOMEONE = Span(low=1)
_NAMED_COPIES = 5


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
class Test(Filter):
    test: Callable[[Scope], Mask] = field(compare=False)

    def matches(self, scope: Scope) -> Mask:
        return self.test(scope)


@dataclass(frozen=True)
class MetadataTest(Filter):
    """A test of the described columns, in which a picture's files may differ. Any one of them will do."""

    test: Callable[[Any], Mask] = field(compare=False)

    def matches(self, scope: Scope) -> Mask:
        matched, copies = self.test(scope.columns), scope.columns["copies"]
        matched[copies["id"][self.test(copies)]] = True
        return matched

    def picks(self, scope: Scope, file: File) -> bool:
        return bool(self.test(described(scope.caches.layout.columns, [(0, file.description)]))[0])


@dataclass(frozen=True)
class Count(Filter):
    """Of people, main people or faces: a range of counts, or one of the numbers that stand for none."""

    column: str
    span: Span

    def matches(self, scope: Scope) -> Mask:
        anyone = (self.column, self.span) == ("count", SOMEONE)
        return scope.with_people if anyone else self.span.holds(scope.columns[self.column])

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        """Pictures whose people are prominent and sharp rank first."""
        count, of_faces = scope.columns[self.column], self.column == "faces"
        doubts = scores = None
        if self.span.low >= 0:
            unsure = UNSURE_FACES if of_faces else UNSURE_PEOPLE
            doubts = (count == UNSURE) * unsure | (count <= UNANALYSED) * NOT_KNOWN
            if self.column == "count" and self.span in (SOMEONE, Span(0, 0)):
                doubts *= count != UNCOUNTED
        if self.span.low > 0 and not of_faces:
            scores = scope.columns["subject"] + MAIN * (self.column != "count")
        return Verdict(self.matches(scope), self.own_reason, doubts, scores)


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
