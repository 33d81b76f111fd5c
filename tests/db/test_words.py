import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from db.description import Description
from db.store import Store
from db.tokens import field_name, words
from db.words import Phrase, holding, index_words, remove_words


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("words"), create=True) as store:
        yield store


@given(st.text(st.characters(), min_size=1))
def test_any_value_is_found_by_its_own_words_until_it_is_replaced_or_removed(store, text):
    own = tuple(words(text))
    assume(own and field_name(text))
    phrases = [
        Phrase(own, ("title",)),
        Phrase(own, ("title",), prefix=True),
        Phrase(own, (), custom=field_name(text)),
    ]
    description = Description(title=text, custom={text: text})
    with store.write() as connection:
        index_words(connection, [(id_, [description], []) for id_ in (3, 1, 2)])
        index_words(connection, [(1, [Description()], [])])
        remove_words(connection, [2])
        assert [holding(connection, [phrase]) for phrase in phrases] == ["3"] * 3


def test_iptcs_person_shown_is_a_name(store):
    with store.write() as connection:
        index_words(connection, [(9, [Description(custom={"Person shown": "Paul Langevin"})], [])])
        assert holding(connection, [Phrase(("paul", "langevin"), ("name",))]) == "9"
        remove_words(connection, [9])
