"""Text as the words that the index knows it by. Metadata and queries both pass through here."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

# Scripts that are written without spaces. Each character is a word, so a phrase finds any substring.
_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U0003ffff"
)
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_APOSTROPHES = "'’‘ʼ`"
_LETTERS = rf"(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+"
_WORD = re.compile(rf"{_LETTERS}(?:[{_APOSTROPHES}]{_LETTERS})*|\d+|&|[{_UNSPACED}]")
_APOSTROPHE = re.compile(f"[{_APOSTROPHES}]")
_LIGATURES = {ord("æ"): "ae", ord("œ"): "oe"}
_ACCENT = re.compile("[\u0300-\u036f]")
_UNDECODED = re.compile("[\ud800-\udfff\0]")


def printable(text: str) -> str:
    """Valid text: the bytes of a file name that were no text become replacement characters."""
    return _UNDECODED.sub("\ufffd", text)


def compose(text: str) -> str:
    """The one spelling among those that Unicode holds equivalent."""
    return unicodedata.normalize("NFKC", text.replace("´", "'"))


def fold(text: str) -> str:
    """Text without its differences of case, accent, apostrophe and spacing."""
    if not text.isascii():
        from whoosh.support.charset import accent_map

        text = unicodedata.normalize("NFD", compose(printable(text)).casefold())
        text = unicodedata.normalize("NFC", _ACCENT.sub("", text)).translate(accent_map).translate(_LIGATURES)
    return " ".join(_APOSTROPHE.sub("", text).lower().split())


def located_words(composed: str) -> Iterator[tuple[str, int, int]]:
    """Each folded word of a composed text, with its start and end."""
    return ((word, *found.span()) for found in _WORD.finditer(composed) if (word := _word(found[0])))


def words(text: str) -> list[str]:
    return list(filter(None, map(_word, _WORD.findall(compose(text)))))


@lru_cache(maxsize=1 << 13)
def _word(found: str) -> str:
    return "and" if found == "&" else fold(found)


def readings(text: str) -> list[list[str]]:
    """The words of a text, and again with its apostrophes as spaces: `l'été` is found by `ete` too."""
    apart = _APOSTROPHE.sub(" ", text)
    return [words(text)] if apart == text else [words(text), words(apart)]


@lru_cache(maxsize=1 << 13)
def stem(word: str) -> str:
    return _stemmer()(word) if word.isalpha() else word


@cache
def _stemmer() -> Callable[[str], str]:
    from whoosh.lang.snowball.english import EnglishStemmer

    stemmer: Callable[[str], str] = EnglishStemmer().stem
    return stemmer


def field_name(heading: str) -> str:
    """How a catalogue's column is typed in a query: `Shelf Mark` is `shelf-mark`."""
    return "-".join(re.findall(r"[^\W_]+", fold(heading)))
