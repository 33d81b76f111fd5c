"""The English for how many people a picture holds."""

import re

from search.query.english.words import PHOTOS, Meaning, Rule, means

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
NUMBERS = {word: n for n, word in enumerate(f"{_UNITS} sixteen seventeen eighteen nineteen".split())}
NUMBERS |= {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_AMOUNTS = {"half a dozen": 6, "dozen": 12, "hundred": 100, "single": 1, "lone": 1, "solitary": 1}

_N = (
    rf"(?:\d{{1,3}}|(?:{'|'.join(_TENS)})[ -](?:{'|'.join(list(NUMBERS)[1:10])})"
    rf"|(?:a |one )?(?:{'|'.join(_AMOUNTS)})|{'|'.join(NUMBERS)})"
)
_PEOPLE = "(?:people|persons?|human beings?|humans|human(?! [a-z]))"  # Not "human rights".
_ANYONE = f"(?:{_PEOPLE}|(?:any|some|every)(?:one|body))"
_REGULAR_KINDS = """
    kid boy girl adult teenager teen toddler guy friend mother father parent son daughter sister brother
    sibling grandmother grandfather grandparent bride groom bridesmaid guest student pupil teacher worker
    colleague farmer miner nurse doctor patient scientist engineer chef soldier sailor officer player athlete
    runner cyclist swimmer skier surfer hiker dancer musician singer actor tourist passenger pedestrian
    spectator protester refugee monk nun priest rider biker skater skateboarder snowboarder climber batter
    catcher umpire referee goalkeeper golfer waiter waitress vendor customer infant youngster
"""
KINDS = (
    "(?:(?:business|police|fire|fisher|sports|work|gentle)?(?:wo)?m[ae]n|(?:school|grand)?child(?:ren)?"
    f"|bab(?:y|ies)|lad(?:y|ies)|(?:{'|'.join(_REGULAR_KINDS.split())})s?)"
)
"""Nouns that name people, and say more of them than "person" does."""
PLURAL = "(?:[^s]s|men|children|people)$"
_POSES = ("sitting", "seated", "standing", "crouching")
# Words between a number and its noun. They are no plurals or verbs, as in "two dogs chasing people".
_QUALITIES = (
    r"(?P<qualities>(?:(?!(?:of|and|or|with|without|no|not|in|on|at|by|for|to|near|the|a|an) )"
    rf"(?:smiling|laughing|{'|'.join(_POSES)}|[a-z-]+(?<!s)(?<!ing)) ){{0,2}}?)"
)
_NOUN = rf"{_QUALITIES}(?:(?P<people>{_PEOPLE})|(?P<kind>{KINDS}))"
_IN_IT = "(?: in (?:it|them|sight|the (?:picture|photo|frame|shot))| visible| present)?"
_BOUNDS = {
    "at least": ">=", "no fewer than": ">=", "no less than": ">=", "more than": ">", "over": ">",
    "at most": "<=", "up to": "<=", "no more than": "<=", "not more than": "<=",
    "fewer than": "<", "less than": "<", "under": "<", "exactly": "", "only": "", "just": "",
    **{sign: sign for sign in (">=", "<=", ">", "<")},
}  # fmt: skip
_SIZES = {"couple": "2", "pair": "2", "group": "3..9", "crowd": ">=10"}
_NOBODY_BUT = "(?:no ?body|no[ -]?one|no people)(?: else)?(?: ,)? (?:but|without|only|just) "
_KNOWABLE = "(?:recogni[sz]able|identifiable)"
_FACES = f"(?:visible |{_KNOWABLE} )?faces?(?: visible| showing| shown| in (?:it|them))?"
_SIZED = "(?:with )?(?:an? |the )?(?:small |(?P<large>large |big |huge ))?"


def least_of(count: str) -> int:
    """How many people a value of `people:` promises, but at least one."""
    bound = re.match(r"(>?)(=?)(\d+)", count)
    return max(1, int(bound[3]) + bool(bound[1] and not bound[2])) if bound else 1


def number(text: str) -> int:
    if text.isdigit():
        return int(text)
    amount = _AMOUNTS.get(re.sub("^(?:a|one) ", "", text))
    return amount or sum(NUMBERS[word] for word in re.split("[ -]", text))


def _counted(found: re.Match[str]) -> Meaning:
    first, more = number(found["n"]), found["more"] or found["more_after"] or (found["plus"] and "more")
    plural = bool(re.search(PLURAL, found["people"] or found["kind"]))
    if plural == (first == 1) and (found["qualities"] or found["kind"]) and not (found["last"] or more):
        return None  # "One dog, people" and "two baby elephants" count no people.
    if found["last"]:
        if found["link"] == " and " and not found["between"]:
            return None
        value = "{}..{}".format(*sorted((first, number(found["last"]))))
    elif found["about"]:
        slack = max(1, first // 4)
        value = f"{max(1, first - slack)}..{first + slack}"
    else:
        bound = (">=" if more == "more" else "<=") if more else _BOUNDS.get(found["bound"], "")
        value = f"{bound}{first}"
    return None if value == "<0" else ("people", value, _says_more(found))


def _faces(found: re.Match[str]) -> Meaning:
    return "faces", f"{_BOUNDS.get((found['bound'] or '').strip(), '')}{number(found['n'])}"


def _size(found: re.Match[str]) -> str:
    return ">=5" if found["large"] and found["size"] == "group" else _SIZES[found["size"]]


def _says_more(found: re.Match[str]) -> bool:
    """Than a count and a pose do."""
    return bool(found["kind"]) or not all(word in _POSES for word in found["qualities"].split())


RULES: list[Rule] = [
    (
        rf"(?:(?:with )?(?:no ?body|no[ -]?one)|unpeopled|people-free"
        rf"|(?:without|with no|no|not|not with|minus) (?:any |an? )?{_ANYONE})(?: around)?{_IN_IT}",
        means("people", "none"),
    ),
    (rf"(?:with )?(?:any |some |an? |the )?{_ANYONE}(?: only)?{_IN_IT}", means("people", "any")),
    (
        rf"(?:with )?(?:{_NOBODY_BUT}|(?:an? )?(?:group|crowd) of )?"
        rf"(?:(?P<between>between )|(?P<about>about |around |roughly )|(?P<bound>{'|'.join(_BOUNDS)}) ?)?"
        rf"(?P<n>{_N})(?:(?P<plus> ?\+)|(?P<link> ?- ?| to | or | and )(?P<last>{_N})"
        rf"| or (?P<more>more|fewer|less))? {_NOUN}(?: or (?P<more_after>more|fewer|less)| only)?{_IN_IT}",
        _counted,
    ),
    (rf"(?:with )?(?:(?:an? |one )?(?:person|someone) alone|{_NOBODY_BUT}a person)", means("people", "1")),
    (rf"(?:with )?{_NOBODY_BUT}(?=an? (?:[a-z]+ )?{KINDS} )an?", means("people", "1")),
    (
        rf"faceless|(?:without|with no|no|not with) (?:any |an? |their )?"
        rf"(?:{_FACES}(?! masks?| paint)|{_KNOWABLE} {_PEOPLE})|(?:nobody|no[ -]?one) {_KNOWABLE}"
        r"|(?:with )?(?:the |their |his |her )?faces? (?:hidden|not (?:visible|showing|shown))",
        means("faces", "none"),
    ),
    (
        r"with (?:visible )?faces(?: visible| showing)?(?= (?:$|,|in |on |at ))|visible faces",
        means("faces", "any"),
    ),
    (rf"(?:with )?(?P<bound>at least |more than )?(?P<n>{_N}) faces(?! of )", _faces),
    (
        rf"{_SIZED}(?P<size>{'|'.join(_SIZES)})s? of {_NOUN}",
        lambda found: ("people", _size(found), _says_more(found)),
    ),
    (
        rf"{_SIZED}(?P<size>couple|group|crowd)s?(?! of )(?: {PHOTOS})?",
        lambda found: ("people", _size(found)),
    ),
    (
        r"(?:with )?(two|three|four|[2-4]) couples",
        lambda found: ("people", str(2 * number(found[1])), True),
    ),
    (
        rf"(?:with )?(?:an? )?(family|group) of ({_N})(?= (?:$|(?:,|on|in|at|by|with|[a-z]+ing) ))",
        lambda found: ("people", str(number(found[2])), found[1] == "family"),
    ),
    (rf"(?:with )?(?:a few|several) {_PEOPLE}", means("people", ">=3")),
    (rf"(?:with )?(?:many|lots of|a lot of) {_PEOPLE}", means("people", ">=5")),
    (
        rf"(?:with )?(?:(?:dozens|hundreds|thousands) of|\d+,\d\d\d|1000) {_PEOPLE}",
        means("people", _SIZES["crowd"]),
    ),
]
