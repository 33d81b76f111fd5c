"""Telling the operators from the English words: "NOT dog" and "not people", "a OR b" and "3 or more"."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from lark import Token

from search.query.english.phrases import find_phrases

_TYPES = {"or": "_OR", "and": "AND", "not": "NOT"}
_EXCLUDING = ("without", "except", "excluding")
_SIGNS = {"|": "_OR", "||": "_OR", "&&": "AND"}


def mark_operators(tokens: list[Token]) -> list[Token]:
    """Gives each WORD that is an operator or a prefix its own type."""
    in_field = [False]
    for token in tokens:
        if token.type in ("OPEN", "FIELD_OPEN"):
            in_field.append(in_field[-1] or token.type == "FIELD_OPEN")
        elif token.type == "_CLOSE":
            in_field.pop()
        elif token.type == "WORD":
            if token.endswith("*"):
                token.type = "PREFIX"
            elif token in _SIGNS:
                token.type = _SIGNS[token]
            elif in_field[-1]:
                token.type = _TYPES.get(token.lower(), "WORD")

    for token, following in pairwise(tokens):  # As in `beach without keyword:dog`.
        if token.lower() in _EXCLUDING and following.type in ("FIELD", "FIELD_OPEN", "PHRASE", "OPEN"):
            token.type = "NOT"
    plain = [token.type == "WORD" for token in tokens]
    for is_plain, places in groupby(range(len(tokens)), plain.__getitem__):
        run = list(places)
        if is_plain and any(tokens[place].lower() in _TYPES for place in run):
            _mark_run(tokens, run)
    return tokens


def _mark_run(tokens: Sequence[Token], run: Sequence[int]) -> None:
    """In capitals it is an operator, and otherwise only beside something that is no plain word."""
    phrases = find_phrases([tokens[place] for place in run])
    in_phrase = {run[word] for phrase in phrases for word in range(phrase.start, phrase.end)}
    for place in reversed(run):  # So that in "a or not keyword:b" the "or" sees an operator after it.
        token = tokens[place]
        kind = _TYPES.get(token.lower())
        if kind is None or place in in_phrase:
            continue
        before = tokens[place - 1].type if place else "OPEN"
        after = tokens[place + 1].type if place + 1 < len(tokens) else "_CLOSE"
        if kind == "NOT":
            is_operator = after not in ("WORD", "_CLOSE", "_OR", "AND")
        else:
            at_an_end = before in ("OPEN", "_OR", "AND", "NOT") or after == "_CLOSE"
            is_operator = not at_an_end and (before != "WORD" or after != "WORD")
        if is_operator or token.isupper():
            token.type = kind
