"""From a field's value to its node. `fields` declares which field has which reader."""

import os
from collections.abc import Callable, Collection
from typing import get_args

from db.tokens import fold, words
from db.words import Phrase
from detector.findings import Third
from detector.networks.labels import OBJECT_NAMES
from search.caches.columns import UNANALYSED, UNCOUNTED, UNREADABLE, UNSURE
from search.query import filters, similarity, text, values
from search.query.binding import Bodies, BodySkin, BodyWord
from search.query.filters import SOMEONE, Span
from search.query.joints import is_joints, pose_term, read_joints
from search.query.nodes import EVERYTHING, Node
from search.query.someone import Someone
from search.query.values import Misread, Value, closest, quote

Reader = Callable[[Value], Node]

COUNTS = {
    "any": SOMEONE,
    "none": Span(0, 0),
    "unsure": Span(UNSURE, UNSURE),
    "unanalysed": Span(UNANALYSED, UNANALYSED),
    "unreadable": Span(UNREADABLE, UNREADABLE),
    "uncounted": Span(UNCOUNTED, UNCOUNTED),
}
THIRDS: tuple[str, ...] = get_args(Third)
ORIENTATIONS = {"portrait": -1, "landscape": 1, "square": 0}
STATES = ("duplicate", "corrected", "offline", "blurred", "stacked", "checked", "rough")
TYPES = ("jpeg", "png", "webp", "tiff", "gif", "bmp", "heic", "avif", "jp2", "jxl", "psd", "raw")

_AMERICAN = {"center": "centre", "gray": "grey"}


def count(value: Value) -> Node:
    kind = filters.Count if value.field == "faces" else filters.People
    column = "count" if value.field == "people" else value.field
    if value.compact.isalpha() and not value.operator:
        synonyms = {"yes": "any", "no": "none", "unanalyzed": "unanalysed"}
        chosen = synonyms.get(value.compact, value.compact)
        if chosen in COUNTS:
            value.plain()
            return kind(f"{value.field}:{chosen}", column, COUNTS[chosen])
        if near := closest(chosen, COUNTS):
            raise Misread(
                f"{value.field}: is a count or one of {', '.join(COUNTS)}.", f"{value.field}:{near}"
            )
    span = value.span(values.whole_number, "any, none, unsure or a count, such as 2, >=3 or 2..4")
    if "-" in value.compact or span.high < 0:
        raise Misread("A count is never negative.")
    return kind(value.term(value.compact), column, Span(max(span.low, 0), span.high))


def has(value: Value) -> Node:
    value.plain(operators=("=",))
    if value.compact in ("person", "persons", "people"):
        return count(Value("people", "any"))
    name = text.object_name(value.text)
    if name is None:
        near = closest(fold(value.text), OBJECT_NAMES)
        raise Misread(
            f"has: knows only {len(OBJECT_NAMES)} everyday objects. looks: takes any words.",
            f"has:{quote(near)}" if near else f"looks:{quote(value.text)}",
        )
    return text.has(name)


def _free_text(kind: Callable[[str, str], Node]) -> Reader:
    def read(value: Value) -> Node:
        value.plain()
        return kind(value.term(quote(value.text)), value.text)

    return read


looks, about, someone, taught = map(_free_text, (similarity.Looks, text.About, Someone, similarity.Taught))


def reads(value: Value) -> Node:
    value.plain(prefix=True)
    return text.Reads(value.term(quote(value.text)), Phrase(_words(value), prefix=value.prefix))


def like(value: Value) -> Node:
    value.plain()
    return similarity.Like(value.term(), value.raw, value.place)


def outfit_like(value: Value) -> Node:
    value.plain()
    return similarity.OutfitLike(value.term(), value.raw, value.place)


def pose_like(value: Value) -> Node:
    value.plain(operators=("=",))
    mirror = not value.operator
    if not is_joints(value.text):
        return similarity.PoseLike(value.term(), value.raw, value.place, mirror)
    joints = read_joints(value.text)
    drawn = tuple(joints.items())
    term = pose_term(joints, mirror)
    return similarity.PoseLike(term, "", value.place, mirror, drawn, wording="drawn pose")


