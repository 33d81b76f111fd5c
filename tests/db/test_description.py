import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.description import Description, checked_from_json, merge, taken_span, to_json

texts = st.text(min_size=1)
descriptions = st.builds(
    Description,
    title=st.none() | texts,
    keywords=st.lists(texts, max_size=3).map(tuple),
    gps=st.none() | st.tuples(st.floats(-90, 90), st.floats(-180, 180)),
    rating=st.none() | st.integers(-1, 5),
    custom=st.dictionaries(texts, texts, max_size=2),
)


@given(descriptions)
def test_a_description_survives_storage(description):
    assert checked_from_json(json.loads(json.dumps(to_json(description)))) == description


def test_merging_unites_keywords_and_takes_each_value_from_the_first_that_has_it():
    first = Description(title="A", keywords=("Sea",), rating=0, custom={"shelf": "1"})
    second = Description(
        title="B", caption="C", keywords=("sea", "sand"), rating=4, custom={"shelf": "2", "box": "3"}
    )
    assert merge([first, second]) == Description(
        title="A", caption="C", keywords=("Sea", "sand"), rating=4, custom={"shelf": "1", "box": "3"}
    )


@pytest.mark.parametrize(
    ("taken", "first", "last"),
    [
        ("1932", "1932-01-01T00:00:00", "1932-12-31T23:59:59"),
        ("1930..1932-02", "1930-01-01T00:00:00", "1932-02-29T23:59:59"),
        ("2019-07-14", "2019-07-14T00:00:00", "2019-07-14T23:59:59"),
    ],
)
def test_a_date_spans_all_that_it_may_mean(taken, first, last):
    assert taken_span(taken) == (first, last)


@given(st.datetimes(), st.sampled_from([4, 7, 10, 16, 19]))
def test_a_moment_lies_in_the_span_of_any_rounding_of_it(moment, length):
    moment = moment.replace(microsecond=0)
    first, last = map(datetime.fromisoformat, taken_span(moment.isoformat()[:length]))
    assert first <= moment <= last
