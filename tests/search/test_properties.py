"""Random queries against a plain Python reading of the same records."""

import random
from collections.abc import Callable
from typing import NamedTuple

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from db.description import Description
from db.userdata import correct
from detector.findings import Skin
from detector.posture.words import POSES, SHOTS, VIEWS
from devtools.made_index import Made, body, build_index, found
from search import Index, QueryError
from search.query.fields import FIELDS

WORDS = ["red", "boat", "boot", "harbour", "snow"]
THINGS = ["dog", "car", "kite"]


def _person(pick):
    return body(
        poses=tuple(pick.sample(POSES[:3], pick.randrange(3))),
        shot=pick.choice([None, *SHOTS]),
        view=pick.choice([None, *VIEWS]),
        skin_share=pick.choice([None, 0.0, 0.1, 0.2, 0.35]),
    )


def _made(n, pick):
    description = Description(
        keywords=tuple(pick.sample(WORDS, pick.randrange(3))),
        caption=" ".join(pick.choices(WORDS, k=pick.randrange(4))) or None,
        taken=pick.choice(
            [None, "2017..2018", f"{pick.randint(2016, 2020)}-{pick.randint(1, 12):02}-28T12:00:00"]
        ),
        rating=pick.choice([None, -1, 1, 2, 3, 4, 5]),
    )
    findings = found(
        [_person(pick) for _ in range(pick.randrange(5))],
        objects=pick.sample(THINGS, pick.randrange(3)),
        width=pick.choice([300, 480, 900]),
        skin=pick.choice([None, Skin(pick.randrange(5) / 10, 1, 0.0)]),
    )
    findings = pick.choice([findings] * 4 + [None, found(presence="unsure")])
    return Made(f"{pick.choice(['a', 'a/b', 'c'])}/{n}.jpg", description, findings)


class Records(list):
    def __repr__(self):
        return "…"  # Hypothesis would print them all with a failure.


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("random")
    pick = random.Random(0)
    with build_index(folder, [_made(n, pick) for n in range(120)]) as store, store.write() as connection:
        correct(connection, {n: n % 3 for n in range(1, 120, 7)})
    with Index(folder) as index:
        yield index, Records(picture.record() for picture in index.search())


def _count(record):
    return record["count"] if record["presence"] in ("person", "clear") else None


def _years(record):
    return (
        range(int(record["taken"][:4]), int(record["taken"].split("..")[-1][:4]) + 1)
        if record["taken"]
        else ()
    )


def _one(value):
    return () if value is None else (value,)


@st.composite
def _comparisons(draw, field, numbers, values_of, unit=""):
    low, high = sorted((draw(st.sampled_from(numbers)), draw(st.sampled_from(numbers))))
    forms = {
        f">{low}": lambda value: value > low,
        f">={low}": lambda value: value >= low,
        f"<{high}": lambda value: value < high,
        f"<={high}": lambda value: value <= high,
    }
    if not unit:
        forms |= {f"{low}": lambda value: value == low, f"{low}..{high}": lambda value: low <= value <= high}
    form = draw(st.sampled_from(list(forms)))
    return f"{field}:{form}{unit}", lambda record: any(map(forms[form], values_of(record)))


def _each(values, write, holds):
    return st.sampled_from(values).map(
        lambda value: (write.format(value), lambda record: holds(value, record))
    )


def _written(record):
    return [*record["keywords"], *(record["caption"] or "").split()]


TERMS = st.one_of(
    _comparisons("people", range(1, 5), lambda record: _one(_count(record))),
    _comparisons("rating", range(1, 6), lambda record: _one(record["rating"])),
    _comparisons("width", [300, 480, 640], lambda record: [record["width"]]),
    _comparisons("taken", range(2016, 2021), _years),
    _comparisons(
        "skin",
        [10, 20, 30],
        lambda record: _one(record["skin"] and round(record["skin"]["share"] * 100)),
        "%",
    ),
    _each(
        ["any", "none", "unsure"],
        "people:{}",
        lambda kind, record: record["presence"] == {"any": "person", "none": "clear"}.get(kind, kind),
    ),
    _each(THINGS, "has:{}", lambda name, record: any(thing["name"] == name for thing in record["objects"])),
    _each(WORDS, "keyword:{}", lambda word, record: word in record["keywords"]),
    _each(WORDS, "({})", lambda word, record: word in _written(record)),
    _each(
        ["bo", "boo", "h"],
        "{}*",
        lambda start, record: any(word.startswith(start) for word in _written(record)),
    ),
    _each(["red boat", "snow snow"], '"{}"', lambda phrase, record: phrase in (record["caption"] or "")),
    _each(["a", "b", "a/b", "c"], "folder:{}", lambda name, record: f"/{name}/" in record["path"]),
)


BODY_TERMS = st.one_of(
    _each(POSES[:3], "pose:{}", lambda pose, person: pose in person["poses"]),
    _each(SHOTS, "shot:{}", lambda shot, person: person["shot"] == shot),
    _each(VIEWS, "view:{}", lambda view, person: person["view"] == view),
    _comparisons(
        "body-skin", [10, 20, 30], lambda person: [round(100 * s) for s in _one(person["skin_share"])], "%"
    ),
)
NOBODY = {"poses": [], "shot": None, "view": None, "skin_share": None}


