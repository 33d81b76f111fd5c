"""A run of bare words as a query."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from search.content.prompts import PROMPTS
from search.query import readers
from search.query.bodies import Bodies
from search.query.english.counts import least_of
from search.query.english.phrases import Found, find_phrases
from search.query.english.pieces import Piece, cut
from search.query.english.subjects import runs_on
from search.query.english.words import ALTERNATIVES, ARTICLES, EXCLUDING, LINKS, PHOTOS, PLACES, plain, split
from search.query.fields import FIELDS
from search.query.filters import Span
from search.query.meaning import PEOPLE_NOUNS
from search.query.nodes import EVERYTHING, Inferred, Node, all_of, any_of, conjuncts, negated
from search.query.values import Value

_OPENERS = EXCLUDING | ALTERNATIVES


def read(typed: Sequence[str], *, before_term: bool = False) -> Node:
    """A run of bare words as a query. A term may follow it, as in `two people in "New York"`."""
    words = list(split(typed))
    while before_term and words and plain(words[-1]) in LINKS | ARTICLES | PLACES:
        words.pop()
    return _Sentence(words).node() if words else EVERYTHING


def read_word(word: str) -> Node:
    """One word after NOT. Even "photos" is no filler there."""
    node = read([word])
    return _about([word]) if node == EVERYTHING else node


def only_filters_follow(typed: Sequence[str]) -> bool:
    """Whether the first word is all the free text, as in "beach without people"."""
    free = [node for node in conjuncts(read(typed)) if not isinstance(node, Inferred)]
    return free == [_about(typed[:1])]


def as_term(field: str, operator: str, text: str) -> str | None:
    """The field syntax for a value that was given in English, such as `taken:"July 2019"`."""
    words = [*text.split(), *["people"] * (field == "people")]
    found = next(find_phrases(words), None)
    if not (text and found) or (found.start, found.end, found.field) != (0, len(words), field):
        return None
    if not operator:
        return str(_filter(found))
    return f"{field}:{operator}{found.value}" if re.fullmatch(r"[\d-]+s?", found.value) else None


class _Sentence:
    def __init__(self, typed: Sequence[str]) -> None:
        self._typed = typed
        self._words = [plain(word) for word in typed]

    def node(self) -> Node:
        groups = cut(self._typed)
        if not groups:
            only_filler = any(re.fullmatch(f"{PHOTOS}|and|,", word) for word in self._words)
            return EVERYTHING if only_filler else _about(self._typed)
        nodes: list[Node] = []
        free: list[Piece] = []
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
            # In "young couple", "young" alone would ask for something else.
            described = adjoining and free[-1].end == first.start and self._words[first.start] in PEOPLE_NOUNS
            is_free = not first.phrase or first.phrase.kept or (described and first.end == first.start + 1)
            if is_free:
                free.append(replace(free.pop(), end=first.end) if adjoining else first)
            adjoining = is_free
        words = [word for piece in free for word in self._free_words(piece)]
        return all_of([*nodes, _about(words)] if words else nodes)

    def _free_words(self, piece: Piece) -> Sequence[str]:
        return self._typed[
            piece.start + (bool(piece.phrase) and self._words[piece.start] == "with") : piece.end
        ]

    def _poses_within(self, count: Found) -> Iterator[Node]:
        """As in "two seated women"."""
        for place in range(count.start + 1, count.end - 1) if count.field == "people" else ():
            for pose in find_phrases([self._typed[place]]):
                if pose.field == "pose":
                    pose = replace(pose, start=place, end=place + 1, least=least_of(count.value))
                    yield self._inferred([Piece(place, place + 1, pose)], alone=False)

    def _meaning(self, piece: Piece) -> Node:
        nodes = []
        if piece.phrase:
            nodes.append(_filter(piece.phrase))
        if not piece.phrase or piece.phrase.kept:
            nodes.append(_about(self._free_words(piece)))
        return negated(all_of(nodes)) if piece.excluded else all_of(nodes)

    def _inferred(self, group: Sequence[Piece], *, alone: bool) -> Node:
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
            start = next((place for place in reversed(range(start)) if self._words[place] in _OPENERS), start)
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


def _filter(phrase: Found) -> Node:
    def one(written: str) -> Node:
        value = written.lstrip("<>=")
        return FIELDS[phrase.field].read(Value(phrase.field, value, written.removesuffix(value)))

    return any_of(map(one, phrase.value.split("|")))


def _filter_only(piece: Piece) -> Piece:
    return replace(piece, phrase=piece.phrase and replace(piece.phrase, kept=False))


def _about(typed: Sequence[str]) -> Node:
    return readers.about(Value("about", _joined(typed)))


def _joined(typed: Sequence[str]) -> str:
    return re.sub(" (?=[,;，、])", "", " ".join(typed)).strip(",; ").rstrip("?") or ","
