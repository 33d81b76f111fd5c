from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.dates import read_date, readings

READ = {
    "1932": "1932",
    "c. 1932": "1932",
    "[1932?]": "1932",
    "early 1930's": "1930..1939",
    "193-?": "1930..1939",
    "1930s-1940s": "1930..1949",
    "19th century": "1800..1899",
    "1930-35": "1930..1935",
    "1930/1935": "1930..1935",
    "1930 – 1935": "1930..1935",
    "June 1932 to July 1933": "1932-06..1933-07",
    "1932-07-14/1932-07-16": "1932-07-14..1932-07-16",
    "14-16 July 1932": "1932-07-14..1932-07-16",
    "1st-3rd May 1932": "1932-05-01..1932-05-03",
    "5, 6 July 1932": "1932-07-05..1932-07-06",
    "July 14-16, 1932": "1932-07-14..1932-07-16",
    "14.-16.07.1932": "1932-07-14..1932-07-16",
    "30 June - 2 July 1932": "1932-06-30..1932-07-02",
    "Nov-Feb 1932": "1931-11..1932-02",
    "1932-07-00": "1932-07",
    "19320714": "1932-07-14",
    "07/1932": "1932-07",
    "14th July 1932": "1932-07-14",
    "14-Jul-1932": "1932-07-14",
    "Thursday, 14 July 1932": "1932-07-14",
    "1932:07:14 16:02:11": "1932-07-14T16:02:11",
    "7/14/1932 4:02 PM": "1932-07-14T16:02:00",
    "2019-07-14T23:02:11-08:00": "2019-07-14T23:02:11",
    "Sun, 14 Jul 2019 16:02:11 GMT": "2019-07-14T16:02:11",
    "undated": None,
    "0000:00:00": None,
}
REFUSED = [
    "31-02-1932",
    "31/04/1932",
    "1932-02-30",
    "1932-13",
    "14 1932",
    "Christmas 1932",
    "16-14 July 1932",
]


@pytest.mark.parametrize("typed", READ)
def test_dates_are_stored_as_exactly_as_they_are_written(typed):
    assert read_date(typed) == READ[typed]


@pytest.mark.parametrize("typed", REFUSED)
def test_a_mistake_is_never_read_as_another_date(typed):
    with pytest.raises(ValueError, match="is not a date"):
        read_date(typed)


@given(st.dates(date(1800, 1, 1), date(2100, 1, 1)), st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]))
def test_any_day_is_read_back(day, form):
    assert read_date(day.strftime(form)) == day.isoformat()


def test_day_and_month_may_stand_in_either_order():
    assert readings("04/07/2019") == ["2019-07-04", "2019-04-07"]
    assert [read_date("04/07/2019", day_first) for day_first in (True, False)] == readings("04/07/2019")
