import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.description import Description
from db.gazetteer import place_at
from db.inferred import completed, date_in_name


@pytest.mark.parametrize(
    ("name", "taken"),
    [
        ("IMG-20200411-WA0007.jpg", "2020-04-11"),
        ("Screenshot_20200412-093000.png", "2020-04-12T09:30:00"),
        ("Screenshot 2020-04-12 at 9.30.00\u202fPM.png", "2020-04-12T21:30:00"),
        ("WhatsApp Image 2020-04-12 at 09.30.00 (1).jpeg", "2020-04-12T09:30:00"),
        ("signal-2020-04-12-093000.jpg", "2020-04-12T09:30:00"),
        ("PXL_20200412_093000123.MP.jpg", "2020-04-12T09:30:00"),
        ("IMG20200412093000.jpg", "2020-04-12T09:30:00"),
        ("20200412_093000.jpg", "2020-04-12T09:30:00"),
        ("scans/1932-07-14 harbour.tif", "1932-07-14"),
        ("2020-04-12_00017.jpg", "2020-04-12"),
        ("Bildschirmfoto 2020-04-12 um 09.30.00.png", "2020-04-12T09:30:00"),
        ("00000IMG_00000_BURST20200412093000123_COVER.jpg", "2020-04-12T09:30:00"),
        ("20200412.jpg", None),
        ("received_2020041287654321.jpeg", None),
        ("negative 19320714.tif", None),
        ("000020200412.jpg", None),
        ("120200412_a1b2c3_o.jpg", None),
        ("ab20200412cd.jpg", None),
        ("1586683800000.jpg", None),
        ("IMG_20201341.jpg", None),
        ("IMG_20990101.jpg", None),
        ("IMG_2020.jpg", None),
        ("2020-04-12/a.jpg", None),
    ],
)
def test_a_name_gives_its_date_but_a_mere_number_is_none(name, taken):
    assert date_in_name(name) == taken


@pytest.mark.parametrize(
    ("position", "place"),
    [
        ((48.857, 2.352), ("Paris", "Île-de-France", "France")),
        ((48.858, 2.381), ("Paris", "Île-de-France", "France")),
        ((48.804, 2.13), ("Versailles", "Île-de-France", "France")),
        ((51.54, -0.143), ("London", "England", "United Kingdom")),
        ((40.65, -73.95), ("New York City", "New York", "United States")),
        ((-33.884, 151.213), ("Sydney", "New South Wales", "Australia")),
        ((41.948, -87.655), ("Chicago", "Illinois", "United States")),
        ((41.899, 12.473), ("Rome", "Lazio", "Italy")),
        ((34.019, -118.491), ("Santa Monica", "California", "United States")),
        ((-25.34, 131.5), (None, "Northern Territory", "Australia")),
        ((30, -40), (None, None, None)),
    ],
)
def test_a_position_lies_in_its_city_and_not_in_a_district(position, place):
    assert place_at(*position) == place


@given(st.floats(-90, 90), st.floats(-180, 180))
def test_no_place_lacks_its_country(latitude, longitude):
    city, region, country = place_at(latitude, longitude)
    assert country or not (city or region)


def test_what_was_written_comes_first():
    written = Description(city="Le Marais", taken="1932", gps=(48.857, 2.352))
    found = completed(written, ["IMG-20200411-WA0007.jpg"])
    assert (found.taken, found.city, found.country) == ("1932", "Le Marais", "France")
