import csv
import io
from pathlib import Path

import pytest

from db.description import Description
from indexer.metadata.catalogue import read_catalogue
from indexer.metadata.tables import CatalogueError

TABLE = [
    ["File", "Caption", "Keywords", "Date", "Rating", "Latitude", "Longitude", "Box"],
    [
        "scans\\a.jpg",
        'Zoë’s "gâteau", à la plage\nat noon',
        "sea; Places|Brest",
        "1930s",
        "4",
        "50,1",
        "-5.5",
        "A1",
    ],
    ["./b.tif", "", "pier, boats", "14.07.1932"],
]
ROWS = [
    (
        "scans/a.jpg",
        Description(
            caption='Zoë’s "gâteau", à la plage\nat noon',
            keywords=("sea", "Brest"),
            keyword_paths=("Places|Brest",),
            taken="1930..1939",
            rating=4,
            gps=(50.1, -5.5),
            custom={"Box": "A1"},
        ),
    ),
    ("b.tif", Description(keywords=("pier", "boats"), taken="1932-07-14")),
]


@pytest.fixture
def read(tmp_path):
    def write_and_read(table, encoding="utf-8", **dialect):
        text = io.StringIO()
        csv.writer(text, **dialect).writerows(table)
        (tmp_path / "catalogue.csv").write_bytes(text.getvalue().encode(encoding))
        return read_catalogue(tmp_path / "catalogue.csv")

    return write_and_read


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_each_way_that_excel_saves_reads_the_same(read, encoding, delimiter):
    assert [row[1:] for row in read(TABLE, encoding, delimiter=delimiter)] == ROWS


@pytest.mark.parametrize(
    ("caption", "encoding"),
    [
        ("Рыбаки в порту", "cp1251"),
        ("Rybáři v přístavu Děčín", "cp1250"),
        ("港の漁師たち", "cp932"),
        ("São João, coração", "cp1252"),
        ("Straße nach Köln", "cp1252"),
        ("Straße nach Köln, Müller", "mac_roman"),
        ("Zoë’s gâteau, à la plage", "mac_roman"),
    ],
)
def test_a_sheet_saved_in_the_code_page_of_its_language_reads_right(read, caption, encoding):
    for english in ([], [["b.jpg", "Boats in the harbour"]] * 300):
        assert read([["File", "Caption"], *english, ["a.jpg", caption]], encoding)[-1][2].caption == caption


def test_a_stray_zero_byte_is_dropped(read):
    rows = read([["File", "Caption"], *[["b.jpg", "Boats in the harbour"]] * 9, ["a.jpg", "Low\0 tide"]])
    assert rows[-1].description.caption == "Low tide"


def test_numbers_may_be_typed_in_full_width(read):
    [row] = read([["File", "Latitude", "Longitude"], ["a.jpg", "４８．３９", "－４．５"]])
    assert row.description.gps == (48.39, -4.5)


@pytest.mark.parametrize(
    "title", [["Photo"], ["Harbour archive, 1930 to 1939", "", ""], ["Exported", "2020"]]
)
def test_titles_blank_rows_and_repeated_headers_are_passed_over_and_lines_keep_their_numbers(read, title):
    rows = read([title, [], TABLE[0], TABLE[1], ["", ""], TABLE[0], TABLE[2]], delimiter=";")
    assert rows == [(4, *ROWS[0]), (8, *ROWS[1])]


def test_no_column_is_dropped(read):
    headings = [
        "File",
        "Date created",
        "Date taken",
        "Year",
        "GPSLatitude",
        "GPSLatitudeRef",
        "Lon",
        "Stars",
        "Rating",
    ]
    one, other = read(
        [
            headings,
            ["a.jpg", "2020", "1932", "1933", "33 deg 51' 36.00\"", "South", "70°30′W", "2", "3"],
            ["b.jpg", "2020", "", "", "5"],
        ]
    )
    further = {"Date created": "2020", "Year": "1933", "Stars": "2"}
    assert one.description == Description(taken="1932", gps=(-33.86, -70.5), rating=3, custom=further)
    assert other.description == Description(taken="2020", custom={"GPSLatitude": "5"})


@pytest.mark.parametrize("name", ["catalogue.xlsx", "catalogue.ods"])
def test_a_workbook_is_read_from_each_tab_that_names_files(name):
    assert read_catalogue(Path(__file__).with_name(name)) == [
        (3, "a.jpg", Description(caption="Zoë", taken="1932-07-14", rating=4, custom={"Box": "17"})),
        (4, "b.jpg", Description(taken="1932", custom={"Box": "1.5"})),
        (2, "a.jpg", Description(usage_terms="Editorial")),
    ]


def test_a_cell_that_is_merged_over_rows_holds_for_each():
    rows = read_catalogue(Path(__file__).with_name("merged.xlsx"))
    assert [(row.file, row.description.taken, row.description.copyright) for row in rows] == [
        ("a.jpg", "1932", "Editorial"),
        ("b.jpg", "1932", "Editorial"),
    ]


def test_a_damaged_workbook_gets_its_cause(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(b"PK\x03\x04")
    with pytest.raises(CatalogueError, match="cannot be read as a workbook"):
        read_catalogue(tmp_path / "a.xlsx")


def test_headings_match_in_any_case_and_spacing(read):
    (row,) = read([[" FILE_NAME ", "Date Taken", "PHOTOGRAPHER"], ["a", "1932", "Smith, J.; Archive"]])
    assert row[1:] == ("a", Description(taken="1932", creator=("Smith, J.", "Archive")))


@pytest.mark.parametrize("heading", ["Dateiname", "Image", "Name"])
def test_the_file_column_is_known_by_its_values(read, heading):
    (row,) = read([["Archiv"], ["Nummer", heading], ["17", "a.jpg"]])
    assert row[1:] == ("a.jpg", Description(custom={"Nummer": "17"}))


@pytest.mark.parametrize(("other", "taken"), [("25/12/1932", "1932-02-01"), ("12/25/1932", "1932-01-02")])
def test_the_columns_other_dates_settle_day_and_month(read, other, taken):
    assert read([["file", "date"], ["a.jpg", "01/02/1932"], ["b.jpg", other]])[0].description.taken == taken


@pytest.mark.parametrize(
    ("heading", "cells", "message"),
    [
        ("date", ["01/02/1932"], 'the date "01/02/1932" could be 1932-02-01 or 1932-01-02'),
        ("date", ["14-Jul-32"], "no year of four digits"),
        ("date", ["11884"], "no year of four digits"),
        ("date", ["1932-02-30"], "is not a date"),
        ("date", ["1935-1930"], "ends before it begins"),
        ("rating", ["75"], 'the rating "75"'),
        ("latitude,longitude", ["95", "5"], 'the latitude "95"'),
        ("caption", ["one", "two"], "more cells than the header"),
    ],
)
def test_a_doubtful_value_gets_a_message_with_its_line(read, heading, cells, message):
    with pytest.raises(CatalogueError, match=f"line 3: .*{message}"):
        read([["file", *heading.split(",")], ["a.jpg", ""], ["b.jpg", *cells]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"", "no column of file names"),
        (b"caption,date\nLow tide,1932\n", "no column of file names"),
        (b"PK\x03\x04\x14\0\0\0", "Save it as"),
        (b'file,caption\na.jpg,"open\nb.jpg,swallowed\n', "line 2.*quotation marks"),
    ],
)
def test_a_file_that_is_no_catalogue_gets_its_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "catalogue.csv").write_bytes(content)
    with pytest.raises(CatalogueError, match=message):
        read_catalogue(tmp_path / "catalogue.csv")
