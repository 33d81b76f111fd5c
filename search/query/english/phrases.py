"""Finding the phrases that name a filter, with the rules for bodies, clothes and the picture itself."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from db.tokens import fold
from search.query.english import counts, dates, languages
from search.query.english.words import COLOURS, EXCLUDING, LINKS, PHOTOS, PLACES, Meaning, Rule, means, plain

_ARMS = "(?:with )?(?:(?:both|their|his|her) )?"
_POSES = {
    "standing": "(?:standing|stands|stood)(?: up)?",
    "sitting": "(?:sitting|sits|sat)(?: down)?|seated",
    "lying": "(?:lying|lies)(?: down)?|laying(?: down|(?= (?:on|in) ))|reclining",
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
_GAZES = {
    "camera": "(?:making )?eye contact"
    "|(?:facing|(?:looking|looks?|staring|gazing) (?:straight |directly )?(?:at|into|to|towards?)) "
    "(?:the )?(?:camera|lens|viewer)",
}
_VIEWS = {
    "front": "from the front(?! of )|front(?:al)? views?",
    "back": "from (?:behind(?! (?:an?|the) )|the (?:back|rear)(?! of ))|(?:back|rear) views?|facing away"
    rf"(?: from the camera)?|{_ARMS}backs? (?:turned|to the camera)|(?:the )?backs?(?= of )",
    "side": "from the side(?! of )|side (?:views?|profile)|in profile",
    "side|back": "looking away(?: from (?:the )?camera)?",
}
_COPY = "(?:an? |the )?(?:headline|title|text|copy|caption|logo)"
_STARS = "(?P<stars>[1-5]|one|two|three|four|five)"
_OF_THE_PICTURE = "(?: of the (?:picture|photo|frame|image|shot))?(?! of )"
_PLACES = {
    "left": "(?:on|at|to) the (?:far )?left(?: side)?",
    "right": "(?:on|at|to) the (?:far )?right(?: side)?",
    "centre": "(?:in|at) the (?:middle|centre|center)",
}

TOPS = (
    "top|shirt|t-shirt|tshirt|tee|blouse|sweater|jumper|pullover|sweatshirt|hoodie|cardigan|jacket|blazer|coat"
    "|raincoat|overcoat|parka|anorak|vest|waistcoat|jersey|poncho|cape"
)
BOTTOMS = "trousers|pants|jeans|shorts|skirt|leggings|tights|slacks|trunks"
WHOLE = (
    "dress|gown|suit|wetsuit|swimsuit|uniform|outfit|clothes|clothing|overalls|jumpsuit|robe|kimono|sari"
    "|tuxedo|costume|pyjamas|pajamas|romper|tutu|leotard|tracksuit|scrubs|hi-vis"
)
_OTHERS = (
    "hat|cap|helmet|beanie|hood|headband|headscarf|scarf|tie|glasses|sunglasses|goggles|mask|glove|shoe|boot"
    "|sandal|sneaker|heel|sock|stocking|belt|apron|bikini|backpack|necklace|beard|mo?ustache|hair|ponytail"
    "|hijab|turban|veil|beret|bonnet|bandana|shawl|spectacles|earring|headphones|tattoo"
)
_COLOUR = f"(?:{'|'.join(sorted(COLOURS))})"
_ENDS = "|".join(sorted(LINKS | PLACES | EXCLUDING | {"or", "to", "next", "while", "for", "[a-z]+ing"}))
_CLAUSE_ENDS = rf"(?= (?:$|\d|(?:{_ENDS}) ))"
_WORD = (
    f"(?:(?!(?:{_ENDS}|[0-9]+s?|wine|beer) )[a-z0-9/-]+"
    "|(?:reading|matching|wedding|evening|bathing|running|cycling|riding)(?! an? ))"
)
_GARMENT = (
    f"(?:(?:an?|the|some|his|her|their) )?(?:{_COLOUR} (?:and|or) )?(?:{_WORD} ){{0,3}}"
    f"(?:{TOPS}|{BOTTOMS}|{WHOLE}|{_OTHERS})(?:e?s)?(?! (?:shops?|stores?|factory|dryer|salon|of) )"
)
_WEARING = "(?:who )?(?:is |are )?(?:wearing|wears?|dressed in)"
_ONE_OF_THEM = "(?:(?:one|another|the other) )?"
_ATTIRE = (
    rf"(?:(?:an?|the) )?(?:dark |light |bright )?{_COLOUR} (?:{_WORD} )?(?:{TOPS}|{BOTTOMS}|{WHOLE})(?:e?s)?",
    rf"(?:{_ONE_OF_THEM}(?:{_WEARING}|in|with) |(?<=without )|(?<=\bno )|(?<=\bor ))"
    rf"{_GARMENT}(?: (?:, )?(?:and |& |with )?{_GARMENT})*",
    rf"{_WEARING} (?!{_GARMENT} )(?:an? |the )?{_WORD}(?: {_WORD}){{0,2}}",
    rf"{_ONE_OF_THEM}(?:dressed )?(?:all )?in (?:all |dark |light |bright )?{_COLOUR}"
    rf"(?: (?:and|or) {_COLOUR})?(?<!black and white){_CLAUSE_ENDS}",
)
_WEARER = f"(?:(?:an?|the) )?(?:{counts.KINDS}|person) "
_BIB = (
    f"(?:(?:{_WEARER})?(?:with |wearing )?(?:the )?(?:bib|(?:bib|race|start|shirt|jersey) (?:number|no|nr))"
    f"|{_WEARER}(?:with |wearing )?(?:the )?number|{_WEARER[:-1]}(?= #))"
)
_LONGEST_PLACE = 5
BODY_FIELDS = ("pose", "shot", "view", "gaze", "at", "prominence", "someone")

Places = Callable[[], Collection[str]]
"""Gives the folded names of the collection's cities, states and countries."""


