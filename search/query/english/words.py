"""Typed words as the rules see them, and what the rules have in common."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from db.tokens import fold

Meaning = tuple[str, str] | tuple[str, str, bool] | None
"""A field, its value, and whether the words say more than that. A `|` parts alternative values."""
Rule = tuple[str, Callable[[re.Match[str]], Meaning]]
"""A pattern for folded words, and what a match of it means."""

PHOTOS = "(?:photos?|photographs?|pictures?|images?|pics?|shots)"
EXCLUDING = {"without", "no", "not"}
ALTERNATIVES = {"or", "nor"}
ARTICLES = {"a", "an", "the", "any", "some"}
LINKS = {
    "of", "on", "in", "at", "by", "with", "and", "but", ",", "-", "showing", "containing", "that", "who",
    "are", "is", "just",
}  # fmt: skip
PLACES = {"near", "under", "behind", "beside", "from", "during"}

_DO_NOT = "(?:i |who )?(?:dont|doesnt|do not|does not)"
_SYNONYMS = {
    "without": rf"{_DO_NOT} (?:show me|show|have|contain|include|feature|want to see|want)"
    r"|not (?:showing|containing|including)|(?:any|every)thing (?:but|except)|except(?: for)?|other than"
    r"|apart from|(?:free|empty|devoid) of|exclud(?:e|ing)|leave out|neither|w/o|w/out",
    "not": "isnt|arent|who (?:dont|doesnt)",
    "with": "w/",
    "people": "ppl|peple|pople|poeple|peopel|pepole|peolpe|peopl",
    "-": "[–—]",
    ",": "[;、]",
}
_SYNONYM = re.compile("|".join(f"((?:{said}) )" for said in _SYNONYMS.values()))
_SIGN = re.compile("[-–—<>=≤≥]+")


def means(field: str, value: str) -> Callable[[re.Match[str]], Meaning]:
    """`value` may name the pattern's groups, as in `re.sub`."""
    return lambda found: (field, found.expand(value))


def plain(word: str) -> str:
    """Folded, without the punctuation that ends a sentence, and in the one form that the rules know."""
    folded = fold(word).replace("–", "-").replace("≥", ">=").replace("≤", "<=")
    folded = folded.strip(".!?…") or folded
    found = _SYNONYM.fullmatch(folded + " ")
    return (
        list(_SYNONYMS)[found.lastindex - 1] if found and found.lastindex else folded.replace(" ", "_") or "_"
    )


def split(typed: Sequence[str]) -> Iterator[str]:
    """The words that say something. Several that mean one, such as "other than", stay together."""
    place = 0
    while place < len(typed):
        ahead = " ".join(fold(word).replace(" ", "_") for word in typed[place : place + 6])
        found = _SYNONYM.match(ahead + " ")
        end = place + (found[0].count(" ") if found else 1)
        word, following = " ".join(typed[place:end]), "".join(typed[end : end + 1])
        if word in ",;，、&" or _says_something(word) or (_SIGN.fullmatch(word) and following[:1].isdigit()):
            yield word
        place = end


def _says_something(word: str) -> bool:
    """Letters, digits and emoji do; a lone dash does not."""
    return any(character.isalnum() or unicodedata.category(character) == "So" for character in word)
