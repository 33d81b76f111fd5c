"""With, without and counts of people in other languages. The text network reads the other words itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from db.tokens import compose
from search.query.english.words import Meaning, Rule, means


class _Language(NamedTuple):
    """Folded words, with `|` between alternatives."""

    people: str
    faces: str
    with_: str
    without: str
    nobody: str
    bounds: str
    """At least, more than, at most, fewer than and exactly, with commas between them."""
    numbers: str
    """From one to ten, with spaces between them."""


# fmt: off
_LANGUAGES = {
    "German": _Language(
        "menschen?|mensch|personen|person|leuten?", "gesicht(?:ern?)?", "mit", "ohne|keine?n?",
        "niemand(?:en)?|menschenleer(?:e[mnrs]?)?", "mindestens,mehr als,hochstens,weniger als,genau|nur",
        "ein(?:e[mnr]?)? zwei drei vier funf|fuenf sechs sieben acht neun zehn",
    ),
    "French": _Language(
        "personnes?|gens|monde|humains?", "visages?", "avec(?: des| du)?", "sans|pas de|aucune?",
        "(?:il ny a|avec) personne", "au moins,plus de,au plus|au maximum,moins de,exactement|seulement",
        "une?(?: seule)? deux trois quatre cinq six sept huit neuf dix",
    ),
    "Spanish": _Language(
        "personas?|gente", "caras?|rostros?", "con", "sin|ninguna|no hay", "(?:sin )?nadie",
        "al menos|por lo menos,mas de,como maximo,menos de,exactamente|solo",
        "una(?: sola)? dos tres cuatro cinco seis siete ocho nueve diez",
    ),
    "Italian": _Language(
        "person[ae]|gente", "volt[io]|facc(?:e|ia)", "con(?: delle)?", "senza|nessuna|niente",
        "(?:senza )?nessuno", "almeno,piu di,al massimo,meno di,esattamente|solo",
        "una(?: sola)? due tre quattro cinque sei sette otto nove dieci",
    ),
    "Portuguese": _Language(
        "pessoas?|gente", "rostos?|caras?", "com", "sem|nenhuma", "(?:sem )?ninguem",
        "pelo menos,mais de,no maximo,menos de,exatamente|apenas",
        "uma duas|dois tres quatro cinco seis sete oito nove dez",
    ),
    "Dutch": _Language(
        "mensen|personen|persoon", "gezicht(?:en)?", "met", "zonder|geen", "niemand",
        "minstens|ten minste|minimaal,meer dan,hoogstens|maximaal,minder dan,precies",
        "een twee drie vier vijf zes zeven acht negen tien",
    ),
}
# fmt: on
_BOUNDS = (">=", ">", "<=", "<", "")

# Chinese and Japanese have no spaces, so these phrases are first cut out of the words around them.
_DIGITS = dict(zip("一二三四五六七八九", range(1, 10), strict=True)) | {
    "两": 2,
    "兩": 2,
    "ひと": 1,
    "ふた": 2,
}
_SIGNS = {
    "至少": ">=",
    "以上": ">=",
    "超过": ">",
    "超過": ">",
    "最多": "<=",
    "以下": "<=",
    "少于": "<",
    "未満": "<",
}
_SIGN = "|".join(_SIGNS)
_SHOWN = "(?:写って|映って|入って)?"
_UNSPACED_COUNT = (
    rf"有?(?P<before>{_SIGN})?有?(?P<n>[0-9]{{1,3}}|[一二两兩三四五六七八九十]{{1,3}}|(?:ひと|ふた)(?=り))"
    rf"(?:[个個位名]?人|り)(?![称稱三气氣形])(?P<after>{_SIGN})?(?:の人[々物]?)?"
)
_UNSPACED: list[Rule] = [
    (f"(?:[没沒]有?|不含|[无無])人?[脸臉]|顔(?:[がの]{_SHOWN}い?ない|なし|無し)", means("faces", "none")),
    (
        f"(?:[没沒]有?|不含|不要|[无無])人(?![机機島岛駅驾駕行])物?|人物?(?:[がの]{_SHOWN}い?ない|なし|無し)|誰もいない",
        means("people", "none"),
    ),
    (_UNSPACED_COUNT, lambda found: _unspaced_count(found)),
    (f"(?<!所)有人物?|人物?(?:[がの]{_SHOWN}いる|あり)", means("people", "any")),
]
_PARTICLES = re.compile("^(?:的|の|が)?(?:照片|图片|圖片|写真|画像)?|[的のに]$")


def rules(text: str) -> Iterator[Rule]:
    """Those that might match in these folded words."""
    for language in _LANGUAGES.values():
        if re.search(rf"\b(?:{language.people}|{language.faces}|{language.nobody})\b", text):
            bounds = "|".join(f"({bound})" for bound in language.bounds.split(","))
            numbers = "|".join(f"({number})" for number in re.split(r"(?<!:) ", language.numbers))
            people, with_, without = (f"(?:{s})" for s in (language.people, language.with_, language.without))
            yield f"{without} {people}|{language.nobody}", means("people", "none")
            yield f"{without} (?:{language.faces})", means("faces", "none")
            yield f"{with_} {people}", means("people", "any")
            yield rf"(?:{with_} )?(?:(?:{bounds}) )?(?:{numbers}|(\d{{1,3}})) {people}", _count
    if not text.isascii():
        yield from _UNSPACED


def set_apart(word: str) -> list[str]:
    """A phrase within a run of Chinese or Japanese becomes a word of its own."""
    text = "" if word.isascii() else compose(word)
    for found in filter(None, (re.search(pattern, text) for pattern, _ in _UNSPACED if text)):
        before, after = (_PARTICLES.sub("", part) for part in (text[: found.start()], text[found.end() :]))
        return list(filter(None, (before, found[0], after)))
    return [word]


def _count(found: re.Match[str]) -> Meaning:
    """The groups are the bounds, the numbers from one to ten, and digits."""
    *bound, number = (place for place, group in enumerate(found.groups()) if group)
    count = found.groups()[-1] or number - len(_BOUNDS) + 1
    return "people", f"{_BOUNDS[bound[0]] if bound else ''}{count}"


def _unspaced_count(found: re.Match[str]) -> Meaning:
    tens, ten, units = found["n"].rpartition("十")
    count = int(units) if units.isdigit() else 10 * _DIGITS.get(tens, len(ten)) + _DIGITS.get(units, 0)
    return ("people", f"{_SIGNS.get(found['before'] or found['after'], '')}{count}") if count else None
