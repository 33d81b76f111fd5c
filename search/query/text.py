"""The nodes that match words: in the metadata, in the picture, or bare."""

import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import dropwhile

import numpy as np

from db.tokens import fold, stem, words
from db.words import COLUMNS, Phrase
from detector.findings import Text
from detector.networks.labels import OBJECT_NAMES
from search.arrays import NUMBER_BITS, Mask, Scores, mask_of
from search.caches.records import Brief
from search.content.cutoff import is_name
from search.picture import File, Picture
from search.query.binding import BodyTerm, Fit
from search.query.filters import Tagged, Term
from search.query.nodes import MatchOptions, Or, Reasons, Verdict
from search.query.similarity import Looks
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
# that name Ada. Content adds less than 3 in all, and so only orders each of the higher ranks.
_WORD, _SUBJECT, _PHRASE, _KEYWORD = 1, 32, 64, 128
_STEP = np.float32(0.1)
_TELLING_WORDS = 8
_TELLING_PICTURES = 10_000
"""A word that more pictures hold lifts none of them: it says little, and takes long to list."""
_INCIDENTAL = ("camera", "folder")
"""Every iPhone picture has "Apple" in its camera's name, and a folder named Street holds bedrooms too."""
_SUBJECT_COLUMNS = tuple(column for column in COLUMNS if column not in _INCIDENTAL)
_MOST_PEOPLE = 256
_CODE = re.compile(r"[\d\W]+|\S+\.[a-z][a-z\d]{1,3}|[a-z]*_?\d{3,}[\w-]*|\w+_\w+", re.IGNORECASE)
"""A number or a file's name, which nothing looks like."""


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

    def picks(self, scope: Scope, file: File) -> bool:
        return bool(found_words(self.term, [self.phrase], file.description, [file.relative]))


def _bearer(text: Text) -> tuple[int, ...]:
    return (text.person,) if text.person else ()


def read_words(picture: Brief) -> list[str]:
    """The tags that `Reads` looks up: each word, and the number of the person who bears it or 0."""
    return [f"{word} {text.person or 0}" for text in picture.texts or () for word in words(text.text)]


@dataclass(frozen=True)
class Reads(BodyTerm):
    """Words that can all be read in the picture or, beside another body term, on that person."""

    phrase: Phrase
    of_picture = True

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        matched = np.logical_and.reduce([scope.tagged("reads", keys) for keys in self._keys(scope)])

        def reasons(picture: Picture) -> list[Reason]:
            return [
                Reason(self.term, "content", f"reads “{each.text}”", people=_bearer(each))
                for each in picture.findings.texts or ()
                if any(map(self._asks_for, words(each.text)))
            ]

        return Verdict(matched, reasons, self.doubts(scope), scope.columns["subject"])

    def fit(self, scope: Scope, options: MatchOptions) -> Fit:
        rows = scope.people["person"].copy()
        for keys in self._keys(scope):
            bearers = [
                np.flatnonzero(scope.tagged("reads", [k])) << NUMBER_BITS | int(k.split()[1]) for k in keys
            ]
            found, _ = scope.people.find(np.concatenate([np.zeros(0, np.int64), *bearers]))
            rows &= mask_of(found, len(rows))
        return self._passing(rows)

    def _keys(self, scope: Scope) -> list[list[str]]:
        """For each word, the tags that the collection has of it."""
        tags = scope.caches.tags["reads"].current()
        tried = ([f"{word} {number}" for number in range(_MOST_PEOPLE)] for word in self.phrase.words)
        keys = [[key for key in each if key in tags.numbers] for each in tried]
        if self.phrase.prefix:
            keys[-1] = [key for key in tags.keys if key.startswith(self.phrase.words[-1])]
        return keys

    def _asks_for(self, word: str) -> bool:
        return word in self.phrase.words or (self.phrase.prefix and word.startswith(self.phrase.words[-1]))


