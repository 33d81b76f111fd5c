"""Typed words as the rules see them, and what the rules have in common."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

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
WORN = {"wearing", "wears", "wear", "dressed", "in", "with", "without", "no", "or"}
COLOURS = {
    "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey", "gray",
    "beige", "navy", "cream", "khaki", "maroon", "turquoise", "teal", "tan",
}  # fmt: skip

_DO_NOT = "(?:i |who )?(?:dont|doesnt|do not|does not)"
_SYNONYMS = {
    "without": rf"{_DO_NOT} (?:show me|show|have|contain|include|feature|want to see|want)"
    r"|not (?:showing|containing|including)|(?:any|every)thing (?:but|except)|except(?: for)?|other than"
    r"|apart from|(?:free|empty|devoid) of|exclud(?:e|ing)|leave out|neither|w/o|w/out|wearing no",
    "not": "isnt|arent|who (?:dont|doesnt)",
    "with": "w/",
    "people": "ppl",
    "-": "[–—]",
    ",": "[;、]",
}
_SYNONYM = re.compile("|".join(f"((?:{said}) )" for said in _SYNONYMS.values()))
# The words that a slip would make a filter vanish from, each with the true words that lie one slip away.
_MISSPELT = {
    "without": "", "nobody": "", "exactly": "", "monochrome": "", "crouching": "couching", "behind": "",
    "people": "peopled peoples", "person": "parson pearson peron persona persone",
    "persons": "parsons persona personas personen",
    "closeup": "couples", "closeups": "", "close-up": "", "close-ups": "", "couple": "coupe coupled couplet",
    "sitting": "setting shitting sifting silting siting sittings slitting spitting",
    "standing": "sanding standings stranding", "wearing": "waring weaning wearying weaving",
    "three": "thee there threes threw throe tree", "seven": "seen semen sevens sever severn steven sven",
    "eight": "eighth eights eighty", "group": "grout", "crowd": "crow crowed crown crows",
}  # fmt: skip
_SPELT_RIGHT = {*_MISSPELT, *" ".join(_MISSPELT.values()).split(), "couples", "groups", "crowds", "persoon"}
_SLIPS = {"fuor": "four", "fvie": "five", "fiev": "five", "wiht": "with", "wih": "with", "facs": "faces"}
_SIGN = re.compile("[-–—<>=≤≥]+")


def means(field: str, value: str) -> Callable[[re.Match[str]], Meaning]:
    """`value` may name the pattern's groups, as in `re.sub`."""
    return lambda found: (field, found.expand(value))


@lru_cache(1 << 12)
def plain(word: str) -> str:
    """Folded, without the punctuation that ends a sentence, and in the one form that the rules know."""
    folded = _folded(word)
    if (found := _SYNONYM.fullmatch(folded + " ")) and found.lastindex:
        return list(_SYNONYMS)[found.lastindex - 1]
    return meant(word) or folded.replace(" ", "_") or "_"


def meant(word: str) -> str | None:
    """The filter's word that this is a slip for: a letter more, fewer or wrong, or letters out of order."""
    typed = _folded(word)
    if typed in _SPELT_RIGHT or len(typed) < 4 or typed in _SLIPS:
        return _SLIPS.get(typed)
    near = (each for each in _MISSPELT if each[0] == typed[0] and abs(len(each) - len(typed)) < 2)
    return next((each for each in near if sorted(each) == sorted(typed) or edits(each, typed) == 1), None)


def edits(one: str, other: str) -> int:
    from whoosh.support.levenshtein import damerau_levenshtein

    return int(damerau_levenshtein(one, other))


def _folded(word: str) -> str:
    folded = re.sub("[‐‑–]", "-", fold(word)).replace("≥", ">=").replace("≤", "<=")
    return folded.strip(".!?…。") or folded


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
