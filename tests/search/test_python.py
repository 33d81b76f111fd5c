"""What results and pictures give to a program or a notebook."""

import json
import os

import numpy as np
from PIL import Image

from db.description import Description
from db.userdata import correct
from detector.skeleton import JOINTS
from devtools.made_index import Made, body, build_index, found
from search import Index


def test_a_data_frame_has_a_flat_row_for_each_picture(album):
    results = album.search("id:1..3 OR id:6", sort="oldest")
    frame = results.to_pandas()
    assert list(frame.index) == [3, 1, 2, 6]
    assert frame["count"].sum() == 3
    assert frame.loc[1, ["latitude", "objects", "shots"]].tolist() == [50.2, ["dog"], [None, None]]
    assert frame["Shelf Mark"].tolist() == ["A 12", None, None, None]
    assert [*results[:0].to_pandas().columns, "Shelf Mark", "Type"] == list(frame.columns)


def test_paths_boxes_and_joints_are_those_of_the_pictures(tmp_path):
    arm = {"left_shoulder": (0, 0), "left_elbow": (10, 20, 0.5), "left_wrist": (30, 5)}
    entries = [Made(f"{n}.jpg", findings=found([body(at=(n, 0)), body(arm)])) for n in range(4)]
    entries += [Made("copy.jpg", same_as="0.jpg"), Made("waiting.jpg")]
    with build_index(tmp_path, entries) as store, Index(tmp_path) as index:
        results = index.pictures([4, 5, 2, 1, 3])
        with store.write() as connection:
            correct(connection, {2: 0, 3: 5})
        people = [(picture.id, person) for picture in results for person in picture.people]
        joints = [[person.joints.get(name, [np.nan] * 3) for name in JOINTS] for _, person in people]
        assert [id_ for id_, _ in people] == [4, 4, 1, 1, 3, 3]
        assert list(results.paths()) == [picture.path for picture in results]
        assert results.boxes().tolist() == [[id_, *person.box, person.score] for id_, person in people]
        np.testing.assert_array_equal(results.joints(), joints)
        assert (results[:0].boxes().shape, results[:0].joints().shape) == ((0, 6), (0, 14, 3))


def test_a_record_as_text_is_one_line_whatever_the_caption_holds(tmp_path):
    caption = Description(caption='a\n"b"\u2028c\x85海')
    build_index(tmp_path, [Made(os.fsdecode(b"\xff.jpg"), caption, found([body()], objects=["dog"]))]).close()
    [picture] = Index(tmp_path).search()
    [line] = picture.record_text().encode().decode().splitlines()
    assert json.loads(line) == picture.record()


def test_a_notebook_shows_thumbnails_and_any_name_as_text(tmp_path):
    name = os.fsdecode(b"<b>\xff.jpg")
    build_index(tmp_path, [Made(name, Description(keywords=('"><i>x',)))], thumbnails=True).close()
    results = Index(tmp_path).search("x")
    page = results._repr_html_().encode().decode()
    assert "data:image/jpeg;base64," in page
    assert "<b>" not in page
    assert "<i>" not in page
    assert results.to_pandas()["path"][1] == f"/photos/{name}"


def test_a_picture_is_drawn_from_its_file_or_if_that_is_gone_or_replaced_its_thumbnail(tmp_path):
    Image.new("RGB", (640, 480), "grey").save(tmp_path / "a.png")
    entries = [Made("a.png", findings=found(1)), Made("away.png", findings=found(1))]
    build_index(tmp_path / "index", entries, root=tmp_path, thumbnails=True).close()
    here, away = Index(tmp_path / "index").search(sort="path")
    assert (here.draw(side=500).size, away.draw(side=500).size) == ((500, 375), (400, 300))
    assert len(here.draw().getcolors(10_000)) > 1
    Image.new("RGB", (640, 480), "red").save(tmp_path / "a.png")
    assert here.draw().size == (400, 300)
