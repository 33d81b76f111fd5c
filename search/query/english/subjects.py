"""Whom in a sentence a phrase for a pose, a framing, a view, a place in the frame or clothes describes.

Only people have these, so "a cat sitting", "close-up of a flower" and "Sitting Bull" stay free text.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from search.query.english.counts import KINDS, PLURAL, least_of
from search.query.english.phrases import BODY_FIELDS, Found
from search.query.english.words import ALTERNATIVES, ARTICLES, EXCLUDING, LINKS, PHOTOS, PLACES, WORN

DOING = "doing"
"""The value of a `someone` phrase that says what they do."""
_BEFORE = EXCLUDING | {",", "or", "nor"}
_AFTER = _BEFORE | {
    "and", "but", "on", "in", "at", "by", "with", "near", "under", "behind", "beside", "from", "next",
    "around", "against", "among", "inside", "outside", "indoors", "outdoors", "together", "alone",
}  # fmt: skip
_PERSON = re.compile(f"{KINDS}|figures?|another|other")
_ALSO_NOUNS = {"sat", "stands", "lies"}
"""These are poses only straight after their subject, and not in "men in the stands"."""
_ONE_AT_A_TIME = (
    {"standing", "sitting", "lying", "crouching"},
    {"front", "back", "side"},
    {"camera", "back"},
)
_BREAKS = LINKS | PLACES | EXCLUDING | ALTERNATIVES | {"to", "for", "while", "as", "next"}
_QUALITIES = 3
"""So many words before a noun may describe it."""
_REACH = 4
"""In "close-up of a very old woman", the person is named within so many words of "of"."""


def attach(words: Sequence[str], first: int, phrases: Mapping[int, Found]) -> dict[int, Found]:
    """The phrases by their start. Each body phrase has its `who`, or is left out if it describes no person.

    The noun that it describes becomes a `someone` phrase too. The sentence proper begins at `first`.
    """
    kept = {start: each for start, each in phrases.items() if each.field not in BODY_FIELDS}
    subjects = list(_subjects(words, phrases))
    described: dict[Found | None, list[Found]] = {}
    for phrase in (each for each in phrases.values() if each.field in BODY_FIELDS):
        subject = _subject_of(phrase, words, subjects, kept)
        if words[phrase.start] in _ALSO_NOUNS and not (subject and subject.end == phrase.start):
            continue
        if subject and subject.value == "none":
            if subject.end == phrase.start:  # "Nobody sitting"
                kept[subject.start] = replace(phrase, start=subject.start, who=phrase.start, least=0)
        elif subject and subject.start and words[subject.start - 1] in EXCLUDING:
            continue
        elif subject or _stands_apart(phrase, words, first, kept, phrases):
            kept[phrase.start] = phrase
            if phrase.field != "shot":
                described.setdefault(subject, []).append(phrase)

    several = sum(subject is not None for subject in described) > 1
    for subject, own in described.items():
        asked = {p.value for p in own if words[p.start - 1 : p.start] not in (["not"], ["or"])}
        clashing = any(len(asked & each) > 1 for each in _ONE_AT_A_TIME)  # "People sitting and standing"
        least = least_of(subject.value) if subject and not clashing else 1
        if subject and subject.start not in phrases and re.fullmatch(KINDS, words[subject.start]):
            start = _start_of_name(subject, words, first, kept)
            name = Found(start, subject.end, "someone", " ".join(words[start : subject.end]))
            # In "a man standing on a beach", he and the beach are better known together than apart.
            only_posed = not several and all(phrase.field == "pose" for phrase in own)
            own += [] if only_posed and _says_more(words, first, [name, *kept.values()]) else [name]
        if any(phrase.field == "someone" for phrase in own):
            others = (_start_of_name(each, words, first, kept) for each in described if each)
            own += list(_doings(words, [phrase.end for phrase in own], {*kept, *others}))
        individual = several and not clashing and _is_individual(subject, subjects, words)
        for phrase in own:
            who = phrase.start if clashing else subject.start if subject else -1
            # "Two people, not sitting" leaves neither of them sitting.
            neither = phrase.field != "someone" and words[phrase.start - 1] in EXCLUDING
            apart = several or clashing or (least > 1 and not neither)
            kept[phrase.start] = replace(
                phrase, who=who, least=least if apart else None, individual=individual
            )
        if several and subject and subject.value.isdigit():
            # In "one person sitting and another standing", neither number is the count.
            kept[subject.start] = replace(kept[subject.start], value=f">={subject.value}")
    return dict(sorted(kept.items()))


def _is_individual(subject: Found | None, subjects: Sequence[Found], words: Sequence[str]) -> bool:
    """Several may include another who is named, and a "woman tennis player" is not two people."""
    if not subject or subject.start == subject.end:  # "One", "another"
        return bool(subject)
    since = max((each.end for each in subjects if each.start < subject.start), default=None)
    joined = since is not None and (_BREAKS | ARTICLES).isdisjoint(words[since : subject.start + 1])
    return not joined and subject.value in ("any", "1") and not re.search(PLURAL, words[subject.end - 1])


def _doings(words: Sequence[str], starts: Iterable[int], ends: Collection[int]) -> Iterator[Found]:
    """What someone does, where the words from one of the `starts` say so: "holding an umbrella"."""
    for start in starts:
        verb = start + (words[start : start + 1] in (["is"], ["are"]))
        stops = (n for n in range(verb, len(words)) if words[n] in _BREAKS or n in ends)
        if (end := next(stops, len(words))) > verb and words[verb].endswith("ing"):
            yield Found(start, end, "someone", DOING)


def _says_more(words: Sequence[str], first: int, phrases: Sequence[Found]) -> bool:
    """Than these phrases do."""
    free = set(range(first, len(words))).difference(*(range(each.start, each.end) for each in phrases))
    return any(not (words[n] in _BREAKS | ARTICLES or re.fullmatch(PHOTOS, words[n])) for n in free)


def _is_garment(phrase: Found, words: Sequence[str]) -> bool:
    """A bare "red jacket", with no word to say that it is worn."""
    return phrase.field == "someone" and WORN.isdisjoint(words[max(0, phrase.start - 1) : phrase.end])


def _runs_on(end: int, words: Sequence[str]) -> bool:
    """Whether the word after a phrase may make a name with it, as "Bull" does."""
    return end < len(words) and words[end] not in _AFTER


def _start_of_name(subject: Found, words: Sequence[str], first: int, kept: Mapping[int, Found]) -> int:
    """Of "a smiling old woman", but in "dog chasing woman" of the last word alone."""
    start, earliest = subject.start, max([first, *(p.end for p in kept.values() if p.end <= subject.start)])
    while start > max(earliest, subject.start - _QUALITIES - 1) and words[start] not in ARTICLES:
        word = words[start - 1]
        opens = start - 1 == earliest or words[start - 2] in _BREAKS | ARTICLES
        if word in _BREAKS or re.fullmatch(PHOTOS, word) or (word.endswith("ing") and not opens):
            break
        start -= 1
    return start


def _subjects(words: Sequence[str], phrases: Mapping[int, Found]) -> Iterator[Found]:
    place = 0
    while place < len(words):
        phrase = phrases.get(place)
        if phrase and phrase.field == "people":
            yield phrase
        elif phrase and phrase.field == "reads" and any(map(_PERSON.fullmatch, words[place : phrase.end])):
            yield Found(place, phrase.end, "people", "any")
        elif phrase and re.match("(?:one|another|the other) ", " ".join(words[place : phrase.end])):
            yield Found(place, place, "people", "any")
        elif not phrase and _PERSON.fullmatch(words[place]):
            yield Found(place, place + 1, "people", "any")
        place = phrase.end if phrase else place + 1


def _subject_of(
    phrase: Found, words: Sequence[str], subjects: Sequence[Found], kept: Mapping[int, Found]
) -> Found | None:
    following = words[phrase.end : phrase.end + 1]
    reach = _REACH if following == ["of"] else 0
    follows = phrase.field in ("someone", "at", "prominence")
    for subject in () if follows and not _is_garment(phrase, words) else subjects:
        near = phrase.end <= subject.start <= phrase.end + reach and subject.start < subject.end
        if near and _BREAKS.isdisjoint(words[phrase.end + 1 : subject.start + 1]):
            return subject
    if following in (["portrait"], ["portraits"]):
        return Found(phrase.end, phrase.end + 1, "people", "any")
    before = [subject for subject in subjects if subject.end <= phrase.start]
    ends = {each.end for each in before} | {each.end for each in kept.values()}
    if phrase.start and words[phrase.start - 1] in ARTICLES and _runs_on(phrase.end, words):
        return None  # "People in a sitting room"
    # In "people with mountains in the distance", they are not the distant ones.
    if reach or (phrase.value == "distant" and phrase.start not in ends):
        return None
    # Nor in "a man with a dog in a red coat" is the coat his.
    since = max((end for end in ends if end <= phrase.start), default=0)
    if follows and {"with", "and", "near", "beside", "next"} & {*words[since : max(since, phrase.start - 2)]}:
        return None
    if _is_garment(phrase, words) and not {*words[since : phrase.start]} <= _BEFORE:
        return None  # "A woman ironing a white shirt"
    return before[-1] if before else None


def _stands_apart(
    phrase: Found, words: Sequence[str], first: int, kept: Mapping[int, Found], phrases: Mapping[int, Found]
) -> bool:
    """With nobody named, as in "sitting on a bench" or "beach, not close-ups"."""
    if phrase.field in ("at", "prominence"):  # "Red shirt on the left"
        return any(each.field == "someone" and each.end == phrase.start for each in kept.values())
    if phrase.field == "someone":
        worn = words[phrase.start] in ("wearing", "dressed", "in") and phrase.end > phrase.start + 2
        alone = _is_garment(phrase, words) and (
            phrase.end in phrases or words[phrase.end :][:1] in ([], [","])
        )
        return (worn or alone or words[phrase.start] == "wearing") and {
            *words[first : phrase.start]
        } <= _BEFORE
    ends = {first, *(each.end for each in kept.values())}
    start = phrase.start - (words[phrase.start - 1 : phrase.start] == ["and"])
    opens = start in ends or words[start - 1] in _BEFORE
    opens = opens or bool(re.fullmatch(f"{PHOTOS}(?: of)?", " ".join(words[first:start])))
    return opens and (phrase.end in phrases or not _runs_on(phrase.end, words))
