"""The nodes that match words and content, and so rank what they find."""

import re
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import dropwhile

import numpy as np

from db.tokens import fold, stem, words
from db.words import COLUMNS, Phrase
from detector.networks.labels import OBJECT_NAMES
from search.arrays import NUMBER_BITS, Mask, Scores, Vector
from search.content.cutoff import Cutoff, cutoffs, kind_of
from search.picture import Picture
from search.query.filters import Has, Term
from search.query.nodes import NOT_KNOWN, MatchOptions, Or, Reasons, Verdict
from search.reasons import Reason, found_words
from search.scope import Scope

SMALL_WORDS = frozenset((
    "a", "an", "the", "some", "of", "on", "in", "at", "by", "to", "with", "and", "or", "is", "are", "that",
    "who", "which", "from", "for", "photo", "photos", "photograph", "photographs", "picture", "pictures",
    "image", "images",
))  # fmt: skip
PEOPLE_NOUNS = frozenset(("people", "person", "couple", "couples", "group", "crowd"))
_OPTIONAL = SMALL_WORDS | PEOPLE_NOUNS
"""Bare words need not find these in the metadata, unless there are no others."""

# What a match in the metadata adds to a score, in steps. One word lifts the look-alikes of "Ada on a beach"
# that name Ada. Content adds less than 2 in all, and so only orders each of the higher ranks.
_WORD, _SUBJECT, _PHRASE, _KEYWORD = 1, 32, 64, 128
_STEP = np.float32(0.1)
_TELLING_WORDS = 8
_TELLING_PICTURES = 10_000
"""A word that more pictures hold lifts none of them: it says little, and takes long to list."""
_SUBJECT_COLUMNS = tuple(column for column in COLUMNS if column != "camera")


@dataclass(frozen=True)
class Words(Term):
    """A phrase in the metadata."""

    phrase: Phrase

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        matched = scope.holding(self.phrase)
        anywhere = self.phrase.columns == COLUMNS
        if not (anywhere or self.phrase.prefix or matched.any()):
            scope.unfound.append(self.phrase)
        scores = matched * (_PHRASE * _STEP) if anywhere and matched.any() else None
        return Verdict(matched, _words_in(self.term, self.phrase), scores=scores)


@dataclass(frozen=True)
class _Resembles(Term):
    @property
    def vector_searches(self) -> int:
        return 1

    @abstractmethod
    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        """What to compare pictures with, where the results end, and what to call it."""

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        doubts = ~scope.columns["embedded"] * NOT_KNOWN
        if not scope.has_embeddings:
            scope.remarks[
                "No picture here has been analysed by the neural engine, so only metadata is searched, "
                "and looks: and like: find nothing."
            ] = None
            return Verdict(scope.nothing(), self.own_reason, doubts)

        query, cutoff, name = self._example(scope)
        vectors = scope.caches.vectors.current()
        with scope.store.read() as connection:
            keys, values, end = vectors.cosines(connection, query, options.within, cutoff, options.loose)
        ids = keys >> NUMBER_BITS
        cosines = np.full(max(scope.size, ids.max(initial=0) + 1), -np.inf, np.float32)
        cosines[ids] = values
        cosines = cosines[: scope.size]
        matched = cosines > -np.inf if options.loose else cosines >= end
        scope.ended |= bool((options.within & scope.columns["embedded"] & ~matched).any())

        def reasons(picture: Picture) -> list[Reason]:
            cosine = cosines[picture.id]
            verb = "looks like" if cosine >= end else "may look like"
            return [Reason(self.term, "content", f"{verb} {name} ({cosine:.2f})")]

        return Verdict(matched, reasons, doubts, np.maximum(cosines + 1, 0))


@dataclass(frozen=True)
class Looks(_Resembles):
    text: str

    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        return scope.networks.encode(self.text), cutoffs()[kind_of(self.text)], f"“{self.text}”"

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        verdict = super().select(scope, options)
        if options.loose or kind_of(self.text) != "adult":
            return verdict
        # So low a floor tells people apart, but not people from other things.
        return replace(verdict, matched=verdict.matched & (scope.columns["count"] > 0))


@dataclass(frozen=True)
class Like(_Resembles):
    example: str
    place: tuple[int, int] = field(compare=False)
    """Its position and length in the query."""

    def _example(self, scope: Scope) -> tuple[Vector, Cutoff, str]:
        with scope.example_at(self.place):
            return scope.examples.of_picture(self.example), cutoffs()["picture"], "the example"


@dataclass(frozen=True)
class About(Term):
    """Bare words: all of them in the metadata, an object of that name, or a picture that looks like them."""

    text: str

    @property
    def vector_searches(self) -> int:
        return 1

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        chunks = [tuple(found) for chunk in self.text.split() if (found := words(chunk))]
        telling = [chunk for chunk in chunks if not _OPTIONAL.issuperset(chunk)] or chunks
        phrases = [Phrase(chunk) for chunk in dict.fromkeys(telling)]
        name = object_name(self._core)
        ways = [has(name).select(scope, options)] if name else []
        in_metadata = self._in_metadata(scope, phrases) if phrases else None
        looks = Looks(self.term, self.text).select(scope, options)  # Last: it is still being encoded.
        shown = Or.combine(scope, [*ways, replace(looks, scores=None)])
        if not in_metadata:
            return replace(shown, scores=looks.scores)

        mentioned, scores = in_metadata
        written = _words_in(self.term, *phrases)
        return Verdict(
            mentioned | shown.matched,
            lambda picture: written(picture) + shown.reasons(picture),
            None if shown.doubts is None else shown.doubts * ~mentioned,
            # A match in the metadata is ranked by its look too, even short of the cut-off.
            scores if looks.scores is None else scores + looks.scores,
        )

    @property
    def _core(self) -> str:
        """Of "on a beach", the beach."""
        return " ".join(dropwhile(SMALL_WORDS.__contains__, fold(self.text).split())) or self.text

    def _in_metadata(self, scope: Scope, phrases: list[Phrase]) -> tuple[Mask, Scores]:
        mentioned = scope.holding(*phrases)
        rank = np.zeros(scope.size, np.uint8)
        if len(phrases) > 1:
            for each in phrases[:_TELLING_WORDS]:
                rank += scope.holding(each, most=_TELLING_PICTURES) * np.uint8(_WORD)
        if mentioned.any():
            rank += _of_the_subject(scope, phrases, mentioned) * np.uint8(_SUBJECT)
            if len(phrases) > 1:
                rank += scope.holding(Phrase(tuple(words(self._core)))) * np.uint8(_PHRASE)
            rank += scope.tagged("keyword", [fold(self.text), self._core]) * np.uint8(_KEYWORD)
        else:
            scope.unfound += phrases
        return mentioned, rank * _STEP


def _of_the_subject(scope: Scope, phrases: list[Phrase], mentioned: Mask) -> Mask:
    """Every iPhone picture has "Apple" in its camera's name, and those must not bury the apples."""
    cameras = {stem(word) for name in scope.caches.tags["camera"].current().keys for word in words(name)}
    if not any(cameras.issuperset(map(stem, each.words)) for each in phrases):
        return mentioned
    return scope.holding(*(replace(each, columns=_SUBJECT_COLUMNS) for each in phrases))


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
