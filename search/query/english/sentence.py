"""A run of bare words as a query."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from db.tokens import words as tokens
from search.content.prompts import PROMPTS
from search.query.binding import Bodies, Individual
from search.query.english.counts import KINDS, least_of
from search.query.english.languages import set_apart
from search.query.english.phrases import BODY_FIELDS, Found, Places, find_phrases
from search.query.english.pieces import Piece, cut
from search.query.english.subjects import DOING
from search.query.english.words import (
    ALTERNATIVES,
    ARTICLES,
    EXCLUDING,
    LINKS,
    PHOTOS,
    PLACES,
    WORN,
    plain,
    split,
)
from search.query.fields import term
from search.query.filters import Term
from search.query.nodes import EVERYTHING, Inferred, Node, all_of, any_of, conjuncts, negated
from search.query.readers import phrase as quoted
from search.query.someone import ANYONE
from search.query.text import PEOPLE_NOUNS, SMALL_WORDS
from search.query.values import Span, Value

_OPENERS = EXCLUDING | ALTERNATIVES
_LEADING = {"taken", "shot", "dated", "in", "on", "from", "at", "during", "with", "a", "an", "the"}
"""A date, a place or a count means the same with these before it."""
_NOT_A_NAME = re.compile(r"^(?:nobody|no[ -]?one|one|another|the other|who|is|are)(?: (?:is|are))? ")


def read(typed: Sequence[str], places: Places = tuple, *, before_term: bool = False) -> Node:
    """A run of bare words as a query. A term may follow it, as in `two people in "New York"`."""
    words = list(split([part for word in typed for part in set_apart(word)]))
    while before_term and words and plain(words[-1]) in LINKS | ARTICLES | PLACES:
        words.pop()
    return _Sentence(words, places).node() if words else EVERYTHING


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
    def __init__(self, typed: Sequence[str], places: Places) -> None:
        self._typed = typed
        self._words = [plain(word) for word in typed]
        self._groups = cut(typed, places)
        self._pieces = [piece for group in self._groups for piece in group]
        self._scene = [word for piece in self._free_pieces() for word in self._free_words(piece)]

    def node(self) -> Node:
        if not self._groups:
            only_filler = any(re.fullmatch(f"{PHOTOS}|and|,", word) for word in self._words)
            return EVERYTHING if only_filler else _about(self._typed)
        nodes = [node for groups in self._filters() for node in self._nodes(groups)]
        if not (self._scene or any(_is_description(piece) for piece in self._pieces)):
            # With no free text to keep the subject, a relaxed query would be another one.
            nodes = [replace(node, relaxed=None) if isinstance(node, Inferred) else node for node in nodes]
        return all_of([*nodes, _about(self._scene)] if self._scene else nodes)

    def _free_pieces(self) -> list[Piece]:
        free: list[Piece] = []
        adjoining = False
        for first, *others in self._groups:
            # In "young couple", "young" alone would ask for something else.
            named = adjoining and free[-1].end == first.start and self._words[first.start] in PEOPLE_NOUNS
            is_free = not first.phrase or first.phrase.kept or (named and first.end == first.start + 1)
            if is_free := is_free and not (others or first.excluded):
                free.append(replace(free.pop(), end=first.end) if adjoining else first)
            adjoining = is_free
        return free

    def _free_words(self, piece: Piece) -> Sequence[str]:
        opens = bool(piece.phrase) and self._words[piece.start] == "with"
        return self._typed[piece.start + opens : piece.end]

    def _filters(self) -> Iterable[list[list[Piece]]]:
        """The groups of pieces that make one filter, or that describe the same people."""
        filters: dict[object, list[list[Piece]]] = {}
        for group in self._groups:
            first = group[0]
            if first.phrase and (
                first.phrase.least is not None or (_is_description(first) and not group[1:])
            ):
                filters.setdefault((first.phrase.who, first.phrase.least), []).append(group)
            elif group[1:] or first.excluded:
                filters[first] = [group]
            elif first.phrase:
                filters[first] = [[replace(first, phrase=replace(first.phrase, kept=False))]]
                filters |= {pose: [[pose]] for pose in self._poses_within(first.phrase)}
        return filters.values()

    def _poses_within(self, count: Found) -> Iterator[Piece]:
        """As in "two seated women"."""
        for place in range(count.start + 1, count.end - 1) if count.field == "people" else ():
            for pose in find_phrases([self._typed[place]]):
                if pose.field == "pose":
                    yield Piece(place, place + 1, replace(pose, least=least_of(count.value)))

    def _nodes(self, groups: Sequence[Sequence[Piece]]) -> Iterator[Node]:
        pieces = [piece for group in groups for piece in group]
        described = [group[0] for group in groups if _is_description(group[0]) and not group[1:]]
        meanings = [any_of(map(self._meaning, group)) for group in groups if group[0] not in described]
        if not any(piece.phrase or piece.excluded for piece in pieces):
            yield from meanings
            return
        start, end, first = pieces[0].start, pieces[-1].end, pieces[0].phrase
        if pieces[0].excluded:
            start = next((place for place in reversed(range(start)) if self._words[place] in _OPENERS), start)
        asked = [piece.phrase for piece in pieces if piece.phrase and not piece.excluded]
        if described:
            meaning = all_of([self._someone(described), *meanings])
            also = self._in_metadata(described)
        else:
            meaning = all_of(meanings)
            also = [node for phrase in asked for node in _also(phrase)] if len(groups) == 1 else []
            also += self._as_typed(start, end, first)
        relaxed = _relaxed(asked) if len(asked) == len(pieces) and not described else None
        in_a_scene = described and (self._scene or meaning.children)
        if in_a_scene and first and first.least is None and not any(piece.excluded for piece in pieces):
            relaxed = _about([*self._typed[start:end], *self._scene])
        if meaning == term("gaze", "camera") and first and first.least is None:
            # Where the eyes point is not known, so any who look like a portrait come first.
            also.insert(0, all_of([meaning, term("someone", "a portrait of an adult")]))
        if first and first.least is not None:
            if described and first.least > 1:
                relaxed = meaning
            many = Bodies(meaning, Span(low=first.least), f">={first.least}")
            many = Individual(meaning) if first.individual else many
            meaning = many if first.least else negated(Bodies(meaning))
        if {"exactly", "only", "just", "alone", "but"} & {*self._words[start:end]}:
            relaxed = None
        yield Inferred(meaning, tuple(also), _joined(self._typed[start:end]), relaxed)

    def _meaning(self, piece: Piece) -> Node:
        if _is_description(piece):
            return self._someone([piece])
        nodes = [_filter(piece.phrase)] if piece.phrase else []
        if not piece.phrase or piece.phrase.kept:
            nodes.append(_about(self._free_words(piece)))
        return negated(all_of(nodes)) if piece.excluded else all_of(nodes)

    def _someone(self, pieces: Sequence[Piece]) -> Node:
        """Who they are, what they wear and what they do. The whole picture must show the last too."""
        who = cast(Found, pieces[0].phrase).who
        said = {p: _NOT_A_NAME.sub("", " ".join(self._words[p.start : p.end])) for p in pieces}
        doings = [said.pop(p) for p in pieces if p.phrase and p.phrase.value == DOING]
        names = [said.pop(p) for p in list(said) if re.fullmatch(KINDS, said[p].rpartition(" ")[2])]
        counts = (p for p in self._pieces if p.start == who and p.phrase and p.phrase.kept)
        nouns = [w for p in counts for w in self._words[p.start : p.end] if re.fullmatch(KINDS, w)]
        worn, unworn = ([_worn(said[p], no) for p in said if p.excluded == no] for no in (False, True))
        text = " ".join([*(names or nouns or [ANYONE]), *worn, *doings, *unworn])
        someone = replace(cast(Term, term("someone", text)), wording=text)
        return all_of([someone, *(term("about", doing) for doing in doings)])

    def _in_metadata(self, pieces: Sequence[Piece]) -> list[Node]:
        """Words that lie apart may be keywords, or may speak of different people, so they rank last."""
        if any(piece.excluded for piece in pieces):
            start = pieces[0].start - pieces[0].excluded
            return [quoted(Value("", _joined(self._typed[start : pieces[-1].end])))]
        words = [word for piece in pieces for word in self._typed[piece.start : piece.end]]
        telling = [word for word in words if plain(word) not in SMALL_WORDS | WORN and tokens(word)]
        apart = all_of(term("text", word) for word in telling or [_joined(words)])
        return [apart, quoted(Value("", _joined(words)))] if telling[1:] else [apart]

    def _as_typed(self, start: int, end: int, phrase: Found | None) -> list[Node]:
        """The words of a filter as a phrase in the metadata, the same wherever in a sentence they stand."""
        words = self._words
        while (
            phrase
            and phrase.field in ("taken", "place", "people")
            and end > start + 1
            and words[start] in _LEADING
        ):
            start += 1
        if phrase and (phrase.field, phrase.value) == ("people", "any"):
            # Alone it would match the keyword "no people". With its neighbour it may be "Village People".
            free = {place for p in self._pieces if not p.phrase for place in range(p.start, p.end)}
            near = [at for at in (start - 1, end) if at in free and words[at] not in LINKS | PLACES]
            if not (near := [at for at in near if not words[at].endswith("ing")]):
                return []
            start, end = min(start, near[0]), max(end, near[0] + 1)
        if phrase and phrase.field in BODY_FIELDS and end == start + 1:
            return [term("text", self._typed[start])]  # It may be a dog that is "sitting", so it ranks last.
        return [quoted(Value("", _joined(self._typed[start:end])))]


def _is_description(piece: Piece) -> bool:
    return bool(piece.phrase and piece.phrase.field == "someone")


def _worn(text: str, excluded: bool) -> str:
    if excluded and (bare := re.fullmatch("(?:(?:wearing|in) )?(?:an? |any )?(?:(shirt)|shoe)s?", text)):
        return "shirtless" if bare[1] else "barefoot"  # Few clothed people look like "wearing a shirt".
    if text.split()[0] in WORN:
        return f"not {text}" if excluded else text
    return f"without {text}" if excluded else f"wearing {text}"


def _also(phrase: Found) -> Iterator[Node]:
    """A pose may be known by its look alone, and a count may leave out the bystanders."""
    if phrase.field == "pose" and phrase.least != 0:
        yield term("looks", PROMPTS[phrase.value])
        if phrase.value == "sitting":  # A table hides the legs.
            legs = (negated(term("pose", pose)) for pose in ("standing", "sitting"))
            yield Bodies(all_of([term("has", "dining-table"), term("shot", "half"), *legs]))
    if phrase.field == "people" and re.match(r">=?\d|[1-9]", phrase.value):
        yield term("main-people", phrase.value)
    if phrase.field == "reads":
        yield term("text" if phrase.value[-1].isdigit() else "about", phrase.value)


def _relaxed(phrases: Sequence[Found]) -> Node | None:
    """What the pictures must still be, when a filter about their people is given up."""
    if all(phrase.field == "space" for phrase in phrases):
        return EVERYTHING
    firm = any(
        phrase.field not in ("people", "pose", "shot", "view", "gaze", "at", "prominence")
        or phrase.least == 0
        or re.match("any|none|0|<", phrase.value)
        for phrase in phrases
    )
    return None if firm else Inferred(term("people", "any"), (), "people")


def _filter(phrase: Found) -> Node:
    if phrase.field == "is" and phrase.value.startswith("-"):
        return negated(term("is", phrase.value[1:]))
    return any_of(term(phrase.field, value) for value in phrase.value.split("|"))


def _about(typed: Sequence[str]) -> Node:
    return term("about", _joined(typed))


def _joined(typed: Sequence[str]) -> str:
    return re.sub(" (?=[,;，、])", "", " ".join(typed)).strip(",; ").rstrip("?") or ","