@dataclass(frozen=True)
class About(Term):
    """Bare words: all of them in the metadata or the picture, an object of that name, or a look-alike."""

    text: str
    vector_searches = 1

    def select(self, scope: Scope, options: MatchOptions) -> Verdict:
        phrases, name = self._phrases, object_name(self._core)
        ways = [has(name).select(scope, options)] if name else []
        mentioned, scores = scope.nothing(), np.zeros(scope.size, np.float32)
        if phrases:
            mentioned, scores = self._in_metadata(scope, phrases)
            ways.append(read := self._read(scope, options, phrases))
            scores += read.matched * (_SUBJECT * _STEP)
        if options.loose or name or self._can_be_seen(scope):
            looks = Looks(self.term, self.text).select(scope, options)  # Last: it is still being encoded.
            ways.append(looks)
            # A match in the metadata is ranked by its look too, even short of the cut-off.
            scores += 0 if looks.scores is None else looks.scores
        else:
            scope.ended |= scope.has_embeddings
        shown, written = Or.combine(scope, ways), _words_in(self.term, *phrases)
        return Verdict(
            mentioned | shown.matched,
            lambda picture: (written(picture) if phrases else []) + shown.reasons(picture),
            None if shown.doubts is None else shown.doubts * ~mentioned,
            scores,
        )

    def picks(self, scope: Scope, file: File) -> bool:
        return bool(self._phrases) and all(Words("", each).picks(scope, file) for each in self._phrases)

    @property
    def _phrases(self) -> list[Phrase]:
        chunks = [tuple(found) for chunk in self.text.split() if (found := words(chunk))]
        telling = [chunk for chunk in chunks if not _OPTIONAL.issuperset(chunk)] or chunks
        return [Phrase(chunk) for chunk in dict.fromkeys(telling)]

    @property
    def _core(self) -> str:
        """Of "on a beach", the beach."""
        return " ".join(dropwhile(SMALL_WORDS.__contains__, fold(self.text).split())) or self.text

    def _can_be_seen(self, scope: Scope) -> bool:
        if (is_code := bool(_CODE.fullmatch(self.text))) or not scope.has_embeddings:
            return not is_code
        known = scope.caches.tags["name"].current().stems.issuperset(map(stem, words(self.text)))
        return not is_name(self.text, scope.networks.encode(self.text), known)

    def _read(self, scope: Scope, options: MatchOptions, phrases: list[Phrase]) -> Verdict:
        """Of "bib 502", the number is what can be read."""
        numbers = [each for each in phrases if re.fullmatch(r"\d{2,}", " ".join(each.words))]
        wanted = Phrase(tuple(word for each in numbers or phrases for word in each.words))
        reads = Reads(self.term, wanted, needs="texts" if numbers else None)
        return replace(reads.select(scope, options), scores=None)

    def _in_metadata(self, scope: Scope, phrases: list[Phrase]) -> tuple[Mask, Scores]:
        mentioned = scope.holding(*phrases)
        rank = np.zeros(scope.size, np.uint8)
        if len(phrases) > 1:
            for each in phrases[:_TELLING_WORDS]:
                rank += scope.holding(each, most=_TELLING_PICTURES) * np.uint8(_WORD)
        if mentioned.any():
            rank += _of_the_subject(scope, phrases, mentioned) * np.uint8(_SUBJECT)
            if len(phrases) > 1:
                rank += scope.holding(Phrase(tuple(words(self._core)), _SUBJECT_COLUMNS)) * np.uint8(_PHRASE)
            rank += scope.tagged("keyword", [fold(self.text), self._core]) * np.uint8(_KEYWORD)
        else:
            scope.unfound += phrases
        return mentioned, rank * _STEP


def _of_the_subject(scope: Scope, phrases: list[Phrase], mentioned: Mask) -> Mask:
    """Most words are in no camera's or folder's name, and need no second look-up."""
    known = [scope.caches.tags[field].current().stems for field in _INCIDENTAL]
    if not any(stems.issuperset(map(stem, each.words)) for each in phrases for stems in known):
        return mentioned
    return scope.holding(*(replace(each, columns=_SUBJECT_COLUMNS) for each in phrases))


def has(name: str) -> Tagged:
    return Tagged(f"has:{name.replace(' ', '-')}", "has", (name,), wording=f"with {name}", needs="objects")


def object_name(text: str) -> str | None:
    """The detector's name for an object, given in any case and number."""
    return _objects_by_singular().get(_singular(text))


@cache
def _objects_by_singular() -> dict[str, str]:
    names = {name: name for name in OBJECT_NAMES} | {"knives": "knife", "mice": "mouse"}
    return {_singular(typed): name for typed, name in names.items()}


def _singular(text: str) -> str:
    """Not a stem, by which "training" would be a train."""
    name = " ".join(word for word in words(text) if word not in ("a", "an", "the"))
    return re.sub(r"e?s?$", "", name, count=1).rstrip("s")


def _words_in(term: str, *phrases: Phrase) -> Reasons:
    return lambda picture: found_words(term, phrases, picture.description, picture.relative_files)
