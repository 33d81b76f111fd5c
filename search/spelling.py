"""Suggesting the collection's own word for one that it does not hold."""

import difflib
from dataclasses import replace

from db.tokens import compose, located_words
from db.words import COLUMNS, Phrase, dictionary
from search.scope import Scope

_MOST_WORDS = 4
_SMALL_INDEX = 20_000
"""In a larger one, reading the whole dictionary takes too long, and the first letter is trusted."""


def respelt(scope: Scope, *, found_any: bool) -> str | None:
    """The query with its unknown words corrected.

    A bare word need not be in the metadata, so it is doubted only when nothing at all was found.
    """
    doubted = [each for each in scope.unfound if each.columns != COLUMNS or not found_any]
    single = [replace(each, words=(word,)) for each in doubted for word in each.words if word.isalpha()]
    fixes = {each.words[0]: fix for each in single[:_MOST_WORDS] if (fix := _nearest(scope, each))}
    if not fixes:
        return None
    query = compose(scope.query)
    for word, start, end in reversed(list(located_words(query))):
        if word in fixes and query[end : end + 1] != ":":
            query = query[:start] + fixes[word] + query[end:]
    return query


def _nearest(scope: Scope, phrase: Phrase) -> str | None:
    """The fewest edits away, and of those the most common."""
    from whoosh.support.levenshtein import damerau_levenshtein

    [word] = phrase.words
    if not 3 <= len(word) <= 30 or scope.holding(phrase).any():
        return None
    edits = 1 if len(word) < 7 else 2
    with scope.store.read() as connection:
        start = "" if scope.size <= _SMALL_INDEX else word[0]
        known = dictionary(connection, start, len(word) - edits, len(word) + edits)
    ranked = [
        (distance, -count, other)
        for other in difflib.get_close_matches(word, known, n=12, cutoff=0.65)
        if (distance := damerau_levenshtein(word, other)) <= edits
        and (count := int(scope.holding(replace(phrase, words=(other,))).sum()))
    ]
    return min(ranked)[2] if ranked else None
