"""From a field's value to its node. `fields` declares which field has which reader."""

import math
import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import func, select

from db.dates import MONTHS
from db.schema import set_members
from db.tokens import fold, words
from db.words import Phrase
from detector.networks.labels import OBJECT_NAMES
from search.arrays import Mask, ids_from_text, mask_of
from search.caches.columns import MONTH, UNANALYSED, UNCOUNTED, UNREADABLE, UNSURE
from search.query import filters, similarity, text, values
from search.query.binding import Bodies, BodyTest
from search.query.filters import SOMEONE, MetadataTest, Test
from search.query.joints import is_joints, pose_term, read_joints
from search.query.nodes import EVERYTHING, Node
from search.query.values import DECIMAL, Misread, Span, Value, closest, quote
from search.scope import Scope

Reader = Callable[[Value], Node]

COUNTS = {
    "any": SOMEONE,
    "none": Span(0, 0),
    "unsure": Span(UNSURE, UNSURE),
    "unanalysed": Span(UNANALYSED, UNANALYSED),
    "unreadable": Span(UNREADABLE, UNREADABLE),
    "uncounted": Span(UNCOUNTED, UNCOUNTED),
}

_METRES = {"m": 1, "km": 1000, "mi": 1609.344}
_EARTH_RADIUS = 6_371_009


def count(value: Value) -> Node:
    column = "count" if value.field == "people" else value.field
    if value.compact.isalpha() and not value.operator:
        chosen = values.SYNONYMS.get(value.compact, value.compact)
        if chosen in COUNTS:
            value.plain()
            return filters.Count(f"{value.field}:{chosen}", column, COUNTS[chosen])
        if near := closest(chosen, COUNTS):
            raise Misread(
                f"{value.field}: is a count or one of {', '.join(COUNTS)}.", f"{value.field}:{near}"
            )
    span = value.span(values.whole_number, "any, none, unsure or a count, such as 2, >=3 or 2..4")
    if "-" in value.compact or span.high < 0:
        raise Misread("A count is never negative.")
    return filters.Count(value.term(value.compact), column, Span(max(span.low, 0), span.high))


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


def free_text(kind: Callable[[str, str], Node]) -> Reader:
    def read(value: Value) -> Node:
        value.plain()
        return kind(value.term(quote(value.text)), value.text)

    return read


def reads(value: Value) -> Node:
    value.plain(prefix=True)
    return text.Reads(value.term(quote(value.text)), Phrase(_words(value), prefix=value.prefix))


def example(kind: Callable[..., Node], *operators: str) -> Reader:
    def read(value: Value) -> Node:
        value.plain(operators=operators)
        return kind(value.term(), value)

    return read


def pose_like(value: Value) -> Node:
    value.plain(operators=("=",))
    if not is_joints(value.text):
        return similarity.PoseLike(value.term(), value)
    joints = read_joints(value.text)
    return similarity.PoseLike(pose_term(joints, not value.operator), value, joints, wording="drawn pose")


def trait(value: Value) -> Node:
    word = value.choice()
    return BodyTest(f"{value.field}:{word}", lambda scope: scope.people_who(value.field, word))


def flag(value: Value) -> Node:
    """For a field with a column for each value, named as the term."""
    term = f"{value.field}:{value.choice()}"
    if term == "is:duplicate":
        return filters.Duplicate(term)
    if term == "is:rough":
        return Test(term, lambda scope: scope.rough)
    return Test(term, lambda scope: scope.columns[term], needs="sharpness" if term == "is:blurred" else None)


def bodies(value: Value) -> Bodies:
    """The count alone. The parser adds the terms that stand with it in brackets."""
    span = value.span(values.whole_number, "a count and body terms, as in bodies:(>=2 pose:sitting)")
    return Bodies(EVERYTHING, span, value.operator + value.compact)


def individual(value: Value) -> Node:
    raise Misread("individual: takes body terms in brackets, as in individual:(pose:sitting).")


def skin(value: Value) -> Node:
    span = _share(value)
    return Test(value.term(value.compact), lambda scope: span.holds(scope.columns["skin"]))


def body_skin(value: Value) -> Node:
    span = _share(value)
    return BodyTest(value.term(value.compact), lambda scope: span.holds(scope.people["skin"]))


