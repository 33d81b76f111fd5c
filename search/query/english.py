"""Plain English: the phrases that name filters become those filters, and the rest is free text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from search.content.prompts import PROMPTS
from search.query import readers
from search.query.bodies import Bodies
from search.query.body_phrases import EXCLUDING, attach, least_of, runs_on
from search.query.fields import FIELDS
from search.query.filters import Span
from search.query.nodes import EVERYTHING, Inferred, Node, all_of, any_of, negated
from search.query.phrases import KINDS, PHOTOS, Found, find_phrases, plain
from search.query.values import Value

_ALTERNATIVES = {"or", "nor"}
_ARTICLES = {"a", "an", "the", "any", "some"}
_LINKS = {
    "of",
    "on",
    "in",
    "at",
    "by",
    "with",
    "and",
    "but",
    ",",
    "showing",
    "containing",
    "that",
    "who",
    "are",
    "is",
}
_PLACES = {"near", "under", "behind", "beside", "from", "during"}
_REQUEST = re.compile(
    r"(?:please )?(?:(?:(?:show|find|get|give) (?:me|us)|search for|(?:im )?looking for|i (?:want|need)) "
    rf"(?:(?:all|any|some|the|my) )*|(?:(?:show|find|get|all|any|some|an?|the|my) )+(?={PHOTOS} ))?"
)


@dataclass(frozen=True)
class _Piece:
    """A range of words: a phrase that names a filter, or else free text."""

    start: int
    end: int
    phrase: Found | None = None
    excluded: bool = False
    alternative: bool = False
    """Whether "or" joins it to the piece before."""


def read(typed: Sequence[str]) -> Node:
    """A run of bare words as a query."""
    typed = [word for word in typed if word in ",;，、&" or _says_something(word)]
    return _Sentence(typed).node() if typed else EVERYTHING


def read_word(word: str) -> Node:
    """One word after NOT. Even "photos" is no filler there."""
    node = read([word])
    return _about([word]) if node == EVERYTHING else node


class _Sentence:
    def __init__(self, typed: Sequence[str]) -> None:
        self._typed = typed
        self._words = [plain(word) for word in typed]
        phrases = {found.start: found for found in find_phrases(typed)}
        request = _REQUEST.match(" ".join(self._words) + " ")
        self._first = min([request[0].count(" ") if request else 0, *phrases])
        self._phrases = attach(self._words, self._first, phrases)

    def node(self) -> Node:
        pieces = [piece for each in self._pieces() if (piece := self._trimmed(each))]
        if not pieces:
            only_filler = any(re.fullmatch(f"{PHOTOS}|and|,", word) for word in self._words)
            return EVERYTHING if only_filler else _about(self._typed)
        groups: list[list[_Piece]] = []
        for piece in self._with_counts_joined(pieces):
            if piece.alternative and groups:
                groups[-1].append(piece)
            else:
                groups.append([piece])

        nodes: list[Node] = []
        free: list[_Piece] = []
        adjoining = False
        for group in groups:
            [first, *others] = group
            if others or first.excluded:
                nodes.append(self._inferred(group, alone=len(groups) == 1))
                adjoining = False
                continue
            if first.phrase:
                nodes.append(self._inferred([_filter_only(first)], alone=len(groups) == 1))
                nodes += self._poses_within(first.phrase)
            is_free = not first.phrase or first.phrase.kept
            if is_free:
                free.append(replace(free.pop(), end=first.end) if adjoining else first)
            adjoining = is_free
        words = [word for piece in free for word in self._free_words(piece)]
        return all_of([*nodes, _about(words)] if words else nodes)

    def _pieces(self) -> Iterator[_Piece]:
        """An exclusion reaches to the next link or preposition, and over any "or"."""
        words, place = self._words, self._first
        excluded = alternative = False
        while place < len(words):
            start = place
            if phrase := self._phrases.get(place):
                place = phrase.end
            elif self._is_joint(place):
                alternative = words[place] in _ALTERNATIVES
                excluded = excluded or not alternative
                place += 1
                continue
            else:
                place += 1
                while place < len(words) and place not in self._phrases and not self._is_joint(place):
                    if excluded and words[place] in _LINKS | _PLACES and words[place] != "of":
                        break
                    place += 1
            nobody = phrase is not None and phrase.value == "none"
            yield _Piece(start, place, phrase, excluded and not nobody, alternative and not excluded)
            # "No people or cars" excludes the cars too.
            goes_on = place + 1 < len(words) and words[place] in _ALTERNATIVES
            excluded = (excluded or nobody) and goes_on
            alternative = False

    def _is_joint(self, place: int) -> bool:
        word, followed = self._words[place], place + 1 < len(self._words)
        if word in _ALTERNATIVES:
            return followed and place > 0
        numbered = followed and self._words[place + 1].isdigit() and place + 1 not in self._phrases
        return word in EXCLUDING and followed and not (word == "no" and numbered)  # "No. 10"

    def _trimmed(self, piece: _Piece) -> _Piece | None:
        """Without the words that only tied free text to what has become a filter."""
        if piece.phrase:
            return piece
        words, start, end = self._words, piece.start, piece.end
        if re.fullmatch(PHOTOS, words[start]) and (end == start + 1 or start or words[start + 1] in _LINKS):
            start += 1
        ties = _LINKS | _ARTICLES if start else {"and", ","}
        # "On a beach" finds people on beaches better than "beach" does.
        while start < end and words[start] in ties and words[start] not in ("on", "in", "at"):
            start += 1
        ties = _LINKS | _ARTICLES | {"taken"} if end < len(words) else {"please", "and", ","}
        while start < end and words[end - 1] in ties:
            end -= 1
        return replace(piece, start=start, end=end) if start < end else None

    def _with_counts_joined(self, pieces: list[_Piece]) -> Iterator[_Piece]:
        """In "two men and a child" no number is the count, which is only known to reach each of them."""
        wanted = [piece for piece in pieces if not piece.excluded]
        nouns = sum(
            piece.phrase.field == "people" and piece.phrase.value not in ("any", "none")
            if piece.phrase
            else any(re.fullmatch(KINDS, word) for word in self._words[piece.start : piece.end])
            for piece in wanted
            if not piece.alternative
        )
        for piece in pieces:
            phrase = piece.phrase
            if nouns > 1 and phrase and phrase.kept and not piece.excluded and phrase.value[0].isdigit():
                piece = replace(piece, phrase=replace(phrase, value=">=" + phrase.value.partition("..")[0]))
            yield piece

    def _free_words(self, piece: _Piece) -> Sequence[str]:
        return self._typed[
            piece.start + (bool(piece.phrase) and self._words[piece.start] == "with") : piece.end
        ]

    def _poses_within(self, count: Found) -> Iterator[Node]:
        """As in "two seated women"."""
        for place in range(count.start + 1, count.end - 1) if count.field == "people" else ():
            for pose in find_phrases([self._typed[place]]):
                if pose.field == "pose":
                    pose = replace(pose, start=place, end=place + 1, least=least_of(count.value))
                    yield self._inferred([_Piece(place, place + 1, pose)], alone=False)

    def _meaning(self, piece: _Piece) -> Node:
        nodes = []
        if piece.phrase:
            operator, value = re.split(r"(?<=[<>=])(?!=)|^(?![<>=])", piece.phrase.value, maxsplit=1)
            nodes.append(FIELDS[piece.phrase.field].read(Value(piece.phrase.field, value, operator)))
        if not piece.phrase or piece.phrase.kept:
            nodes.append(_about(self._free_words(piece)))
        return negated(all_of(nodes)) if piece.excluded else all_of(nodes)

    def _inferred(self, group: Sequence[_Piece], *, alone: bool) -> Node:
        meaning = any_of(map(self._meaning, group))
        phrases = [piece.phrase for piece in group if piece.phrase and not piece.excluded]
        least = phrases[0].least if len(phrases) == len(group) else None
        if least is not None:
            meaning = Bodies(meaning, Span(low=least), f">={least}") if least else negated(Bodies(meaning))
        poses = [phrase.value for phrase in phrases if phrase.field == "pose" and least != 0]
        if not any(piece.phrase or piece.excluded for piece in group):
            return meaning
        start, end = group[0].start, group[-1].end
        if group[0].excluded:
            start = max(place for place in range(start) if self._words[place] in EXCLUDING | _ALTERNATIVES)
        wording = _joined(self._typed[start:end])
        # One word, such as "2016" or "people", is too common to stand for what was typed.
        if alone:
            start, end = 0, len(self._typed)
        elif end - start == 1:
            forwards = not start or self._words[start - 1] == "," or (poses and runs_on(end, self._words))
            start, end = (start, end + 1) if forwards else (start - 1, end)
        typed = readers.phrase(Value("", _joined(self._typed[start:end])))
        return Inferred(
            meaning, typed, wording, tuple(readers.looks(Value("looks", PROMPTS[p])) for p in poses)
        )


def _filter_only(piece: _Piece) -> _Piece:
    return replace(piece, phrase=piece.phrase and replace(piece.phrase, kept=False))


def _about(typed: Sequence[str]) -> Node:
    return readers.about(Value("about", _joined(typed)))


def _joined(typed: Sequence[str]) -> str:
    return re.sub(" (?=[,;，、])", "", " ".join(typed)).strip(",; ") or ","


def _says_something(word: str) -> bool:
    """Letters, digits and emoji do; a lone dash does not."""
    return any(character.isalnum() or unicodedata.category(character) == "So" for character in word)
