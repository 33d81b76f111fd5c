"""The nodes that match words and content, and so rank what they find."""

import re
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from db.tokens import fold, words
from db.words import COLUMNS, Phrase
from detector.networks.labels import OBJECT_NAMES
from search.arrays import Mask, Vector
from search.content.cutoff import Cutoff, cutoffs
from search.content.examples import UnusableExample
from search.errors import QueryError
from search.picture import Picture
from search.query.filters import Has, Term
from search.query.nodes import NOT_KNOWN, Ask, Node, Or, Reasons, Verdict
from search.reasons import Reason, found_words
from search.scope import Scope

SMALL_WORDS = frozenset((
    "a", "an", "the", "some", "of", "on", "in", "at", "by", "to", "with", "and", "or", "is", "are", "that",
    "who", "which", "from", "for", "photo", "photos", "photograph", "photographs", "picture", "pictures",
    "image", "images",
))  # fmt: skip
"""Bare words need not find these in the metadata, unless there are no others."""

# What a match in the metadata adds to a score. Content adds less than 2, so it orders each rank.
_SUBJECT, _PHRASE, _KEYWORD = 2.0, 4.0, 8.0
_SUBJECT_COLUMNS = tuple(column for column in COLUMNS if column not in ("camera", "rights"))


@dataclass(frozen=True)
class Words(Term):
    """A phrase in the metadata."""

    phrase: Phrase

    def select(self, scope: Scope, ask: Ask) -> Verdict:
        matched = scope.holding(self.phrase)
        anywhere = self.phrase.columns == COLUMNS
        if not (anywhere or self.phrase.prefix or matched.any()):
            scope.unfound.append(self.phrase)
        scores = matched * _PHRASE if anywhere else None
        return Verdict(matched, _words_in(self.term, self.phrase), scores=scores)


@dataclass(frozen=True)
class _Resembles(Term):
    @property
    def vector_searches(self) -> int:
        return 1

    @abstractmethod
    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        """What to compare pictures with, where the results end, and what to call it."""

    def select(self, scope: Scope, ask: Ask) -> Verdict:
        doubts = ~scope.columns["embedded"] * NOT_KNOWN
        if not scope.has_embeddings:
            scope.remarks[
                "No picture here has been analysed by the neural engine, so only metadata is searched, "
                "and looks: and like: find nothing."
            ] = None
            return Verdict(scope.nothing(), self.own_reason, doubts)

        query, cutoff, name = self._example(scope)
        vectors = scope.shelf.vectors.current()
        with scope.store.read() as connection:
            cosines = vectors.cosines(connection, query, ask.within, -np.inf if ask.loose else cutoff.floor)
        end = cutoff.end(cosines, vectors.count)
        matched = cosines > -np.inf if ask.loose else cosines >= end
        scope.ended |= bool((ask.within & scope.columns["embedded"] & ~matched).any())

        def reasons(picture: Picture) -> list[Reason]:
            cosine = cosines[picture.id]
            verb = "looks like" if cosine >= end else "may look like"
            return [Reason(self.term, "content", f"{verb} {name} ({cosine:.2f})")]

        return Verdict(matched, reasons, doubts, np.maximum(cosines, -1).astype(np.float64) + 1)


@dataclass(frozen=True)
class Looks(_Resembles):
    text: str

    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        return scope.examples.of_text(self.text), cutoffs()["text"], f"“{self.text}”"


@dataclass(frozen=True)
class Like(_Resembles):
    example: str
    place: tuple[int, int] = field(compare=False)
    """Its position and length in the query."""

    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        try:
            return scope.examples.of_picture(self.example), cutoffs()["picture"], "the example"
        except UnusableExample as error:
            raise QueryError(str(error), scope.query, *self.place) from error


@dataclass(frozen=True)
class About(Term):
    """Bare words: all of them in the metadata, an object of that name, or a picture that looks like them."""

    text: str

    @property
    def vector_searches(self) -> int:
        return 1

    def select(self, scope: Scope, ask: Ask) -> Verdict:
        ways: list[Node] = [Looks(self.term, self.text)]
        if name := object_name(self.text):
            ways.insert(0, has(name))
        if words(self.text):
            ways.insert(0, _Mentioned(self.term, self.text))
        verdicts = [way.select(scope, ask) for way in ways]
        # A picture that the metadata matched is still ranked by its look, even short of the cut-off.
        scores = [verdict.scores for verdict in verdicts if verdict.scores is not None]
        either = Or.combine(scope, (replace(verdict, scores=None) for verdict in verdicts))
        return replace(either, scores=sum(scores[1:], scores[0]) if scores else None)


@dataclass(frozen=True)
class _Mentioned(Term):
    text: str

    def select(self, scope: Scope, ask: Ask) -> Verdict:
        chunks = [tuple(found) for chunk in self.text.split() if (found := words(chunk))]
        telling = [chunk for chunk in chunks if not SMALL_WORDS.issuperset(chunk)] or chunks
        phrases = [Phrase(chunk) for chunk in dict.fromkeys(telling)]
        matched = scope.holding(*phrases)
        if not matched.any():
            scope.unfound += phrases
            return Verdict(matched, self.own_reason)

        # "apple" is in the camera's name of every iPhone picture, and must not bury the apples.
        ranks: list[tuple[float, Mask]] = [
            (_SUBJECT, scope.holding(*(replace(each, columns=_SUBJECT_COLUMNS) for each in phrases)))
        ]
        if len(chunks) > 1:
            ranks.append((_PHRASE, scope.holding(Phrase(tuple(words(self.text)), _SUBJECT_COLUMNS))))
        ranks.append((_KEYWORD, scope.tagged("keyword", [fold(self.text)])))
        rank = sum((mask * np.uint8(weight) for weight, mask in ranks), np.zeros(scope.size, np.uint8))
        return Verdict(matched, _words_in(self.term, *phrases), scores=rank.astype(np.float64))


def has(name: str) -> Has:
    return Has(f"has:{name.replace(' ', '-')}", "has", (name,))


def object_name(text: str) -> str | None:
    """The detector's name for an object, given in any case and number."""
    return _objects_by_singular().get(_singular(text))


@cache
def _objects_by_singular() -> dict[str, str]:
    plurals = {"knives": "knife", "mice": "mouse"}
    return {
        _singular(typed): name
        for typed, name in [*zip(OBJECT_NAMES, OBJECT_NAMES, strict=True), *plurals.items()]
    }


def _singular(text: str) -> str:
    """Not a stem, by which "training" would be a train."""
    name = " ".join(word for word in words(text) if word not in ("a", "an", "the"))
    return re.sub(r"e?s?$", "", name, count=1).rstrip("s")


def _words_in(term: str, *phrases: Phrase) -> Reasons:
    return lambda picture: found_words(term, phrases, picture.description, picture.relative_files)
