"""From a field's value to its node. `fields` declares which field has which reader."""

import os
from collections.abc import Callable
from typing import get_args

from db.tokens import fold, words
from db.words import Phrase
from detector.findings import Third
from detector.networks.labels import OBJECT_NAMES
from search.caches.columns import UNANALYSED, UNSURE
from search.caches.people import WORDS
from search.caches.tags import SOURCES
from search.query import filters, meaning, values
from search.query.bodies import Bodies, BodySkin, BodyWord
from search.query.filters import Span
from search.query.joints import is_joints, pose_term, read_joints
from search.query.likeness import PoseLike, ShapeLike
from search.query.nodes import EVERYTHING, Node
from search.query.values import Misread, Value, closest, quote

Reader = Callable[[Value], Node]

PEOPLE = {
    "any": Span(low=1),
    "none": Span(0, 0),
    "unsure": Span(UNSURE, UNSURE),
    "unanalysed": Span(UNANALYSED, UNANALYSED),
}
THIRDS: tuple[str, ...] = get_args(Third)
COLOURS = ("mono", "colour")
ORIENTATIONS = {"portrait": -1, "landscape": 1, "square": 0}
STATES = ("duplicate", "corrected", "offline")
TYPES = ("jpeg", "png", "webp", "tiff", "gif", "bmp", "heic", "avif", "jp2", "jxl", "raw")


def people(value: Value) -> Node:
    if value.compact.isalpha() and not value.operator:
        synonyms = {"yes": "any", "no": "none", "unanalyzed": "unanalysed"}
        chosen = synonyms.get(value.compact, value.compact)
        if chosen in PEOPLE:
            value.plain()
            return filters.People(f"people:{chosen}", PEOPLE[chosen])
        if near := closest(chosen, PEOPLE):
            raise Misread(f"people: is a count or one of {', '.join(PEOPLE)}.", f"people:{near}")
    span = value.span(values.whole_number, "any, none, unsure or a count, such as 2, >=3 or 2..4")
    if "-" in value.compact or span.high < 0:
        raise Misread("A count of people is never negative.")
    return filters.People(value.term(value.compact), Span(max(span.low, 0), span.high))


def has(value: Value) -> Node:
    value.plain(operators=("=",))
    if value.compact in ("person", "persons", "people"):
        return people(Value("people", "any"))
    name = meaning.object_name(value.text)
    if name is None:
        near = closest(fold(value.text), OBJECT_NAMES)
        raise Misread(
            f"has: knows only {len(OBJECT_NAMES)} everyday objects. looks: takes any words.",
            f"has:{quote(near)}" if near else f"looks:{quote(value.text)}",
        )
    return meaning.has(name)


def looks(value: Value) -> Node:
    value.plain()
    return meaning.Looks(value.term(quote(value.text)), value.text)


def about(value: Value) -> Node:
    value.plain()
    return meaning.About(value.term(quote(value.text)), value.text)


def like(value: Value) -> Node:
    value.plain()
    return meaning.Like(value.term(), value.raw, value.place)


def pose_like(value: Value) -> Node:
    value.plain(operators=("=",))
    mirror = not value.operator
    if not is_joints(value.text):
        return PoseLike(value.term(), value.raw, mirror, value.place)
    joints = read_joints(value.text)
    return PoseLike(pose_term(joints, mirror), "", mirror, value.place, tuple(joints.items()))


def shape_like(value: Value) -> Node:
    value.plain(operators=("=",))
    return ShapeLike(value.term(), value.raw, not value.operator, value.place)


def body_word(value: Value) -> Node:
    choices = WORDS[value.field]
    spellings = {word.replace("-", mark): word for word in choices for mark in ("", "_")}
    chosen = value.choice(choices, **spellings)
    return BodyWord(f"{value.field}:{chosen}", chosen)


def bodies(value: Value) -> Bodies:
    """The count alone. The parser adds the terms that stand with it in brackets."""
    span = value.span(values.whole_number, "a count and body terms, as in bodies:(>=2 pose:sitting)")
    return Bodies(EVERYTHING, span, value.operator + value.compact)


def skin(value: Value) -> Node:
    return filters.Skin(value.term(value.compact), "skin", _share(value))


def body_skin(value: Value) -> Node:
    return BodySkin(value.term(value.compact), _share(value))


def _share(value: Value) -> Span:
    span = value.span(values.hundredths_of_percent, "a share from 0% to 100%, such as >30% or 5%..20%")
    if 0 < span.low == span.high:
        message = "Hardly a picture has exactly that share. Give a bound or a range."
        raise Misread(message, f"{value.field}:>={value.compact}")
    return span


