"""Whom in a sentence a phrase for a pose, a framing or a view describes.

Only people have these, so "a cat sitting", "close-up of a flower" and "Sitting Bull" stay free text.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from search.query.english.counts import KINDS, least_of
from search.query.english.phrases import BODY_FIELDS, Found
from search.query.english.words import ARTICLES, EXCLUDING, PHOTOS

_BEFORE = EXCLUDING | {",", "or", "nor"}
_AFTER = _BEFORE | {
    "and", "but", "on", "in", "at", "by", "with", "near", "under", "behind", "beside", "from", "next",
    "around", "against", "among", "inside", "outside", "indoors", "outdoors", "together", "alone",
}  # fmt: skip
_PERSON = re.compile(f"{KINDS}|figures?|another|other")
_ALSO_NOUNS = {"sat", "stands", "lies"}
"""These are poses only straight after their subject, and not in "men in the stands"."""
_OTHER = {"one", "another", "the"}
_ONE_AT_A_TIME = ({"standing", "sitting", "lying", "crouching"}, {"front", "back", "side"})
_REACH = 4
"""In "close-up of a very old woman", the person is named within so many words of "of"."""


@dataclass(frozen=True)
class _Subject:
    start: int
    end: int
    value: str = "any"
    """As `people:` has it."""


def attach(words: Sequence[str], first: int, phrases: Mapping[int, Found]) -> dict[int, Found]:
    """The phrases by their start, without the body phrases that describe no person.

    `words` are folded, and the sentence proper begins at `first`.
    """
    kept = {start: each for start, each in phrases.items() if each.field not in BODY_FIELDS}
    subjects = list(_subjects(words, phrases))
    described: list[tuple[Found, _Subject | None]] = []
    for phrase in (each for each in phrases.values() if each.field in BODY_FIELDS):
        subject = _subject_of(phrase, words, subjects, kept)
        if words[phrase.start] in _ALSO_NOUNS and not (subject and subject.end == phrase.start):
            continue
        if subject and subject.value == "none":
            if subject.end == phrase.start:  # "Nobody sitting"
                kept[subject.start] = replace(phrase, start=subject.start, least=0)
        elif subject and subject.start and words[subject.start - 1] in EXCLUDING:
            continue
        elif subject or _stands_apart(phrase, words, first, kept, phrases):
            kept[phrase.start] = phrase
            if words[phrase.start - 1 : phrase.start] not in (["not"], ["or"]) and phrase.field != "shot":
                described.append((phrase, subject))

    values = {phrase.value for phrase, _ in described}
    clashing = any(len(values & each) > 1 for each in _ONE_AT_A_TIME)
    different = len({subject for _, subject in described if subject}) > 1
    for phrase, subject in described:
        least = least_of(subject.value) if subject and (different or not clashing) else 1
        if least > 1 or different or clashing:
            kept[phrase.start] = replace(phrase, least=least)
    if different:  # In "one person sitting and another standing", neither number is the count.
        for subject in {subject for _, subject in described if subject and subject.value.isdigit()}:
            kept[subject.start] = replace(kept[subject.start], value=f">={subject.value}")
    return dict(sorted(kept.items()))


def runs_on(end: int, words: Sequence[str]) -> bool:
    """Whether the word after a phrase may make a name with it, as "Bull" does."""
    return end < len(words) and words[end] not in _AFTER


def _subjects(words: Sequence[str], phrases: Mapping[int, Found]) -> Iterator[_Subject]:
    place = 0
    while place < len(words):
        phrase = phrases.get(place)
        if phrase and phrase.field == "people":
            yield _Subject(place, phrase.end, phrase.value)
        elif phrase and phrase.field == "pose" and words[place] in _OTHER:
            yield _Subject(place, place)
        elif not phrase and _PERSON.fullmatch(words[place]):
            yield _Subject(place, place + 1)
        place = phrase.end if phrase else place + 1


def _subject_of(
    phrase: Found, words: Sequence[str], subjects: Sequence[_Subject], kept: Mapping[int, Found]
) -> _Subject | None:
    following = words[phrase.end : phrase.end + 1]
    reach = _REACH if following == ["of"] else 0
    for subject in subjects:
        if phrase.end <= subject.start <= phrase.end + reach and subject.start < subject.end:
            return subject
    if following in (["portrait"], ["portraits"]):
        return _Subject(phrase.end, phrase.end + 1)
    before = [subject for subject in subjects if subject.end <= phrase.start]
    ends = {each.end for each in before} | {each.end for each in kept.values()}
    if phrase.start and words[phrase.start - 1] in ARTICLES and runs_on(phrase.end, words):
        return None  # "People in a sitting room"
    # In "people with mountains in the distance", they are not the distant ones.
    if reach or (phrase.value == "distant" and phrase.start not in ends):
        return None
    return before[-1] if before else None


def _stands_apart(
    phrase: Found, words: Sequence[str], first: int, kept: Mapping[int, Found], phrases: Mapping[int, Found]
) -> bool:
    """With nobody named, as in "sitting on a bench" or "beach, not close-ups"."""
    ends = {first, *(each.end for each in kept.values())}
    start = phrase.start - (words[phrase.start - 1 : phrase.start] == ["and"])
    opens = start in ends or words[start - 1] in _BEFORE
    opens = opens or bool(re.fullmatch(f"{PHOTOS}(?: of)?", " ".join(words[first:start])))
    return opens and (phrase.end in phrases or not runs_on(phrase.end, words))
