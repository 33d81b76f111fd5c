"""Finding the phrases that name a filter, with the rules for bodies and for the picture itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from search.query.english import counts, dates
from search.query.english.words import PHOTOS, Meaning, Rule, means, plain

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
_VIEWS = {
    "front": "from the front(?! of )|front(?:al)? views?|facing the camera",
    "back": "from (?:behind(?! (?:an?|the) )|the (?:back|rear)(?! of ))|(?:back|rear) views?|facing away"
    rf"(?: from the camera)?|{_ARMS}backs? (?:turned|to the camera)",
    "side": "from the side(?! of )|side (?:views?|profile)|in profile",
}
_COPY = "(?:an? |the )?(?:headline|title|text|copy|caption|logo)"
_STARS = "(?P<stars>[1-5]|one|two|three|four|five)"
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


def find_phrases(words: Sequence[str]) -> Iterator[Found]:
    """From left to right, the longest phrase that begins at each word."""
    plains = [plain(word) for word in words]
    text = " ".join(plains) + " "
    rules = [*counts.RULES, *(dates.RULES if dates.CUE.search(text) else ()), *_RULES]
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
    (rf"(vertical|horizontal) {PHOTOS}", means("orientation", r"\1")),
    (
        rf"(?:with |rated )?(?:at least )?{_STARS}\+?(?: stars|[ -]star {PHOTOS})"
        r"(?: (?:or|and) (?:more|up|better))?",
        _rated,
    ),
    (r"raw files", means("type", "raw")),
    (rf"duplicates|duplicate {PHOTOS}", means("is", "duplicate")),
    *((f"(?:(?:one|another|the other) )?(?:{said})", means("pose", pose)) for pose, said in _POSES.items()),
    *(
        (
            f"(?:(?:seen|shot|shown|viewed|photographed) )?(?:in |an? )?(?:{said})(?: {PHOTOS}| shot)?",
            means(field, word),
        )
        for field, words in (("shot", _SHOTS), ("view", _VIEWS))
        for word, said in words.items()
    ),
]
