"""What a searcher should know beside the results: what was left out, and what to try next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from search.arrays import Mask
from search.caches.columns import UNANALYSED
from search.query.nodes import NOT_KNOWN, UNSURE_PEOPLE, Node, Verdict
from search.scope import Scope
from search.spelling import respelt
from search.understanding import unsure_query


@dataclass(frozen=True)
class Note:
    kind: Literal["unsure", "unanalysed", "engine", "spelling", "loose", "remark"]
    text: str
    count: int = 0
    """The pictures that it speaks of."""
    query: str | None = None
    """A search that follows it up."""

    def __str__(self) -> str:
        return self.text


def write_notes(scope: Scope, node: Node, verdict: Verdict) -> list[Note]:
    matched = verdict.matched & scope.visible
    notes = [Note("remark", text) for text in scope.remarks]
    if suggestion := respelt(scope, found_any=bool(matched.any())):
        notes.append(Note("spelling", f"Did you mean: {suggestion}", query=suggestion))

    doubts = np.zeros(scope.size, np.uint8) if verdict.doubts is None else verdict.doubts * scope.visible
    unsure, unknown = doubts & UNSURE_PEOPLE > 0, doubts & NOT_KNOWN > 0
    waiting = scope.visible & (scope.columns["count"] == UNANALYSED)
    if more := _count(unsure & ~matched):
        text = f"{_pictures(more, 'more ')} unsure, and left out."
        notes.append(Note("unsure", text, more, unsure_query(node)))
    if within := _count(unsure & matched):
        notes.append(Note("unsure", f"Of these, {_pictures(within)} unsure.", within, unsure_query(node)))

    more, within = _count(unknown & waiting & ~matched), _count(unknown & waiting & matched)
    if more:
        notes.append(Note("unanalysed", f"{_pictures(more, 'more ')} not yet analysed, and may match.", more))
    if within:
        notes.append(Note("unanalysed", f"Of these, {_pictures(within)} not yet analysed.", within))
    if not (more or within) and (total := _count(waiting)):
        notes.append(Note("unanalysed", f"In this index, {_pictures(total)} not yet analysed.", total))

    if (weak := _count(unknown & ~waiting)) and (scope.has_embeddings or not scope.remarks):
        text = (
            f"{_pictures(weak)} without the analysis that this needs. Scan with the neural engine to add it."
        )
        notes.append(Note("engine", text, weak))
    if scope.ended:
        notes.append(Note("loose", "More pictures follow, less certain, in a loose search."))
    return notes


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _pictures(count: int, more: str = "") -> str:
    return f"1 {more}picture is" if count == 1 else f"{count:,} {more}pictures are"
