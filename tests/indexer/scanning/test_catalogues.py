import pytest
from click.testing import CliRunner

from db.schema import catalogue_values
from db.store import Store
from devtools.made_files import jpeg
from indexer.cli import main
from indexer.metadata.tables import CatalogueError
from indexer.scanning.joining import forget_sheet


@pytest.fixture
def sheet(tmp_path):
    def write(*lines, name="catalogue.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8-sig")
        return tmp_path / name

    return write


def captions(photos):
    return {
        path: each.description.caption for path, each in photos.shown().items() if each.description.caption
    }


def test_rows_find_their_files_however_they_name_them(photos, sheet):
    named = {
        "a.jpg": "a.jpg",
        "x/a.jpg": "x\\a.jpg",
        "x/y/B.JPG": "b.jpg",
        "x/y/0042.tif": "0042",
        "x/y/c.jpg": "y/c.jpg",
        "x/d.jpg": str(photos.root / "x/d.jpg"),
        "x/e.jpg": "D:\\Scans\\photos\\x\\e.jpg",
        "f.jpg": "photos/f.jpg",
        "cafe\u0301.jpg": "caf\u00e9.jpg",
        "x/1932.07.jpg": "1932.07",
    }
    photos.add(*named, "y/a.jpg")
    summary = photos.scan(
        metadata=sheet("File;Caption", *(f"{typed};{path!a}" for path, typed in named.items()))
    )
    assert (summary.unmatched, summary.catalogued) == ([], len(named))
    assert captions(photos) == {path: ascii(path) for path in named}


def test_rows_that_fit_nothing_or_several_pictures_are_reported_and_not_used(photos, sheet):
    photos.add("x/a.jpg", "y/a.jpg", "x/b.jpg")
    summary = photos.scan(
        metadata=sheet("file,caption", "a.jpg,Which?", "gone.jpg,Lost", "y/b.jpg,Elsewhere")
    )
    assert [(each.path, each.cause) for each in summary.unmatched] == [
        ("a.jpg", "line 2 fits 2 different pictures; give its folder too"),
        ("gone.jpg", "line 3 matches no file"),
        ("y/b.jpg", "line 4 matches no file"),
    ]
    assert captions(photos) == {}


def test_a_catalogue_outranks_the_file_and_outlives_itself(photos, sheet):
    file = photos.put("a.jpg", jpeg(1, "print", taken="2020:01:01 10:00:00"))
    catalogue = sheet("file,date,keywords,Shelf", "a.jpg,1930s,harbour,B 12")
    photos.scan(metadata=catalogue)
    catalogue.unlink()
    file.rename(photos.root / "renamed.jpg")
    photos.scan()
    picture = photos.shown()["renamed.jpg"]
    assert (picture.taken_from, picture.taken_to) == ("1930-01-01T00:00:00", "1939-12-31T23:59:59")
    assert picture.description.keywords == ("harbour", "print")
    assert list(picture.description.custom.values()) == ["B 12"]


def test_later_scans_take_up_edits_and_late_files_without_being_told(photos, sheet):
    photos.add("a.jpg")
    photos.scan(metadata=sheet("file,caption", "a.jpg,One", "b.jpg,Two"))
    photos.add("b.jpg")
    photos.scan()
    assert captions(photos) == {"a.jpg": "One", "b.jpg": "Two"}
    sheet("file,caption", "a.jpg,One", "b.jpg,Mended")
    summary = photos.scan()
    assert (summary.read, summary.catalogued, captions(photos)["b.jpg"]) == (0, 1, "Mended")


@pytest.mark.parametrize("name", ["more.csv", "rights/catalogue.csv"])
def test_a_second_catalogue_adds_to_the_first(photos, sheet, name):
    photos.add("a.jpg")
    photos.scan(metadata=sheet("file,title,caption", "a.jpg,Title,Old"))
    photos.scan(metadata=sheet("file,caption", "a.jpg,New", name=name))
    description = photos.shown()["a.jpg"].description
    assert (description.title, description.caption) == ("Title", "New")


def test_a_catalogue_that_cannot_be_read_stops_the_scan_before_it_starts(photos, tmp_path):
    with pytest.raises(CatalogueError):
        photos.scan(metadata=tmp_path / "typo.csv")
    assert not photos.index.exists()


