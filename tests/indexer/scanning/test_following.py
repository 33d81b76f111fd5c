"""The user's own data follows a picture that is saved anew, and any loss is reported."""

import io
from pathlib import Path

import pytest
from PIL import Image, ImageEnhance
from skimage import data
from sqlalchemy import select

from db.schema import PICTURE_USER_DATA
from search import Index

COFFEE = Image.fromarray(data.coffee()).resize((90, 60))


def saved(image=COFFEE, orientation=1, **options):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    image.save(file, "JPEG", exif=exif, **options)
    return file.getvalue()


@pytest.fixture
def cared_for(photos, tmp_path):
    photos.put("a.jpg", saved())
    (tmp_path / "list.csv").write_text("file,caption\na.jpg,Espresso\n")
    photos.scan(metadata=tmp_path / "list.csv")
    (tmp_path / "list.csv").unlink()
    with Index(photos.index) as index:
        index.correct({1: 7})
        index.add_to_set("picks", [1])
    return photos


def marked(photos):
    with Index(photos.index) as index:
        return sorted(Path(each.path).name for each in index.search("set:picks people:7 caption:espresso"))


@pytest.mark.parametrize(
    "again",
    [
        saved(orientation=6),
        saved(orientation=3),
        saved(quality=30),
        saved(COFFEE.rotate(90, expand=True)),
        saved(ImageEnhance.Brightness(COFFEE.convert("L")).enhance(1.3).resize((120, 80))),
    ],
    ids=["tag 6", "tag 3", "compressed", "turned", "retouched"],
)
def test_it_follows_the_same_picture_there_and_back(cared_for, again):
    for content in (again, saved()):
        cared_for.put("a.jpg", content)
        assert (cared_for.scan().orphaned, marked(cared_for)) == ([], ["a.jpg"])
    assert cared_for.status().orphaned == []


def test_a_copy_that_was_left_alone_keeps_it_too(cared_for):
    cared_for.put("b.jpg", saved())
    cared_for.scan()
    cared_for.put("a.jpg", saved(orientation=6))
    cared_for.scan()
    assert marked(cared_for) == ["a.jpg", "b.jpg"]


def test_it_does_not_pass_to_a_like_frame_that_takes_the_name(cared_for):
    cared_for.put("b.jpg", saved(quality=50))
    cared_for.scan()
    cared_for.put("a.jpg", saved(quality=50))
    cared_for.put("b.jpg", saved())
    cared_for.scan()
    assert marked(cared_for) == ["b.jpg"]


@pytest.mark.parametrize(
    "other",
    [
        saved(Image.fromarray(data.chelsea()).resize((90, 60))),
        saved(COFFEE.crop((30, 20, 90, 60))),
        b"",
        None,
    ],
    ids=["another", "cropped", "emptied", "deleted"],
)
def test_any_other_loss_is_reported_once_and_stays_in_the_status(cared_for, other):
    cared_for.add("b.jpg")
    file = cared_for.put("a.jpg", other)
    if other is None:
        file.unlink()
    assert [each.path for each in cared_for.scan().orphaned] == [str(file)]
    assert (marked(cared_for), cared_for.scan().orphaned) == ([], [])
    assert [each.path for each in cared_for.status().orphaned] == [str(file)]
    cared_for.put("found again.jpg", saved())
    cared_for.scan()
    assert (marked(cared_for), cared_for.status().orphaned) == (["found again.jpg"], [])


def test_a_drawn_box_stays_on_its_place_when_the_file_is_turned(cared_for):
    with Index(cared_for.index) as index:
        index.mark_covers(1, [(0, 0, 30, 20)], [])
    cared_for.put("a.jpg", saved(orientation=6))
    cared_for.scan()
    with Index(cared_for.index) as index:
        [picture] = index.search("")
    assert tuple(picture.covers[0][0]) == pytest.approx((40, 0, 20, 30), abs=0.1)


def test_every_kind_of_it_follows_and_a_turn_is_not_made_twice(cared_for):
    def kinds():
        with Index(cared_for.index) as index, index.store.read() as connection:
            [picture] = index.search("rating:4 keyword:cup is:checked")
            rows = (select(table).where(table.c.picture_id == picture.id) for table in PICTURE_USER_DATA)
            held = [bool(connection.execute(each).first()) for each in rows]
            return held, (picture.width, picture.height), tuple(map(round, picture.covers[0][0]))

    with Index(cared_for.index) as index:
        index.turn(1, 90)
        cared_for.scan()
        index.mark_covers(1, [(0, 0, 30, 20)], [])
        index.tag([1], add=["cup"], rating=4)
        index.check([1])
        index.teach("drinks", yes=[1])
    expected = [True] * len(PICTURE_USER_DATA), (60, 90), (0, 0, 30, 20)
    assert kinds() == expected
    for again in (saved(orientation=6), saved(quality=40)):
        cared_for.put("a.jpg", again)
        cared_for.scan()
        assert kinds() == expected