def shape_like(value: Value) -> Node:
    value.plain(operators=("=",))
    return similarity.ShapeLike(value.term(), value.raw, value.place, not value.operator)


def one_of(choices: Collection[str]) -> Reader:
    """For the words of a person's trait."""
    spellings = {word.replace("-", mark): word for word in choices for mark in ("", "_")} | _AMERICAN

    def read(value: Value) -> Node:
        chosen = value.choice(choices, **spellings)
        return BodyWord(f"{value.field}:{chosen}", value.field, chosen)

    return read


def flag(choices: Collection[str], **synonyms: str) -> Reader:
    """For a field with a column for each value, named as the term."""
    return lambda value: filters.Flag(f"{value.field}:{value.choice(choices, **synonyms)}")


def bodies(value: Value) -> Bodies:
    """The count alone. The parser adds the terms that stand with it in brackets."""
    span = value.span(values.whole_number, "a count and body terms, as in bodies:(>=2 pose:sitting)")
    return Bodies(EVERYTHING, span, value.operator + value.compact)


def skin(value: Value) -> Node:
    return filters.Between(value.term(value.compact), "skin", _share(value))


def body_skin(value: Value) -> Node:
    return BodySkin(value.term(value.compact), _share(value))


def _share(value: Value) -> Span:
    span = value.span(values.hundredths_of_percent, "a share from 0% to 100%, such as >30% or 5%..20%")
    if 0 < span.low == span.high:
        message = "Hardly a picture has exactly that share. Give a bound or a range."
        raise Misread(message, f"{value.field}:>={value.compact}")
    return span


def orientation(value: Value) -> Node:
    chosen = value.choice(ORIENTATIONS, vertical="portrait", horizontal="landscape")
    return filters.Orientation(f"orientation:{chosen}", ORIENTATIONS[chosen])


def state(value: Value) -> Node:
    term = f"is:{value.choice(STATES, duplicates='duplicate', blurry='blurred')}"
    kind = {"is:duplicate": filters.Duplicate, "is:rough": filters.Rough}.get(term, filters.Flag)
    return kind(term, needs="sharpness" if term == "is:blurred" else None)


def named_set(value: Value) -> Node:
    value.plain(operators=("=",))
    return filters.InSet(f"set:{quote(value.text)}", value.text)


def number(value: Value) -> Node:
    span = value.span(values.whole_number, "a whole number, such as 3000, >3000 or 2000..3000")
    if "-" in value.compact:
        raise Misread(f"{value.field}: is never negative.")
    return filters.Between(value.term(value.compact), value.field, span)


def rating(value: Value) -> Node:
    def stars(typed: str) -> Span | None:
        span = values.whole_number({"rejected": "-1"}.get(typed, typed))
        return span if span and -1 <= span.low <= 5 else None

    if value.compact in ("0", "none", "unrated") and value.operator in ("", "="):
        return filters.Rating("rating:none", None)
    span = value.span(stars, "1 to 5 stars, such as 5 or >=4, or none, or rejected (-1)")
    return filters.Rating(value.term(value.compact), span)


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


def words_in(*columns: str, custom: str | None = None, whole: bool = False) -> Reader:
    """For a field that matches words in these columns of the full-text index, or in a catalogue's."""

    def read(value: Value) -> Node:
        value.plain(operators=("=",) if whole else (), prefix=not value.operator)
        term = value.term(quote(value.text))
        if value.operator:
            return filters.Tagged(term, value.field, (fold(value.text),))
        return text.Words(term, Phrase(_words(value, whole), columns, value.prefix, custom))

    return read


def phrase(value: Value) -> Node:
    """Quoted words or a prefix, with no field before them."""
    term = values.quote_always(value.text) + "*" * value.prefix
    return text.Words(
        term, Phrase(_words(value), prefix=value.prefix), wording=f"“{value.text}{'…' * value.prefix}”"
    )


def _words(value: Value, whole: bool = False) -> tuple[str, ...]:
    if not (found := words(value.text)):
        fix = f"{value.field}:={quote(value.text)}" if whole else None
        raise Misread("There is no letter or digit here to search for.", fix)
    return tuple(found)