def _share(value: Value) -> Span:
    span = value.span(values.hundredths_of_percent, "a share from 0% to 100%, such as >30% or 5%..20%")
    if 0 < span.low == span.high:
        message = "Hardly a picture has exactly that share. Give a bound or a range."
        raise Misread(message, f"{value.field}:>={value.compact}")
    return Span(max(span.low, 0), span.high)


def named_set(value: Value) -> Node:
    def test(scope: Scope) -> Mask:
        with scope.store.read() as connection:
            chosen = values.named(value.text, connection.scalars(select(set_members.c.name).distinct()))
            members = select(func.group_concat(set_members.c.picture_id))
            ids = ids_from_text(connection.scalar(members.where(set_members.c.name.in_(chosen))))
        if not chosen:
            scope.remarks[f"There is no set named “{value.text}”."] = None
        return mask_of(ids, scope.size)

    value.plain(operators=("=",))
    return Test(f"set:{quote(value.text)}", test)


def number(value: Value) -> Node:
    span = value.span(values.whole_number, "a whole number, such as 3000, >3000 or 2000..3000")
    if "-" in value.compact:
        raise Misread(f"{value.field}: is never negative.")
    return Test(value.term(value.compact), lambda scope: span.holds(scope.columns[value.field]))


def rating(value: Value) -> Node:
    def stars(typed: str) -> Span | None:
        span = values.whole_number({"rejected": "-1"}.get(typed, typed))
        return span if span and -1 <= span.low <= 5 else None

    if value.compact in ("0", "none", "unrated") and value.operator in ("", "="):
        return MetadataTest("rating:none", lambda columns: ~(np.abs(columns["rating"]) > 0))
    span = value.span(stars, "1 to 5 stars, such as 5 or >=4, or none, or rejected (-1)")
    return MetadataTest(value.term(value.compact), lambda columns: span.holds(columns["rating"]))


def taken(value: Value) -> Node:
    """A picture whose date is itself a range matches if any of it lies in the span."""
    span = value.span(
        values.date, "a date that exists, year first: 2019, 2019-07, 2019-07-14, 1930s, 2019-06..2020"
    )
    return MetadataTest(
        value.term(value.compact),
        lambda columns: (columns["taken_to"] >= max(span.low, 1)) & (columns["taken_from"] <= span.high),
    )


def month(value: Value) -> Node:
    def test(columns: Any) -> Any:
        first, last = columns["taken_from"] // MONTH, columns["taken_to"] // MONTH
        return (first == last) & (first - first // 100 * 100 == MONTHS.index(chosen) + 1)

    chosen = value.choice()
    return MetadataTest(f"month:{chosen}", test)


def near(value: Value) -> Node:
    def test(columns: Any) -> Mask:
        angle, centre = min(metres / _EARTH_RADIUS, math.pi), math.radians(latitude)
        rows = np.flatnonzero(np.abs(columns["latitude"] - latitude) <= math.degrees(angle))
        north, east = (
            np.radians(columns["latitude"][rows]),
            np.radians(columns["longitude"][rows] - longitude),
        )
        haversine = np.sin((north - centre) / 2) ** 2 + np.cos(north) * np.cos(centre) * np.sin(east / 2) ** 2
        return mask_of(rows[haversine <= math.sin(angle / 2) ** 2], len(columns["latitude"]))

    value.plain()
    found = re.fullmatch(rf"({DECIMAL})°?,({DECIMAL})°?(?:,({DECIMAL})(km|mi|m)?)?", value.compact)
    if not found:
        raise Misread("near: takes a latitude, a longitude and a radius, as in near:50.1,-5.5,10km.")
    latitude, longitude = float(found[1]), float(found[2])
    metres = float(found[3] or 1) * _METRES[found[4] or "km"]
    if abs(latitude) > 90 or abs(longitude) > 180 or metres < 0:
        raise Misread("A latitude lies within ±90, a longitude within ±180, and a radius is not negative.")
    return MetadataTest(value.term(value.compact), test)


def file_type(value: Value) -> Node:
    from detector.decoding.formats import RAW_FORMATS

    raw = tuple(sorted(name.lower() for name in RAW_FORMATS))
    bare = replace(value, raw=value.raw.lstrip("."))
    chosen = bare.compact if bare.compact in raw else bare.choice()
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