def space(value: Value) -> Node:
    third = value.choice(THIRDS)
    return filters.Space(f"space:{third}", f"space_{third}")


def colour(value: Value) -> Node:
    chosen = value.choice(COLOURS, color="colour", monochrome="mono", bw="mono")
    return filters.Colour(f"colour:{chosen}", chosen)


def orientation(value: Value) -> Node:
    chosen = value.choice(ORIENTATIONS, vertical="portrait", horizontal="landscape")
    return filters.Orientation(f"orientation:{chosen}", ORIENTATIONS[chosen])


def state(value: Value) -> Node:
    chosen = value.choice(STATES, duplicates="duplicate")
    return (
        filters.Duplicate("is:duplicate") if chosen == "duplicate" else filters.Flag(f"is:{chosen}", chosen)
    )


def named_set(value: Value) -> Node:
    value.plain(operators=("=",))
    return filters.InSet(f"set:{quote(value.text)}", value.text)


def number(value: Value) -> Node:
    span = value.span(values.whole_number, "a whole number, such as 3000, >3000 or 2000..3000")
    if "-" in value.compact:
        raise Misread(f"{value.field}: is never negative.")
    return filters.Between(value.term(value.compact), value.field, span)


def rating(value: Value) -> Node:
    def stars(text: str) -> Span | None:
        span = values.whole_number({"rejected": "-1"}.get(text, text))
        return span if span and -1 <= span.low <= 5 else None

    if value.compact in ("0", "none", "unrated") and value.operator in ("", "="):
        return filters.Unrated("rating:none")
    span = value.span(stars, "1 to 5 stars, such as 5 or >=4, or none, or rejected (-1)")
    return filters.Between(value.term(value.compact), "rating", span)


def taken(value: Value) -> Node:
    span = value.span(
        values.date, "a date that exists, year first: 2019, 2019-07, 2019-07-14, 1930s, 2019-06..2020"
    )
    return filters.Taken(value.term(value.compact), span)


def month(value: Value) -> Node:
    named = {str(n): name for n, name in enumerate(values.MONTHS, 1)}
    named |= {f"0{n}": name for n, name in named.items()} | {name[:3]: name for name in values.MONTHS}
    chosen = value.choice(values.MONTHS, **named)
    return filters.Month(f"month:{chosen}", values.MONTHS.index(chosen) + 1)


def near(value: Value) -> Node:
    return filters.Near(value.term(value.compact), *values.circle(value))


def file_type(value: Value) -> Node:
    from detector.decoding.formats import RAW_FORMATS

    raw = tuple(sorted(name.lower() for name in RAW_FORMATS))
    synonyms = {"jpg": "jpeg", "tif": "tiff", "heif": "heic", "j2k": "jp2"}
    bare = Value(value.field, value.raw.lstrip("."), value.operator, value.prefix)
    chosen = bare.compact if bare.compact in raw else bare.choice(TYPES, **synonyms)
    return filters.Tagged(f"type:{chosen}", "type", raw if chosen == "raw" else (chosen,))


def folder(value: Value) -> Node:
    value.plain(operators=("=",), prefix=not value.operator)
    if value.operator:
        return filters.Tagged(value.term(quote(value.text)), "folder", (fold(os.path.normpath(value.text)),))
    return filters.InFolder(value.term(quote(value.text)), value.text + "*" * value.prefix)


def words_in(*columns: str, custom: str | None = None) -> Reader:
    """For a field that matches words in these columns of the full-text index, or in a catalogue's."""

    def read(value: Value) -> Node:
        whole = value.operator == "=" and not custom and value.field in SOURCES
        value.plain(operators=("=",) if whole else (), prefix=not whole)
        term = value.term(quote(value.text))
        if whole:
            return filters.Tagged(term, value.field, (fold(value.text),))
        return meaning.Words(term, Phrase(_words(value), columns, value.prefix, custom))

    return read


def phrase(value: Value) -> Node:
    """Quoted words or a prefix, with no field before them."""
    term = values.quote_always(value.text) + "*" * value.prefix
    return meaning.Words(term, Phrase(_words(value), prefix=value.prefix))


def _words(value: Value) -> tuple[str, ...]:
    if not (found := words(value.text)):
        whole = value.field in SOURCES and f"{value.field}:={quote(value.text)}"
        raise Misread("There is no letter or digit here to search for.", whole or None)
    return tuple(found)
