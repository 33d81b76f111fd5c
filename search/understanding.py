"""A query as it was understood, in parts that can be taken away, and queries made from it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from search.errors import QueryError
from search.query.bodies import Bodies, BodyTerm
from search.query.filters import People
from search.query.likeness import PoseLike
from search.query.meaning import About
from search.query.nodes import EVERYTHING, And, Inferred, Node, Or, all_of, any_of, as_query, conjuncts

_MOST_PARTS_REWORDED = 8


@dataclass(frozen=True)
class Part:
    term: str
    """In field syntax. The terms of any parts, joined by spaces, are a query."""
    label: str
    """Shorter, to show: without the phrase that an inferred filter also accepts."""
    without: str
    """The query without this part, in the user's own words where those mean the same."""


def parts(node: Node, parse: Callable[[str], Node]) -> list[Part]:
    nodes = conjuncts(node)
    terms = [str(each) for each in nodes]
    found = []
    for place, each in enumerate(nodes):
        without = " ".join(terms[:place] + terms[place + 1 :])
        others = nodes[:place] + nodes[place + 1 :]
        if len(nodes) <= _MOST_PARTS_REWORDED and any(isinstance(node, Inferred | About) for node in others):
            without = _reworded(others, parse) or without
        found.append(Part(terms[place], _label(each), without))
    return found


def open_ended(typed: str, node: Node, parse: Callable[[str], Node]) -> str:
    """The query in a form that a term can be added to: as typed, unless an OR or the like would take it."""
    with suppress(QueryError):
        if parse(f"{typed} id:0") == all_of([node, parse("id:0")]):
            return typed.strip()
    return as_query(node)


def unsure_query(node: Node) -> str:
    """The unsure pictures that the query would match, were it not for what it says about people."""
    return f"{as_query(_without_people(node))} people:unsure".lstrip()


def _label(node: Node) -> str:
    if isinstance(node, Inferred):
        meaning = node.meaning
        if isinstance(meaning, Bodies) and meaning.span.low > 1:
            return f"{meaning.span.low:g} × {meaning.each}"
        return str(meaning)
    if isinstance(node, PoseLike) and node.drawn:
        return "drawn pose"
    return node.text if isinstance(node, About) else str(node)


def _wording(node: Node) -> str:
    return node.wording if isinstance(node, Inferred) else node.text if isinstance(node, About) else str(node)


def _reworded(nodes: tuple[Node, ...], parse: Callable[[str], Node]) -> str | None:
    text = ", ".join(map(_wording, nodes))
    for attempt in (text.replace(", ", " "), text):
        with suppress(QueryError):
            if set(map(_meant, conjuncts(parse(attempt)))) == set(map(_meant, nodes)):
                return attempt
    return None


def _meant(node: Node) -> Node:
    return node.meaning if isinstance(node, Inferred) else node


def _without_people(node: Node) -> Node:
    if isinstance(node, And):
        return all_of(map(_without_people, node.parts))
    if isinstance(node, Or) and not any(_without_people(part) == EVERYTHING for part in node.parts):
        return any_of(map(_without_people, node.parts))
    return EVERYTHING if any(isinstance(each, People | BodyTerm | Bodies) for each in node.walk()) else node