@dataclass(frozen=True)
class Found:
    """A phrase, as the range of its words, and the field and value that it means."""

    start: int
    end: int
    field: str
    value: str
    kept: bool = False
    """Whether its words say more than the filter does, as "two women" do."""
    who: int | None = None
    """For a body phrase, a number that it shares with the others about the same people."""
    least: int | None = None
    """How many those are, if they are several or the query describes others too. 0 is nobody."""
    individual: bool = False
    """Whether that is one person, and none of the others whom the query describes."""


def find_phrases(words: Sequence[str]) -> Iterator[Found]:
    """From left to right, the longest phrase that begins at each word."""
    plains = [plain(word) for word in words]
    text = " ".join(plains) + " "
    rules = [*counts.RULES, *(dates.RULES if dates.CUE.search(text) else ()), *_RULES, *languages.rules(text)]
    patterns = [(re.compile(f"(?:{pattern}) ", re.ASCII), rule) for pattern, rule in rules]
    start = offset = 0
    while start < len(plains):
        best: Found | None = None
        for pattern, rule in patterns:
            if (found := pattern.match(text, offset)) and (meaning := rule(found)):
                end = start + found[0].count(" ")
                best = Found(start, end, *meaning) if best is None or end > best.end else best
        if best:
            yield best
        end = best.end if best else start + 1
        offset += sum(len(word) + 1 for word in plains[start:end])
        start = end


def find_places(words: Sequence[str], places: Places) -> Iterator[Found]:
    """As "in Paris", if the collection has such a place. Otherwise those words are free text."""
    plains = [plain(word) for word in words]
    for start in (place for place, word in enumerate(plains) if word in ("in", "from", "at")):
        first = start + 1 + (plains[start + 1 : start + 2] == ["the"])
        for end in range(min(first + _LONGEST_PLACE, len(words)), first, -1):
            name = " ".join(words[first:end]).rstrip(".?!")
            if re.match(_CLAUSE_ENDS, " ".join(["", *plains[end : end + 1], ""])) and fold(name) in places():
                yield Found(start, end, "place", name)
                break


def _rated(found: re.Match[str]) -> Meaning:
    at_least = re.search(r"least|more|up|better|\+", found[0])
    return "rating", f"{'>=' if at_least else ''}{counts.number(found['stars'])}"


_RULES: list[Rule] = [
    (
        r"(?:in )?(?:black[ -]?(?:and|&)[ -]?white|b ?& ?w|b/w|monochrome|gr[ae]yscale)",
        means("colour", "mono"),
    ),
    (rf"in colou?r|colou?r {PHOTOS}", means("colour", "colour")),
    (
        rf"(?:with )?(?:(?:room|space) for {_COPY}|(?:copy|negative|empty) space|space(?= on| at| to))"
        r" (?:(?:on|at|to) (?:the )?)?(left|right|top)",
        means("space", r"\1"),
    ),
    (
        rf"(?:with )?(?:(?:room|space) for {_COPY}|copy space)(?! (?:on|at|to) (?:the )?bottom )",
        means("space", "left|right|top"),
    ),
    (r"(?:in )?(portrait|landscape|square) (?:orientation|format)", means("orientation", r"\1")),
    (rf"(vertical|horizontal)(?: {PHOTOS}|(?= (?:$|, )))", means("orientation", r"\1")),
    (rf"(?:blurry|blurred|out[ -]of[ -]focus)(?: {PHOTOS}|(?= (?:$|, )))", means("is", "blurred")),
    (rf"sharp {PHOTOS}|in (?:sharp )?focus(?= (?:$|, ))", means("is", "-blurred")),
    (rf"{_BIB} #?(?P<n>[a-z]?\d{{1,5}})", means("reads", r"\g<n>")),
    (r"(?:that|which) (?:says|reads) ((?:[a-z\d]+ ){0,2}[a-z\d]+)(?= (?:$|, ))", means("reads", r"\1")),
    (
        rf"(?:with |rated )?(?:at least )?{_STARS}\+?(?: stars|[ -]star {PHOTOS})"
        r"(?: (?:or|and) (?:more|up|better))?",
        _rated,
    ),
    (r"raw files", means("type", "raw")),
    (rf"duplicates|duplicate {PHOTOS}", means("is", "duplicate")),
    *((said, lambda found: ("someone", found[0].strip())) for said in _ATTIRE),
    *((_ONE_OF_THEM + said + _OF_THE_PICTURE, means("at", place)) for place, said in _PLACES.items()),
    ("in the foreground", means("prominence", "main")),
    ("in the background", means("prominence", "bystander")),
    *((f"{_ONE_OF_THEM}(?:{said})", means("pose", pose)) for pose, said in _POSES.items()),
    *(
        (
            f"(?:(?:seen|shot|shown|viewed|photographed) )?(?:in |an? )?(?:{said})(?: {PHOTOS}| shot)?",
            means(field, word),
        )
        for field, words in (("shot", _SHOTS), ("view", _VIEWS), ("gaze", _GAZES))
        for word, said in words.items()
    ),
]
