"""A run of bare words as filters, exclusions, alternatives and free text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from search.content.prompts import PROMPTS
from search.query import readers
from search.query.bodies import Bodies
from search.query.english.counts import KINDS, least_of
from search.query.english.phrases import Found, find_phrases
from search.query.english.subjects import attach, runs_on
from search.query.english.words import ALTERNATIVES, ARTICLES, EXCLUDING, LINKS, PHOTOS, PLACES, plain, split
from search.query.fields import FIELDS
from search.query.filters import Span
from search.query.meaning import PEOPLE_NOUNS
from search.query.nodes import EVERYTHING, Inferred, Node, all_of, any_of, conjuncts, negated
from search.query.values import Value

_REQUEST = re.compile(
    r"(?:please |(?:can|could) you )*(?:(?:(?:show|find|get|give) (?:me|us)|search for|id like"
    r"|(?:im |i am )?looking for|i (?:want|need)|(?:are|is) there|do (?:we|you|i) have) "
    r"(?:(?:all|any|some|the|my) )*)?"
    rf"(?:(?:(?:show|find|get|all|any|some|an?|the|my|only) )+(?=(?:{PHOTOS}|people) ))?"
)
_COLOURS = {"red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey"}
_LIST_GOES_ON = re.compile(
    r"(?:, (?:(?!(?:on|in|at|by|with|no|not|without|n?or|and) )[a-z-]+ ){1,2})+(?:, )?(\w+) "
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
    words = list(split(typed))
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
            # In "young couple", "young" alone would ask for something else.
            described = adjoining and free[-1].end == first.start and self._words[first.start] in PEOPLE_NOUNS
            is_free = not first.phrase or first.phrase.kept or (described and first.end == first.start + 1)
            if is_free:
                free.append(replace(free.pop(), end=first.end) if adjoining else first)
            adjoining = is_free
        words = [word for piece in free for word in self._free_words(piece)]
        return all_of([*nodes, _about(words)] if words else nodes)

    def _pieces(self) -> Iterator[_Piece]:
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
            nobody = phrase is not None and phrase.value == "none"
            yield _Piece(start, place, phrase, bool(opener) and not nobody, alternative)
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
        if joint == "," and following not in last_joints:
            listed = _LIST_GOES_ON.match(" ".join(self._words[place : place + 40]) + " ")
            return bool(listed and listed[1] in last_joints)
        if joint == "and" and (place + 1 in self._phrases or following in LINKS | ARTICLES | EXCLUDING):
            return False
        return bool(following) and joint in {*last_joints, ","} and following != "and"

    def _is_joint(self, place: int) -> bool:
        word, following = self._words[place], "".join(self._words[place + 1 : place + 2])
        if word in ALTERNATIVES:  # A "red or blue car" is a car either way.
            return bool(place and following) and not {self._words[place - 1], following} <= _COLOURS
        numbered = word == "no" and following.isdigit() and place + 1 not in self._phrases  # "No. 10"
        return word in EXCLUDING and bool(following) and not numbered

    def _trimmed(self, piece: _Piece) -> _Piece | None:
        """Without the words that only tied free text to what has become a filter."""
        if piece.phrase:
            return piece
        words, start, end = self._words, piece.start, piece.end
        if re.fullmatch(PHOTOS, words[start]) and (end == start + 1 or start or words[start + 1] in LINKS):
            start += 1
        ties = LINKS | ARTICLES if start else {"and", ","}
        # "On a beach" finds people on beaches better than "beach" does.
        while start < end and words[start] in ties and words[start] not in ("on", "in", "at"):
            start += 1
        ties = LINKS | ARTICLES | {"taken"} if end < len(words) else {"please", "and", ","}
        while start < end and words[end - 1] in ties:
            end -= 1
        return replace(piece, start=start, end=end) if start < end else None

    def _with_counts_joined(self, pieces: list[_Piece]) -> Iterator[_Piece]:
        """In "two men and a child" no number is the count, which is only known to reach each of them."""
        wanted = [piece for piece in pieces if not piece.excluded]
        nouns = sum(
            piece.phrase.field == "people" and piece.phrase.value not in ("any", "none")
            if piece.phrase
            else any(re.fullmatch(f"{KINDS}|family", word) for word in self._words[piece.start : piece.end])
            for piece in wanted
            if not piece.alternative
        )
        for piece in pieces:
            phrase = piece.phrase
            beside = self._words[max(0, piece.start - 1) : piece.end + 2]
            joined = nouns > 1 and phrase and (phrase.kept or "and" in beside or "with" in beside[1:])
            if (
                phrase
                and joined
                and not piece.excluded
                and phrase.field == "people"
                and phrase.value[0].isdigit()
            ):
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
            nodes.append(_filter(piece.phrase))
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
            start = max(place for place in range(start) if self._words[place] in EXCLUDING | ALTERNATIVES)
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


def _filter_only(piece: _Piece) -> _Piece:
    return replace(piece, phrase=piece.phrase and replace(piece.phrase, kept=False))


def _about(typed: Sequence[str]) -> Node:
    return readers.about(Value("about", _joined(typed)))


def _joined(typed: Sequence[str]) -> str:
    return re.sub(" (?=[,;，、])", "", " ".join(typed)).strip(",; ").rstrip("?") or ","