class Tree(NamedTuple):
    text: str
    holds: Callable
    """Of a record."""
    fits: Callable
    """Of a record and one of its people."""
    signs: frozenset = frozenset()
    """Whether it has body terms that are negated (False) and that are not (True)."""
    sides: tuple = ()
    """Its parts, if they stand side by side."""
    negates: "Tree | None" = None


def _of_picture(text, holds):
    return Tree(text, holds, lambda record, person: holds(record))


def _of_person(text, fits):
    return Tree(
        text,
        lambda record: any(map(fits, record["people"])),
        lambda record, person: fits(person),
        frozenset([True]),
    )


def _all(word, parts):
    sides = tuple({side.text: side for part in parts for side in part.sides or [part]}.values())
    text = f"({word.join(part.text for part in parts)})"
    if len(sides) == 1:
        return sides[0]
    signs = frozenset().union(*(side.signs for side in sides))

    def fits(record, person):
        return all(side.fits(record, person) for side in sides)

    def holds(record):
        if True in signs and sum(bool(side.signs) for side in sides) > 1:
            return any(fits(record, person) for person in record["people"] or [NOBODY])
        return all(side.holds(record) for side in sides)

    return Tree(text, holds, fits, signs, sides)


def _any(parts):
    return Tree(
        f"({' OR '.join(part.text for part in parts)})",
        lambda record: any(part.holds(record) for part in parts),
        lambda record, person: any(part.fits(record, person) for part in parts),
        frozenset().union(*(part.signs for part in parts)),
    )


def _not(word, tree):
    if tree.negates:
        return tree.negates._replace(text=word + tree.text)
    return Tree(
        word + tree.text,
        lambda record: not tree.holds(record),
        lambda record, person: not tree.fits(record, person),
        frozenset([False] if tree.signs else []),
        negates=tree,
    )


def _counted(least, tree):
    return _of_picture(
        f"bodies:(>={least} {tree.text})",
        lambda record: sum(tree.fits(record, person) for person in record["people"]) >= least,
    )


def _joined(trees):
    several = st.lists(trees, min_size=2, max_size=3)
    return st.one_of(
        st.builds(_all, st.sampled_from([" ", " AND "]), several),
        st.builds(_any, several),
        st.builds(_not, st.sampled_from(["-", "NOT "]), trees),
        st.builds(_counted, st.integers(1, 3), trees),
    )


LEAVES = TERMS.map(lambda term: _of_picture(*term)) | BODY_TERMS.map(lambda term: _of_person(*term))
TREES = st.recursive(LEAVES, _joined, max_leaves=8)


@settings(max_examples=300)
@given(TREES)
def test_a_random_query_matches_what_a_plain_filter_does(collection, tree):
    index, records = collection
    query, holds, *_ = tree
    expected = sorted(record["id"] for record in records if holds(record))
    assert sorted(index.search(query).ids) == expected
    assert sorted(index.search(index.explain(query)).ids) == expected


@settings(max_examples=15)
@given(TREES)
def test_a_facets_term_narrows_any_result_to_its_count(collection, tree):
    index, _ = collection
    results = index.search(tree[0])
    for facet in results.facets():
        for value in facet.values:
            assert len(index.search(results.narrowed(value.term))) == value.count


@settings(max_examples=100)
@given(TREES)
def test_a_notes_count_is_the_total_of_its_link(collection, tree):
    index, _ = collection
    for note in index.search(tree[0]).notes:
        assert not (note.count and note.query) or len(index.search(note.query)) == note.count


PIECES = st.sampled_from(
    [f"{name}:" for name in FIELDS]
    + list("()\"“”'-*\\:,.#%<>=&/~ \0\udcff猫ß")
    + [" OR ", " AND ", " NOT ", " or ", " not ", " no ", " without ", " and ", " of ", " in ", " with "]
    + [" people ", " two ", " women ", " photos ", " group ", " july ", " 2019 ", " 0000", " 31 ", " red "]
    + [" to ", "1914-18", "4/7/", " late ", "1900s", " century ", " w/o ", " last year ", " stars "]
    + ["..", "2", "²", "٣", "9" * 30, "any", "shelf-mark:", "km"]
    + [" sitting ", " close-up ", " from behind ", " one ", "nobody ", "neck=1,2", "left_hip=3,5", "bodies:("]
)


@settings(max_examples=600)
@example("<3")
@example("woman <3 in a red jacket, >=5")
@given(st.lists(PIECES | st.text(max_size=3), max_size=9).map("".join))
def test_any_text_gives_results_or_a_query_error(album, text):
    album.complete(text)
    try:
        results = album.search(text)
    except QueryError as error:
        assert 0 <= error.position < len(text)  # noqa: PT017
        return
    assert len(list(results)) == len(results)
    assert sorted(album.search(results.explanation).ids) == sorted(results.ids)
    for part in results.parts:
        assert set(album.search(part.without).ids) >= set(results.ids)
