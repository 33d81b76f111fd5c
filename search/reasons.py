"""Why a picture is among the results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from db.description import Description
from db.tokens import compose, field_name, located_words, printable, readings, stem
from db.words import Phrase, searchable_texts


@dataclass(frozen=True)
class Reason:
    term: str
    """The part of the query, in field syntax."""
    kind: Literal["filter", "words", "content", "body"]
    text: str
    """For people to read: `2 people`, `caption: Low tide`, `looks like “beach” (0.12)`."""
    spans: tuple[tuple[int, int], ...] = ()
    """The start and end of each matched word in `text`."""
    people: tuple[int, ...] = ()
    """The numbers of the people who fit a body term, from 1. A picture's best match is named first."""


def found_words(
    term: str, phrases: Sequence[Phrase], description: Description, paths: Sequence[str]
) -> list[Reason]:
    """A reason for each of a picture's values that holds one of the phrases."""
    reasons = []
    for label, value in _values(phrases[0], description, paths):
        runs, stems = _words_of(value)
        possible = [phrase for phrase in phrases if phrase.prefix or stem(phrase.words[0]) in stems]
        held = [phrase for phrase in possible if any(_starts(phrase, run) for run in runs)]
        if held:
            text = f"{label}: {compose(printable(value))}"
            located = [each for each in located_words(text) if each[1] > len(label)]
            spans = {
                (located[first][1], located[first + len(phrase.words) - 1][2])
                for phrase in held
                for first in _starts(phrase, [word for word, _, _ in located])
            }
            reasons.append(Reason(term, "words", text, tuple(sorted(spans))))
    return reasons


@lru_cache(1 << 12)
def _words_of(value: str) -> tuple[list[list[str]], set[str]]:
    """Its readings and stems. The pictures of a page share many keywords, folders and cameras."""
    runs = readings(value)
    return runs, {stem(word) for run in runs for word in run}


def _values(phrase: Phrase, description: Description, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    texts = searchable_texts(description, paths)
    for column in ("catalogue",) if phrase.custom else phrase.columns:
        if column == "catalogue":
            named = ((field_name(heading), value) for heading, value in description.custom.items())
            yield from (each for each in named if phrase.custom in (None, each[0]))
        else:
            yield from ((column, value) for value in texts[column])


def _starts(phrase: Phrase, run: Sequence[str]) -> list[int]:
    """Where the phrase begins in a run of words."""
    wanted = list(phrase.words if phrase.prefix else map(stem, phrase.words))
    words = list(run if phrase.prefix else map(stem, run))
    last = len(wanted) - 1
    return [
        first
        for first in range(len(words) - last)
        if words[first : first + last] == wanted[:last]
        and (words[first + last].startswith if phrase.prefix else words[first + last].__eq__)(wanted[last])
    ]
