"""Answering a query, with what a searcher should know beside the results and what to try next."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from db.tokens import compose, located_words, words
from db.words import COLUMNS, Phrase, dictionary
from detector.steps import Strength, strength
from search.arrays import Mask
from search.caches.columns import UNANALYSED, UNREADABLE, UNSURE
from search.query.binding import bind
from search.query.english.words import edits, meant
from search.query.filters import Count, InFolder
from search.query.nodes import (
    NOT_KNOWN,
    UNSURE_FACES,
    UNSURE_PEOPLE,
    Inferred,
    MatchOptions,
    Node,
    all_of,
    conjuncts,
    negated,
)
from search.query.parts import Query
from search.query.text import Words
from search.scope import Scope

_MOST_PARTS_TRIED = 8
_MOST_WORDS_RESPELT = 4
_SAME_MEANING = 0.89
"""The embeddings of "famly" and "family" have a higher cosine, and those of "horse" and "house" a lower."""
_SMALL_INDEX = 20_000
"""In a larger one, reading the whole dictionary takes too long, and the first letter is trusted."""

Kind = Literal[
    "unsure", "unanalysed", "unreadable", "engine", "spelling", "relaxed", "empty", "loose", "remark"
]


@dataclass(frozen=True)
class Note:
    kind: Kind
    text: str
    count: int = 0
    """The pictures that it speaks of."""
    query: str | None = None
    """A search that follows it up. If there is a count, it finds just those."""

    def __str__(self) -> str:
        return self.text


def answer(scope: Scope, query: Query, loose: bool) -> "Answer":
    """Its `query` is as it was run, which may be less strict than it was typed."""
    found = Answer(scope, query, loose)
    typed = " ".join(node.wording for node in query.node.walk() if isinstance(node, Inferred))
    slips = filter(meant, re.split(r"[\s,;，、]", typed))
    notes = [Note("remark", f"Read “{word}” as “{meant(word)}”.") for word in slips]
    if not found.matched.any() and (eased := found.least_to_relax()):
        node = all_of(eased.get(part, part) for part in conjuncts(query.node))
        found = Answer(scope, query.edited(node), loose)
        labels = " and ".join(f"“{part.label}”" for part in eased)
        notes.append(Note("relaxed", f"Nothing matches with {labels}, so that is left out."))
    found.notes = list(dict.fromkeys([*notes, *found.own_notes()]))
    return found


class Answer:
    def __init__(self, scope: Scope, query: Query, loose: bool) -> None:
        self._scope = scope
        self._options = MatchOptions(scope.visible, loose)
        self.query = query
        self.verdict = bind(query.node).verdict(scope, self._options)
        self.matched = self.verdict.matched & scope.visible
        self.notes: list[Note] = []

    def least_to_relax(self) -> dict[Node, Node]:
        """Inferred filters and what replaces them, if that finds something. Free text keeps the subject."""
        parts = conjuncts(self.query.node)
        soft: dict[Node, Node] = {p: p.relaxed for p in parts if isinstance(p, Inferred) and p.relaxed}
        if 0 < len(soft) <= _MOST_PARTS_TRIED:
            for eased in [*({part: soft[part]} for part in soft), soft]:
                if self._matches(all_of(eased.get(part, part) for part in parts)).any():
                    return eased
        return {}

    def own_notes(self) -> Iterator[Note]:
        scope, doubts = self._scope, self.verdict.doubts
        doubts = np.zeros(scope.size, np.uint8) if doubts is None else doubts * scope.visible
        yield from (Note("remark", text) for text in list(scope.remarks))
        if suggestion := self._respelt():
            yield Note("spelling", f"Did you mean: {suggestion}", query=suggestion)
        if not self.matched.any():
            yield from self._emptied_by()
        if (doubts & UNSURE_PEOPLE).any():
            yield from self._unsure()
        if (doubts & UNSURE_FACES).any():
            yield from self._unsure_faces()
        yield from self._unanalysed(doubts & NOT_KNOWN > 0)
        if scope.ended:
            yield Note("loose", "More pictures follow, less certain, in a loose search.")

    def _matches(self, node: Node) -> Mask:
        with self._scope.excluding():
            return bind(node).verdict(self._scope, self._options).matched & self._scope.visible

    def _emptied_by(self) -> Iterator[Note]:
        """Names a term that nothing matches, or else the one whose removal finds most."""
        parts = conjuncts(self.query.node)
        if not 1 < len(parts) <= _MOST_PARTS_TRIED:
            return
        barren = [part for part in parts if not self._matches(part).any()]
        others = {part: self.query.without(part) for part in barren or parts}
        counts = {part: _count(self._matches(other.node)) for part, other in others.items()}
        part = max(counts, key=counts.__getitem__)
        if count := counts[part]:
            text = f"No picture matches “{self.query.label(part)}”{'' if barren else ' and the rest'}."
            yield Note("empty", f"{text} Without it, {_pictures(count)} found.", count, others[part].text)
        elif barren:
            labels = " or ".join(f"“{self.query.label(each)}”" for each in barren)
            yield Note("empty", f"No picture matches {labels}.")

    def _unsure(self) -> Iterator[Note]:
        query, unsure = self.query, self.query.unsure
        doubted = self._scope.columns["count"] == UNSURE
        within = (self.matched & doubted).any()
        if more := _count(self._matches(unsure.node) & ~self.matched):
            link = unsure.edited(all_of([unsure.node, negated(query.node)])) if within else unsure
            yield Note("unsure", f"{_pictures(more, 'more ')} unsure, and left out.", more, link.text)
        if within:
            yield self._of_these("unsure", doubted, "people:unsure", "unsure.")

    def _unsure_faces(self) -> Iterator[Note]:
        rest = [
            part
            for part in conjuncts(self.query.node)
            if not any(isinstance(each, Count) and each.column == "faces" for each in part.walk())
        ]
        link = self.query.edited(all_of([*rest, self.query.parse("faces:unsure")]))
        found = self._matches(link.node)
        if (more := _count(found)) and not (found & self.matched).any():
            yield Note(
                "remark", f"{_pictures(more, 'more ')} left out, where a face may show.", more, link.text
            )

    def _unanalysed(self, unknown: Mask) -> Iterator[Note]:
        scope, count = self._scope, self._scope.columns["count"]
        waiting, unreadable = scope.visible & (count == UNANALYSED), count == UNREADABLE
        more, within = _count(unknown & waiting & ~self.matched), unknown & self.matched
        if more:
            yield Note("unanalysed", f"{_pictures(more, 'more ')} not yet analysed, and may match.", more)
        if (within & waiting).any():
            yield self._of_these("unanalysed", waiting, "people:unanalysed", "not yet analysed.")
        elif not more and (total := _count(waiting)):
            text = f"In this index, {_pictures(total)} not yet analysed."
            yield Note("unanalysed", text, total, "people:unanalysed")
        if (within & unreadable).any():
            yield self._of_these("unreadable", unreadable, "people:unreadable", "unreadable.")
        weak = unknown & ~waiting & ~unreadable
        if (total := _count(weak)) and (scope.has_embeddings or not scope.remarks):
            text = f"{_pictures(total)} without the analysis that this needs. {self._advice(weak)}"
            yield Note("engine", text, total)
        if (self.matched & scope.rough).any():
            text = "still rough, from a first look. A full scan ranks and describes better."
            yield self._of_these("remark", scope.rough, "is:rough", text)

    def _of_these(self, kind: Kind, some: Mask, term: str, text: str) -> Note:
        count = _count(self.matched & some)
        return Note(kind, f"Of these, {_pictures(count)} {text}", count, self.query.narrowed(term))

    def _advice(self, weak: Mask) -> str:
        scope = self._scope
        if (weak & scope.needed.get("texts", False)).any():
            return "Scan with --text to add it."
        if (weak & scope.analysed(lambda steps: strength(steps) is Strength.CLASSIC)).any():
            return "Scan with the neural engine to add it."
        return "A scan without --quick adds it." if (weak & scope.rough).any() else "The next scan adds it."

    def _respelt(self) -> str | None:
        """The query with the collection's own words for those that it does not hold."""
        folders = [each for each in self.query.node.walk() if isinstance(each, InFolder)]
        inferred = (each for each in self.query.node.walk() if isinstance(each, Inferred))
        unasked = {each.phrase for node in inferred for each in node.walk() if isinstance(each, Words)}
        doubted = [
            *(each for each in self._scope.unfound if each not in unasked),
            *(Phrase(tuple(words(f.pattern)), ("folder",)) for f in folders if not self._matches(f).any()),
        ]
        single = [replace(each, words=(word,)) for each in doubted for word in each.words if word.isalpha()]
        fixes = {each.words[0]: fix for each in single[:_MOST_WORDS_RESPELT] if (fix := self._nearest(each))}
        text = typed = compose(self._scope.query)
        for word, start, end in reversed(list(located_words(text))):
            if word in fixes and text[end : end + 1] != ":":
                text = text[:start] + fixes[word] + text[end:]
        return text if text != typed and self.query.can_parse(text) else None

    def _nearest(self, phrase: Phrase) -> str | None:
        """The fewest edits away, and of those the most common."""
        scope, [word] = self._scope, phrase.words
        # A bare word need not be in the metadata: "boat" is no slip for "coat" if pictures show boats.
        may_be_meant = phrase.columns == COLUMNS and self.matched.any()
        is_held = phrase.columns != ("folder",) and scope.holding(phrase).any()  # A folder has no stem.
        if is_held or not (5 if may_be_meant else 3) <= len(word) <= 30:
            return None
        most = 1 if len(word) < 7 or may_be_meant else 2
        with scope.store.read() as connection:
            start = word[0] if may_be_meant or scope.size > _SMALL_INDEX else ""
            known = dictionary(connection, start, max(3, len(word) - most), len(word) + most)
        ranked = [
            (distance, -count, other)
            for other in difflib.get_close_matches(word, known, n=12, cutoff=0.65)
            if (distance := edits(word, other)) <= most
            and (count := _count(scope.holding(replace(phrase, words=(other,)))))
        ]
        fix = min(ranked)[2] if ranked else None
        if fix and may_be_meant and scope.has_embeddings:
            return fix if scope.networks.encode(word) @ scope.networks.encode(fix) > _SAME_MEANING else None
        return fix


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _pictures(count: int, more: str = "") -> str:
    return f"1 {more}picture is" if count == 1 else f"{count:,} {more}pictures are"
