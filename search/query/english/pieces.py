"""Cutting a run of words into phrases and free text, and telling what is excluded or an alternative."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from search.query.english.counts import KINDS, least_of
from search.query.english.phrases import Found, Places, find_phrases, find_places
from search.query.english.subjects import attach
from search.query.english.words import (
    ALTERNATIVES,
    ARTICLES,
    COLOURS,
    EXCLUDING,
    LINKS,
    PHOTOS,
    PLACES,
    plain,
)

_REQUEST = re.compile(
    r"(?:please |(?:can|could) you )*(?:(?:(?:show|find|get|give) (?:me|us)|search for|id like"
    r"|(?:im |i am )?looking for|i (?:want|need)|(?:are|is) there|do (?:we|you|i) have) "
    r"(?:(?:all|any|some|the|my) )*)?"
    rf"(?:(?:(?:show|find|get|all|any|some|an?|the|my|only) )+(?=(?:{PHOTOS}|people) ))?"
)
_LIST_GOES_ON = re.compile(
    r"(?:, (?:(?!(?:on|in|at|by|with|no|not|without|n?or|and) )[a-z-]+ ){1,2})+(?:, )?(\w+) "
)


@dataclass(frozen=True)
class Piece:
    """A range of words: a phrase that names a filter, or else free text."""

    start: int
    end: int
    phrase: Found | None = None
    excluded: bool = False
    alternative: bool = False
    """Whether "or" joins it to the piece before."""


def cut(typed: Sequence[str], places: Places) -> list[list[Piece]]:
    """Groups of pieces, each a piece with its alternatives. Filler is in none."""
    groups: list[list[Piece]] = []
    for piece in _Cutter(typed, places).pieces():
        if piece.alternative and groups:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


class _Cutter:
    def __init__(self, typed: Sequence[str], places: Places) -> None:
        self._words = [plain(word) for word in typed]
        phrases = {found.start: found for found in find_phrases(typed)}
        taken = {word for each in phrases.values() for word in range(each.start, each.end)}
        named = (each for each in find_places(typed, places) if taken.isdisjoint(range(each.start, each.end)))
        phrases = dict(sorted((phrases | {each.start: each for each in named}).items()))
        request = _REQUEST.match(" ".join(self._words) + " ")
        self._first = min([request[0].count(" ") if request else 0, *phrases])
        self._phrases = attach(self._words, self._first, phrases)

    def pieces(self) -> list[Piece]:
        pieces = [piece for each in self._untrimmed() if (piece := self._trimmed(each))]
        nouns = sum(self._names_people(each) for each in pieces if not (each.excluded or each.alternative))
        return [self._among_others(piece, pieces) for piece in pieces] if nouns > 1 else pieces

    def _untrimmed(self) -> Iterator[Piece]:
        words, place = self._words, self._first
        opener: str | None = None  # The word that began the exclusion under way.
        alternative = False
        while place < len(words):
            start, phrase = place, self._phrases.get(place)
            if not phrase and self._is_joint(place):
                alternative = words[place] in ALTERNATIVES and not opener
                opener = words[place] if words[place] in EXCLUDING else opener
                place += 1
                continue
            place = phrase.end if phrase else self._end_of_text(start, opener, alternative)
            if opener and phrase and phrase.value == "any":  # "No dogs or people"
                phrase = replace(phrase, value="none")
            nobody = phrase is not None and phrase.value == "none"
            yield Piece(start, place, phrase, bool(opener) and not nobody, alternative)
            opener, alternative = opener or (words[start] if nobody else None), False
            if opener and self._excludes_more(place, opener):
                place += 1
            else:
                opener = None

    def _end_of_text(self, start: int, opener: str | None, alternative: bool) -> int:
        """An exclusion ends at a link or preposition, and so do the cats in "dogs or cats on a beach"."""
        words = self._words
        doing = opener == "not" and words[start].endswith("ing")  # "Not looking at the camera"
        ends: set[str] = set()
        if opener:
            ends = {",", "and", "but"} if doing else (LINKS | PLACES) - {"of"}
        elif alternative and not (LINKS | PLACES) & {*words[max(self._first + 1, start - 3) : start - 1]}:
            ends = (LINKS | PLACES) - {"of"}
        for place in range(start + 1, len(words)):
            if place in self._phrases or self._is_joint(place) or words[place] in ends:
                return place
        return len(words)

    def _excludes_more(self, place: int, opener: str) -> bool:
        """As after "no people" in "no people or cars", and in "without people, cars and dogs"."""
        joint, following, *_ = [*self._words[place : place + 2], "", ""]
        last_joints = ALTERNATIVES | {"and"} if opener == "without" else ALTERNATIVES
        if joint in ALTERNATIVES:
            return bool(following)
        if place + 1 in self._phrases and following != "people":
            return False
        if joint == "," and following not in last_joints:
            listed = _LIST_GOES_ON.match(" ".join(self._words[place : place + 40]) + " ")
            return bool(listed and listed[1] in last_joints)
        if joint == ",":
            return following in ALTERNATIVES
        return joint in last_joints and following not in {"", *LINKS, *ARTICLES, *EXCLUDING}

    def _is_joint(self, place: int) -> bool:
        word, following = self._words[place], "".join(self._words[place + 1 : place + 2])
        if word in ALTERNATIVES:  # A "red or blue car" is a car either way.
            return bool(place and following) and not {self._words[place - 1], following} <= COLOURS
        numbered = word == "no" and following.isdigit() and place + 1 not in self._phrases  # "No. 10"
        return word in EXCLUDING and bool(following) and not numbered

    def _trimmed(self, piece: Piece) -> Piece | None:
        """Without the words that only tied free text to what has become a filter."""
        if piece.phrase:
            return piece
        words, start, end = self._words, piece.start, piece.end
        linked = end == start + 1 or start or words[start + 1] in LINKS | {"taken", "from"}
        if linked and re.fullmatch(PHOTOS, words[start]):
            start += 1
        ties = LINKS | ARTICLES | {"taken"} if start else {"and", ","}
        # "On a beach" finds people on beaches better than "beach" does.
        while start < end and words[start] in ties and words[start] not in ("on", "in", "at"):
            start += 1
        ties = LINKS | ARTICLES | {"taken"} if end < len(words) else {"please", "and", ","}
        while start < end and words[end - 1] in ties:
            end -= 1
        return replace(piece, start=start, end=end) if start < end else None

    def _names_people(self, piece: Piece) -> bool:
        if piece.phrase and piece.phrase.field != "someone":
            return piece.phrase.field == "people" and piece.phrase.value not in ("any", "none")
        return any(re.fullmatch(f"{KINDS}|family", word) for word in self._words[piece.start : piece.end])

    def _among_others(self, piece: Piece, pieces: Sequence[Piece]) -> Piece:
        """In "two men and a child" no number is the count, which is only known to reach each of them."""
        phrase = piece.phrase
        if piece.excluded or not (phrase and phrase.field == "people" and phrase.value[0].isdigit()):
            return piece
        counts = [p.phrase for p in pieces if p.phrase and p.phrase.field == "people" and not p.excluded]
        most = max(least_of(count.value) for count in counts)
        if most > int(phrase.value.split("..")[-1]) and not any(each.alternative for each in pieces):
            return replace(piece, phrase=None)  # "One person in a crowd" is a picture of a crowd.
        beside = self._words[max(0, piece.start - 1) : piece.end + 2]
        clash = len({count.value for count in counts}) > 1 and not any(each.alternative for each in pieces)
        if not (clash or phrase.kept or "and" in beside or "with" in beside[1:]):
            return piece
        return replace(piece, phrase=replace(phrase, value=">=" + phrase.value.partition("..")[0]))
