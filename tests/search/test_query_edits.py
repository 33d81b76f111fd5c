"""A query keeps its meaning while chips, facets and notes change it."""

import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from db.description import Description
from detector.posture.words import SHOTS, VIEWS
from devtools.made_index import Made, body, build_index, found
from search import Index, QueryError


def _made(number, pick):
    people = [
        body(
            poses=(pick.choice(["sitting", "standing"]),),
            shot=pick.choice(SHOTS),
            view=pick.choice(VIEWS),
            prominence=pick.choice(["main", "main", "bystander"]),
            at=(pick.randrange(500), 40),
        )
        for _ in range(pick.choice([0, 1, 2, 2, 3]))
    ]
    description = Description(
        keywords=tuple(pick.sample(["family", "beach", "dog", "two people"], pick.randrange(3))),
        taken=pick.choice([None, None, "2019-07-14", "2022-01-05"]),
        city=pick.choice([None, "Paris", "Rome"]),
    )
    findings = pick.choice([found(people)] * 8 + [None, found(presence="unsure")])
    return Made(f"{pick.choice(['2022', 'Cornwall'])}/{number}.jpg", description, findings)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder, pick = tmp_path_factory.mktemp("edits"), random.Random(0)
    diners = [body(shot="half")] * 14
    dinner = Made(
        "dinner.jpg",
        Description(keywords=("friends", "dinner", "table")),
        found(diners, objects=["dining table"]),
    )
    build_index(folder, [dinner, *(_made(number, pick) for number in range(150))]).close()
    with Index(folder, models=folder / "no-models") as index:
        yield index


def ids(index, query):
    return set(index.search(query).ids.tolist())


def said(index, query, kind):
    return [note for note in index.search(query).notes if note.kind == kind]


PHRASES = [
    "two people", "people", "without people", "thre people", "a group", "one woman", "sitting", "beach",
    "two people sitting", "from behind", "on the left", "not close-ups", "2022", "in 2019", "in Paris",
    "famly", "no dog", "beach or dog", "keyword:dog", "-view:side", "pose:standing", "folder:cornwal",
    "(people:1 OR people:3)", "people:2 OR keyword:beach", "without faces", "not standing",
]  # fmt: skip
QUERIES = st.builds(
    str.join, st.sampled_from([", ", " "]), st.lists(st.sampled_from(PHRASES), min_size=1, max_size=4)
)


@settings(max_examples=150)
@given(QUERIES)
@example("two people, 2022, not close-ups")
def test_removing_a_term_never_loses_a_result(index, query):
    results = index.search(query)
    for part in results.parts:
        assert ids(index, part.without) >= set(results.ids)


@settings(max_examples=25)
@given(QUERIES)
@example("two people, 2022, not close-ups")
def test_a_facet_finds_its_count_and_switching_it_off_again_changes_nothing(index, query):
    results = index.search(query)
    for value in (value for facet in results.facets() for value in facet.values[:2]):
        is_on, switched = results.toggled(value)
        narrowed = index.search(switched)
        if is_on:
            assert set(narrowed.ids) >= set(results.ids)
            continue
        assert len(narrowed) == value.count
        is_on, back = narrowed.toggled(value)
        assert is_on
        assert ids(index, back) == set(results.ids)


@settings(max_examples=200)
@given(QUERIES)
@example("two people sitting")
def test_a_notes_count_is_its_links_total(index, query):
    for note in index.search(query).notes:
        if note.query is not None:
            total = len(index.search(note.query))
            assert total == note.count or not note.count


SLIPS = [
    "peple:2",
    "people>2",
    "people:two",
    "taken:July",
    "pose:siting",
    '"low',
    "(",
    ")",
    "OR",
    "a*b",
    "x:y",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PHRASES + SLIPS), min_size=1, max_size=4).map(" ".join))
def test_every_offered_fix_parses(index, query):
    try:
        index.explain(query)
    except QueryError as error:
        if error.suggestion:
            index.explain(error.suggestion)


@pytest.mark.parametrize(("one", "other"), [("people, 2022", "people in 2022"), ("Paris", "photos in Paris")])
def test_small_words_change_no_result(index, one, other):
    assert ids(index, one) == ids(index, other) != set()


def test_chips_are_in_words(index):
    labels = [part.label for part in index.search("two people, not closeups, man in red on the left").parts]
    assert labels == ["2 people", "not close-ups", "man in red", "on the left"]


def test_a_slip_is_read_as_meant_and_that_is_said(index):
    assert ids(index, "pictures whitout people") == ids(index, "people:none")
    assert said(index, "whitout people", "remark")[0].text == "Read “whitout” as “without”."


def test_a_count_in_english_accepts_bystanders(index):
    assert ids(index, "one person") == ids(index, "people:1 OR main-people:1") > ids(index, "people:1")


def test_people_at_a_table_are_sitting_in_plain_english(index):
    assert ids(index, "people sitting") - ids(index, "pose:sitting") == {1}


def test_an_inferred_filter_that_leaves_nothing_is_relaxed_and_that_is_said(index):
    assert ids(index, "group of friends at a dinner table") == {1}
    assert "3 to 9 people" in said(index, "group of friends at a dinner table", "relaxed")[0].text


@pytest.mark.parametrize(
    "firm", ["without people", "without faces", "ohne Menschen", "people:3..9", "in 2019"]
)
def test_other_filters_are_never_relaxed(index, firm):
    assert not ids(index, f"dinner table {firm}")


@pytest.mark.parametrize(("typed", "meant"), [("famly", "family"), ("folder:cornwal", "folder:cornwall")])
def test_a_word_that_the_collection_lacks_gets_one_that_it_has(index, typed, meant):
    assert [note.query for note in said(index, typed, "spelling")] == [meant]


def test_the_term_that_empties_the_results_is_named(index):
    [note] = said(index, "two people, 1999", "empty")
    assert ("“1999”" in note.text, note.query) == (True, "two people")
