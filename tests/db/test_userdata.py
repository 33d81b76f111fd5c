from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from db import history, userdata
from db.description import Description
from db.pictures import refresh
from db.schema import corrections, descriptions, pictures
from devtools.made_index import Made, build_index, found


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    tagged = Description(keywords=("SEA", "Brest"), keyword_paths=("Places|Brest",), rating=2)
    entries = [
        Made(f"{n}.jpg", tagged if n % 2 else Description(), found(presence="unsure")) for n in range(1, 6)
    ]
    with build_index(
        tmp_path_factory.mktemp("index"), [*entries, Made("gone.jpg", state="missing")]
    ) as store:
        yield store


@pytest.fixture
def connection(store):
    with store.write() as connection:
        yield connection
        connection.rollback()


def test_a_correction_tells_the_caches(connection):
    before = dict(connection.execute(select(pictures.c.id, pictures.c.revision)).all())
    userdata.correct(connection, {2: 1})
    after = dict(connection.execute(select(pictures.c.id, pictures.c.revision)).all())
    assert [n for n in after if after[n] > before[n]] == [2]


counts = st.dictionaries(st.integers(1, 5), st.none() | st.integers(0, 9))


@given(first=counts, second=counts)
def test_a_correction_can_be_undone(store, first, second):
    with store.write() as connection:
        userdata.correct(connection, first)
        before = connection.execute(select(corrections)).all()
        if change := userdata.correct(connection, second).id:
            history.undo(connection, change)
        assert connection.execute(select(corrections)).all() == before
        connection.rollback()


@pytest.mark.parametrize(
    ("bad", "message"), [({99: 1}, "no picture 99"), ({10**30: 1}, "no picture"), ({2: -1}, "between 0")]
)
def test_one_bad_correction_stores_none(connection, bad, message):
    with pytest.raises(userdata.InvalidUserData, match=message):
        userdata.correct(connection, {1: 1, **bad})
    assert connection.execute(select(corrections)).all() == []


def test_a_set_is_the_same_however_its_name_is_typed(connection):
    userdata.add_to_set(connection, "Café  shots", [1, 2])
    assert userdata.add_to_set(connection, " CAFE\u0301 shots", [2, 3]).name == "Café shots"
    assert userdata.list_sets(connection) == {"Café shots": 3}


def test_a_set_counts_only_the_pictures_that_are_shown(connection):
    userdata.add_to_set(connection, "all", range(100_000))
    assert userdata.list_sets(connection) == {"all": 5}


def test_pictures_leave_one_set_only(connection):
    for name in ("a", "B", "c"):
        userdata.add_to_set(connection, name, [1, 2])
    userdata.remove_from_set(connection, "b", [1])
    userdata.remove_from_set(connection, "c")
    assert list(userdata.list_sets(connection).items()) == [("a", 2), ("B", 1)]


def test_a_saved_search_is_replaced_only_on_request(connection):
    userdata.save_search(connection, userdata.SavedSearch("Crowds", "a group"), {}, overwrite=False)
    other = userdata.SavedSearch("crowds", "a crowd", "newest", True)
    with pytest.raises(userdata.NameInUse):
        userdata.save_search(connection, other, {}, overwrite=False)
    userdata.save_search(connection, other, {}, overwrite=True)
    assert userdata.list_searches(connection) == [("Crowds", "a crowd", "newest", True)]
    userdata.delete_search(connection, "CROWDS")
    assert userdata.list_searches(connection) == []


@pytest.mark.parametrize("name", ["", " \n", "x" * 101, "a\0b", "\udce9"], ids=ascii)
def test_an_unusable_name_is_refused(connection, name):
    with pytest.raises(userdata.InvalidUserData, match="A name"):
        userdata.add_to_set(connection, name, [1])


_words = st.lists(
    st.sampled_from(["sea", "Sea", "Places", "Brest", "Places|Brest", "Places|Oslo"]), max_size=2
)


@given(
    steps=st.lists(st.tuples(st.sets(st.integers(1, 5)), _words, _words, st.none() | st.integers(-1, 5))),
    undone=st.integers(0, 2),
)
def test_tags_added_and_undone_give_what_a_rescan_would(store, steps, undone):
    def shown():
        described = connection.scalars(select(descriptions.c.description))
        stems = connection.exec_driver_sql("SELECT keyword FROM stems").scalars()
        return (
            [{k: sorted(v) if isinstance(v, list) else v for k, v in each.items()} for each in described],
            [sorted(each.split(" ¦ ")) for each in stems],
            connection.scalars(select(pictures.c.rating)).all(),
        )

    with store.write() as connection:
        for step in steps:
            with suppress(userdata.InvalidUserData):
                userdata.tag(connection, *step)
        for _ in range(undone):
            with suppress(userdata.InvalidUserData):
                history.undo(connection)
        before = shown()
        refresh(connection, range(1, 6))
        assert shown() == before
        connection.rollback()
