"""Editing a query: taking a part away, adding a term, and asking for its unsure pictures.

Each edit is made on the tree. Its text is then found: the user's own words where they parse to that very
tree, and field syntax where they do not.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from search.errors import QueryError
from search.query.binding import Bodies, BodyTerm, bound, signs
from search.query.fields import term
from search.query.filters import Count
from search.query.nodes import EVERYTHING, And, Inferred, Node, Not, Or, all_of, any_of, as_query, conjuncts
from search.query.text import About, Words

_MOST_PARTS_REWORDED = 10
_ANY_TERM = term("id", "0")
_LEFT_OVER = re.compile(r"^[\s,;]+|[\s,;]+$|(?<=[,;])\s*[,;]|\s(?=[\s,;])|\(\s*\)")


@dataclass(frozen=True)
class Part:
    term: str
    """In field syntax. The terms of any parts, joined by spaces, are a query."""
    label: str
    """In words."""
    without: str
    """The query without this part. It matches all that the query does."""


@dataclass(frozen=True)
class Query:
    """A query's tree, and a text that parses to it."""

    node: Node
    parse: Callable[[str], Node]
    text: str

    def edited(self, node: Node) -> "Query":
        wanted = set(conjuncts(node))
        texts = self._texts(node) if len(wanted) <= _MOST_PARTS_REWORDED else ()
        text = next((text for text in texts if self._parts_of(text) == wanted), as_query(node))
        return Query(node, self.parse, text)

    def without(self, part: Node) -> "Query":
        rest = [each for each in conjuncts(self.node) if each != part]
        if _counts_people(part):
            rest = self._uncounted(rest)
        # `-shot:close-up` spoke of one person while `pose:sitting` stood beside it. Alone, it speaks of all.
        freed = [each for each in bound(self.node) if each in rest and each not in bound(all_of(rest))]
        if any(isinstance(node, Not) for each in freed for node in each.walk()):
            rest = [each for each in rest if each not in freed]
            rest.append(any_of([all_of(freed), Bodies(all_of(freed))]))
        return self.edited(all_of(rest))

    @cached_property
    def parts(self) -> list[Part]:
        return [Part(str(each), self.label(each), self.without(each).text) for each in conjuncts(self.node)]

    def label(self, part: Node) -> str:
        """An inferred filter is still that, once it has been written out with its alternatives."""
        if isinstance(part, Or) and isinstance(typed := part.parts[-1], Words):
            for read in self._parts_of(typed.term.removeprefix("text:").strip('"')):
                if isinstance(read, Inferred) and read.also[-1:] == (typed,):
                    return part.parts[0].label
        return part.label

    def narrowed(self, term: str) -> str:
        """With one more term."""
        return f"{self._open_ended} {term}".lstrip()

    def toggled(self, term: str, covers_all: bool) -> tuple[bool, str]:
        """Whether the term is on, and the query with it switched. `covers_all`: every result passes it."""
        for part in reversed(conjuncts(self.node)):  # A term that was added comes off first.
            if str(part) == term or (covers_all and isinstance(part, Inferred) and str(part.meaning) == term):
                return True, self.without(part).text
        return False, self.narrowed(term)

    @cached_property
    def unsure(self) -> "Query":
        """For the unsure pictures that might match once they are reviewed."""
        return self.edited(all_of([_whatever_the_people(self.node), self.parse("people:unsure")]))

    def can_parse(self, text: str) -> bool:
        return EVERYTHING not in self._parts_of(text)

    @cached_property
    def _open_ended(self) -> str:
        """A text that a term can be added to: as typed, unless an OR or the like would take it."""
        wanted = {*conjuncts(self.node), _ANY_TERM}
        texts = (self.text.strip(), f"({self.text.strip()})")
        return next(
            (text for text in texts if self._parts_of(f"{text} {_ANY_TERM}") == wanted), as_query(self.node)
        )

    def _texts(self, node: Node) -> Iterator[str]:
        """Ways to write an edited tree, from the nearest to what was typed."""
        before, after = conjuncts(self.node), conjuncts(node)
        text = self.text
        for gone in (each for each in before if each not in after):
            text = "".join(text.rsplit(_wording(gone), 1))
        text = _LEFT_OVER.sub("", text)
        yield " ".join([text, *(_wording(each) for each in after if each not in before)]).strip()
        wordings = list(map(_wording, after))
        yield " ".join(wordings)
        yield ", ".join(wordings)
        yield " ".join(
            f"({wording})" if wording != str(each) and self._parts_of(wording) == {each} else str(each)
            for each, wording in zip(after, wordings, strict=True)
        )

    def _uncounted(self, parts: list[Node]) -> list[Node]:
        """Of "two people sitting" without its count, "sitting" is left, unless it would join other terms."""
        for place, part in enumerate(parts):
            if isinstance(part, Inferred) and isinstance(part.meaning, Bodies) and part.meaning.span.low > 1:
                for read in self._parts_of(part.wording):
                    widened = [*parts[:place], read, *parts[place + 1 :]]
                    same = isinstance(read, Inferred) and read.children == (part.meaning.each, *part.also)
                    if same and all(signs(read)) and read not in bound(all_of(widened)):
                        return widened
        return parts

    def _parts_of(self, text: str) -> set[Node]:
        with suppress(QueryError):
            return set(conjuncts(self.parse(text)))
        return {EVERYTHING}  # No tree has this as a part.


def _wording(node: Node) -> str:
    return node.wording if isinstance(node, Inferred) else node.text if isinstance(node, About) else str(node)


def _counts_people(node: Node) -> bool:
    counts = (each for each in node.walk() if isinstance(each, Count))
    return any(each.column != "faces" and each.span.low >= 0 for each in counts)


def _whatever_the_people(node: Node) -> Node:
    """Without what only a review could tell. A pose that is also known by its look keeps that."""
    if not (_counts_people(node) or any(isinstance(each, BodyTerm | Bodies) for each in node.walk())):
        return node
    if isinstance(node, And):
        return all_of(map(_whatever_the_people, node.parts))
    if isinstance(node, Inferred) and any(each.vector_searches for each in node.also):
        return any_of(node.also)
    if isinstance(node, Or) and EVERYTHING not in (parts := list(map(_whatever_the_people, node.parts))):
        return any_of(parts)
    return EVERYTHING