def test_a_sheet_that_is_there_is_the_truth_for_its_rows(photos, sheet):
    photos.add("a.jpg", "b.jpg", "c.jpg", "d.jpg")
    photos.scan(metadata=sheet("file,caption", "a.jpg,Released", "c.jpg,Row", "d.jpg,Cell"))
    sheet("file,caption", "b.jpg,Released", "d.jpg,")
    assert photos.scan().catalogued == 4
    assert captions(photos) == {"b.jpg": "Released"}


def test_a_sheet_that_moved_still_answers_for_its_values_but_a_namesake_does_not(photos, sheet):
    photos.add("a.jpg", "b.jpg", "c.jpg", "d.jpg")
    rows = "file,caption", "b.jpg,Two", "c.jpg,Three"
    photos.scan(metadata=(first := sheet(*rows, "a.jpg,Released")))
    first.unlink()
    photos.scan(metadata=sheet("file,caption", "d.jpg,Two", "e.jpg,Three", name="other/catalogue.csv"))
    assert len(captions(photos)) == 4
    photos.scan(metadata=sheet(*rows, name="moved/final.csv"))
    assert captions(photos) == {"b.jpg": "Two", "c.jpg": "Three", "d.jpg": "Two"}


def test_a_row_stays_with_its_picture_until_the_sheet_names_that_anew(photos, sheet):
    photos.add("IMG_1.jpg")
    photos.scan(metadata=sheet("file,caption", "IMG_1.jpg,Released"))
    (photos.root / "IMG_1.jpg").rename(photos.root / "quay.jpg")
    photos.put("IMG_1.jpg", jpeg("stranger"))
    photos.scan()
    assert captions(photos) == {"quay.jpg": "Released"}
    sheet("file,caption", "IMG_1.jpg,Mended")
    photos.scan()
    assert captions(photos) == {"quay.jpg": "Mended"}
    sheet("file,caption", "IMG_1.jpg,Stranger", "quay.jpg,Mended")
    photos.scan()
    assert captions(photos) == {"quay.jpg": "Mended", "IMG_1.jpg": "Stranger"}


def test_a_stranger_in_the_place_of_a_picture_that_has_gone_is_reported_and_gets_nothing(photos, sheet):
    photos.add("a.jpg")
    photos.scan(metadata=sheet("file,caption", "a.jpg,Released"))
    photos.put("a.jpg", jpeg("stranger"))
    [problem] = photos.scan().unmatched
    assert "stays with the picture that had this name" in problem.cause
    assert captions(photos) == {}


def test_one_sheet_for_two_folders_keeps_both_when_one_is_scanned(photos, sheet):
    photos.add("x/a.jpg", "y/b.jpg")
    file = sheet("file,caption", "a.jpg,One", "b.jpg,Two")
    for folder in "xy":
        photos.scan(photos.root / folder, metadata=file)
    sheet("file,caption", "a.jpg,Mended", "b.jpg,Two")
    photos.scan(photos.root / "x")
    assert sorted(captions(photos).values()) == ["Mended", "Two"]


def test_a_forgotten_sheet_takes_its_values_back_for_good(photos, sheet):
    photos.add("a.jpg", "b.jpg")
    photos.scan(metadata=sheet("file,caption", "a.jpg,First"))
    second = sheet("file,caption", "a.jpg,Second", "b.jpg,Second", name="more.csv")
    photos.scan(metadata=second)
    with Store(photos.index) as store:
        assert [forget_sheet(store, str(second)) for _ in range(2)] == [2, None]
    photos.add("c.jpg")
    photos.scan()
    assert captions(photos) == {"a.jpg": "First"}


def test_values_that_the_first_release_stored_under_a_bare_name_follow_their_sheet(photos, sheet):
    photos.add("a.jpg", "b.jpg", "c.jpg")
    photos.scan(metadata=sheet("file,caption", "a.jpg,Renamed", "b.jpg,Deleted", "c.jpg,Kept"))
    with Store(photos.index) as store, store.write() as connection:
        connection.execute(catalogue_values.update().values(source="catalogue.csv", cell=None))
    (photos.root / "a.jpg").rename(photos.root / "z.jpg")
    sheet("file,caption", "a.jpg,Renamed", "c.jpg,Kept")
    photos.scan()
    assert captions(photos) == {"z.jpg": "Renamed", "c.jpg": "Kept"}


def test_each_faulty_row_is_reported_on_a_line_of_its_own(photos, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("file,rating\na.jpg,9\nb.jpg,8\n")
    result = CliRunner().invoke(main, ["scan", str(photos.root), "--metadata", str(sheet)])
    first, second = result.stderr.splitlines()
    assert (result.exit_code, "line 2" in first, "line 3" in second) == (1, True, True)
