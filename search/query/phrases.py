"""The English phrases that name a filter, as rules on folded words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from db.tokens import fold
from search.query.values import MONTHS, date, month_number

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_NUMBERS = {word: n for n, word in enumerate(f"{_UNITS} sixteen seventeen eighteen nineteen".split())}
_NUMBERS |= {word: 20 + 10 * n for n, word in enumerate(_TENS)}

_SMALL = "|".join(list(_NUMBERS)[1:10])
_N = (
    rf"(?:\d{{1,3}}|(?:{'|'.join(_TENS)})[ -](?:{_SMALL})|(?:a |one )?(?:dozen|hundred)|(?:a )?single"
    rf"|{'|'.join(_NUMBERS)})"
)
_PEOPLE = "(?:people|persons?|humans?(?: beings?)?)"
KINDS = (
    "(?:m[ae]n|wom[ae]n|child(?:ren)?|bab(?:y|ies)|lad(?:y|ies)|gentlem[ae]n"
    "|(?:kid|boy|girl|adult|teenager|toddler|guy|friend|student|worker|player|soldier|tourist)s?)"
)
# Words between a number and its noun. They are no plurals or verbs, as in "two dogs chasing people".
_QUALITIES = (
    r"(?P<qualities>(?:(?!(?:of|and|or|with|without|no|not|in|on|at|by|for|to|near|the|a|an) )"
    r"(?:smiling|laughing|sitting|standing|crouching|[a-z-]+(?<!s)(?<!ing)) ){0,2}?)"
)
_NOUN = rf"{_QUALITIES}(?:(?P<people>{_PEOPLE})|(?P<kind>{KINDS}))"
PHOTOS = "(?:photos?|photographs?|pictures?|images?|pics?|shots)"
_IN_IT = "(?: in (?:it|them|the (?:picture|photo|frame|shot)))?"
_MORE = "or (?P<{}>more|fewer|less)"
_BOUNDS = {
    "at least": ">=", "no fewer than": ">=", "no less than": ">=", "more than": ">", "over": ">",
    "at most": "<=", "up to": "<=", "no more than": "<=", "not more than": "<=",
    "fewer than": "<", "less than": "<", "under": "<", "exactly": "", "only": "", "just": "",
}  # fmt: skip
_SIZES = {"couple": "2", "pair": "2", "group": "3..9", "crowd": ">=10"}

_MONTH = f"(?:{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_YEAR = r"(?:18[3-9]\d|19\d\d|20\d\d)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DECADES = {word[:-1] + "ies": n for word, n in _NUMBERS.items() if n >= 20}
_DATE = (
    rf"(?:(?:the )?{_YEAR}(?<=0)s|the (?:[2-9]0s|{'|'.join(_DECADES)})|[5-9]0s|{_YEAR}-\d\d(?:-\d\d)?"
    rf"|(?:(?:the )?{_DAY} (?:of )?{_MONTH} |{_MONTH} (?:{_DAY} )?(?:, |of )?)?{_YEAR})"
)
_TAKEN = "(?:(?:taken|shot|made) )?"
_WHEN = {"before": "<", "until": "<=", "after": ">", "since": ">=", "earlier": "<=", "later": ">="}

_ARMS = "(?:with )?(?:(?:both|their|his|her) )?"
_POSES = {
    "standing": "standing(?: up)?",
    "sitting": "sitting(?: down)?|seated|sits",
    "lying": "lying(?: down)?|laying down|reclining",
    "bending": "bending(?: over| down| forwards?)?|bent over|stooping",
    "crouching": "(?:crouching|crouched|squatting)(?: down)?",
    "striding": "striding|(?:in )?mid[ -]stride",
    "arms-raised": rf"{_ARMS}(?:(?:arms|hands)[ -](?:raised|up|in the air|overhead)|raised (?:arms|hands))"
    rf"|raising {_ARMS}(?:arms|hands)",
    "arms-out": rf"{_ARMS}(?:arms[ -](?:outstretched|stretched out|spread(?: out)?|out)|outstretched arms)",
    "upside-down": "upside[ -]down",
}
_SHOTS = {
    "close-up": "close[ -]?ups?|head ?shots?",
    "half": "half[ -](?:length|body)|(?:from the )?waist[ -]up|(?:half|medium|mid)[ -]shots?",
    "full": "full[ -](?:length|body|figure|shots?)|(?:from )?head[ -]to[ -]toe",
    "distant": "distant|in the distance|far away|from (?:afar|a distance)",
}
_VIEWS = {
    "front": "from the front(?! of )|front(?:al)? views?|facing the camera",
    "back": "from (?:behind(?! (?:an?|the) )|the (?:back|rear)(?! of ))|(?:back|rear) views?|facing away"
    rf"(?: from the camera)?|{_ARMS}backs? (?:turned|to the camera)",
    "side": "from the side(?! of )|side views?|in profile",
}
BODY_FIELDS = ("pose", "shot", "view")


@dataclass(frozen=True)
class Found:
    """A phrase, as the range of its words, and the field and value that it means."""

    start: int
    end: int
    field: str
    value: str
    kept: bool = False
    """Whether its words say more than the filter does, as "two women" do."""
    least: int | None = None
    """For a body phrase, how many people it describes, if not the one whom the others do. 0 is nobody."""


Meaning = tuple[str, str] | tuple[str, str, bool] | None
_Rule = Callable[[re.Match[str]], Meaning]


def plain(word: str) -> str:
    """A typed word as the rules see it."""
    folded = fold(word).replace("–", "-")
    return "," if folded in (";", "、") else folded.strip(".!?…") or folded


def find_phrases(words: Sequence[str]) -> Iterator[Found]:
    """From left to right, the longest phrase that begins at each word."""
    plains = [plain(word).replace(" ", "_") or "_" for word in words]
    text = " ".join(plains) + " "
    start = offset = 0
    while start < len(plains):
        best: Found | None = None
        for pattern, rule in _rules():
            if (found := pattern.match(text, offset)) and (meaning := rule(found)):
                end = start + found[0].count(" ")
                best = Found(start, end, *meaning) if best is None or end > best.end else best
        if best:
            yield best
        end = best.end if best else start + 1
        offset += sum(len(word) + 1 for word in plains[start:end])
        start = end


def _number(text: str) -> int:
    last = text.split()[-1]
    named = {"dozen": 12, "hundred": 100, "single": 1}.get(last)
    return named or (int(text) if text.isdigit() else sum(_NUMBERS[word] for word in re.split("[ -]", text)))


def _counted(found: re.Match[str]) -> Meaning:
    groups = found.groupdict()
    first = _number(groups["n"])
    noun = groups["people"] or groups["kind"]
    plural = noun.endswith(("s", "men", "children", "people"))
    if (
        groups["qualities"]
        and plural == (first == 1)
        and not (groups["last"] or groups["more"] or groups["plus"])
    ):
        return None  # "One dog, people" counts no people.
    more = groups["more"] or groups["more_after"] or (groups["plus"] and "more")
    if groups["last"]:
        first, last = sorted((first, _number(groups["last"])))
        if groups["link"] == " and " and not groups["between"]:
            return None
        value = f"{first}..{last}"
    else:
        bound = (">=" if more == "more" else "<=") if more else _BOUNDS.get(groups["bound"], "")
        value = f"{bound}{first}"
    return None if value == "<0" else ("people", value, _says_more(found))


def _gathering(found: re.Match[str]) -> Meaning:
    return "people", _SIZES[found["size"]], _says_more(found)


def _says_more(found: re.Match[str]) -> bool:
    """Than a count and a pose do."""
    poses = "|".join(_POSES.values())
    return bool(found["kind"]) or not all(re.fullmatch(poses, word) for word in found["qualities"].split())


def _iso(text: str) -> str | None:
    words = [word for word in text.split() if word not in ("the", "of", ",")]
    if words[-1] in _DECADES or re.fullmatch(r"\d0s", words[-1]):
        return f"19{_DECADES.get(words[-1]) or words[-1][:2]}s"
    months = [f"{month:02}" for word in words[:-1] if (month := month_number(word))]
    days = [f"{int(day[0]):02}" for word in words[:-1] if (day := re.match(r"\d+", word))]
    written = "-".join([words[-1], *months, *days])
    return written if date(written) else None


def _dated(found: re.Match[str]) -> Meaning:
    when = _iso(found["date"])
    bound = _WHEN.get(found["bound"] or found["onwards"], ">=" if found["onwards"] else "")
    return ("taken", bound + when) if when else None


def _period(found: re.Match[str]) -> Meaning:
    first, last = _iso(found["first"]), _iso(found["last"])
    if not (first and last) or (found["link"] == " and " and not found["between"]):
        return None
    return "taken", "..".join(sorted((first, last), key=lambda end: end.rstrip("s")))


def _means(field: str, value: str) -> _Rule:
    return lambda found: (field, found.expand(value))


@cache
def _rules() -> list[tuple[re.Pattern[str], _Rule]]:
    anyone = f"(?:{_PEOPLE}|any(?:one|body)|some(?:one|body))"
    rules: list[tuple[str, _Rule]] = [
        (
            rf"(?:(?:with )?(?:no ?body|no[ -]?one)|unpeopled|people-free"
            rf"|(?:without|with no|no|not|not with) (?:any |an? )?{anyone}){_IN_IT}",
            _means("people", "none"),
        ),
        (rf"(?:with )?(?:any |some |an? |the )?{anyone}{_IN_IT}", _means("people", "any")),
        (
            rf"(?:with )?(?:an? (?:group|crowd) of )?"
            rf"(?:(?P<between>between )|(?P<bound>{'|'.join(_BOUNDS)}) )?(?P<n>{_N})"
            rf"(?:(?P<plus> ?\+)|(?P<link>-| to | or | and )(?P<last>{_N})| {_MORE.format('more')})? "
            rf"{_NOUN}(?: {_MORE.format('more_after')})?{_IN_IT}",
            _counted,
        ),
        (rf"(?:with )?(?:an? |the )?(?P<size>{'|'.join(_SIZES)})s? of {_NOUN}", _gathering),
        (
            rf"(?:with )?(?:an? |the )?(?P<size>couple|group|crowd)s?(?! of )(?: {PHOTOS})?",
            lambda found: ("people", _SIZES[found["size"]]),
        ),
        (rf"(?:with )?(?:a few|several) {_PEOPLE}", _means("people", ">=3")),
        (rf"(?:with )?(?:many|lots of|a lot of) {_PEOPLE}", _means("people", ">=5")),
        (
            rf"(?<!their )(?<!his )(?<!her ){_TAKEN}"  # "In their 60s" is an age.
            r"(?:(?P<bound>before|until|after|since) |in |on |from |during )?"
            rf"(?P<date>{_DATE})(?: (?:(?:or|and) )?(?P<onwards>earlier|later|onwards?))?",
            _dated,
        ),
        (
            rf"{_TAKEN}(?:(?P<between>between )|from |in )?(?P<first>{_DATE})"
            rf"(?P<link> ?- ?|\.\.| to | until | and )(?P<last>{_DATE})",
            _period,
        ),
        # These months are names and verbs too, and count only after "in".
        (
            rf"{_TAKEN}(?:(?:in|during) |(?!march|april|may|june|august))({'|'.join(MONTHS)})",
            _means("month", r"\1"),
        ),
        (
            r"(?:in )?(?:black[ -]?(?:and|&)[ -]?white|b ?& ?w|b/w|monochrome|gr[ae]yscale)",
            _means("colour", "mono"),
        ),
        (rf"in colou?r|colou?r {PHOTOS}", _means("colour", "colour")),
        (
            r"(?:with )?(?:(?:room|space) for (?:an? |the )?(?:headline|title|text|copy|caption|logo)"
            r"|(?:copy )?space) (?:on|at|to) (?:the )?(left|right|top)",
            _means("space", r"\1"),
        ),
        (r"(?:in )?(portrait|landscape|square) (?:orientation|format)", _means("orientation", r"\1")),
        (rf"(vertical|horizontal) {PHOTOS}", _means("orientation", r"\1")),
        *(
            (f"(?:(?:one|another|the other) )?(?:{said})", _means("pose", pose))
            for pose, said in _POSES.items()
        ),
        *(
            (
                f"(?:(?:seen|shot|shown|viewed|photographed) )?(?:in |an? )?(?:{said})(?: {PHOTOS}| shot)?",
                _means(field, word),
            )
            for field, words in (("shot", _SHOTS), ("view", _VIEWS))
            for word, said in words.items()
        ),
    ]
    return [(re.compile(f"(?:{pattern}) ", re.ASCII), rule) for pattern, rule in rules]
