"""Searching by an example's pose or outline."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from skimage import data

from db.userdata import correct
from detector import Detector
from detector.skeleton import JOINTS, MIRRORED
from devtools.made_index import SITTING, STANDING, WAVING, Made, body, build_index, found
from search import Index, QueryError
from search.content import poses


def mirrored(joints):
    return {JOINTS[MIRRORED[JOINTS.index(name)]]: (-x, *rest) for name, (x, *rest) in joints.items()}


def only(joints, *parts):
    return {name: joint for name, joint in joints.items() if name.endswith(parts)}


PICTURES = [
    [body(STANDING)],
    [body(STANDING, at=(0, 0)), body(SITTING, at=(300, 90), scale=0.5, view="side")],
    [body(mirrored(SITTING), at=(400, 10), scale=1.2)],
    [body(WAVING)],
    [body(only(WAVING, "top", "neck", "shoulder", "elbow", "wrist"), scale=2)],
    [body(only(STANDING, "top", "neck", "shoulder"))],
    1,
]


def write(folder, pictures, first=1):
    entries = [Made(f"{n}.jpg", findings=found(people)) for n, people in enumerate(pictures, first)]
    build_index(folder, entries).close()


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("likeness")
    write(folder, PICTURES)
    with Index(folder) as index:
        yield index


@pytest.mark.parametrize("field", ["pose-like", "shape-like"])
def test_a_person_is_found_at_any_place_and_size_and_mirrored_unless_that_is_refused(index, field):
    assert set(index.search(f"{field}:2#2").ids[:2]) == {2, 3}
    assert list(index.search(f"{field}:=3").ids) == [3]
    assert list(index.search(f"{field}:=/photos/2.jpg#2").ids) == [2]


@pytest.mark.parametrize("field", ["pose-like", "shape-like"])
def test_a_result_says_which_person_matched_and_body_terms_describe_that_one(index, field):
    [picture] = index.search(f"{field}:3 view:side")
    assert (picture.id, picture.why[0].people) == (2, (2,))
    assert picture.why[0].text.startswith("person 2: ")
    assert not index.search(f"{field}:1 view:side")


def test_joints_from_python_become_a_term_that_can_be_pasted_back(index):
    results = index.search("id:2 OR id:3", pose=SITTING, mirror=False)
    assert list(results.ids) == list(index.search(results.explanation).ids) == [2]
    assert results.parts[-1].label == "drawn pose"
    assert results.pose == ({name: (*place, 1) for name, place in SITTING.items()}, False)
    assert index.search(pose=index.picture(4).people[0].joints)[0].id == 4
    assert index.search("pose-like:4").pose == (index.picture(4).people[0].joints, True)


def test_arms_alone_match_whatever_the_legs_do_but_need_arms(index):
    arms = only(WAVING, "shoulder", "elbow", "wrist")
    assert set(index.search(pose=arms).ids) == {4, 5}
    assert set(index.search(pose=arms, loose=True).ids) == {1, 2, 3, 4, 5}


def test_a_doubtful_joint_counts_for_less(index):
    def first(confidence):
        arm = {name: (*WAVING[name], confidence) for name in ("left_elbow", "left_wrist")}
        legs = {name: (*SITTING[name], 1 - confidence) for name in only(SITTING, "knee", "ankle")}
        return index.search(pose=STANDING | arm | legs, loose=True, mirror=False)[0].id

    assert (first(0.95), first(0.05)) == (4, 2)


def test_a_subject_ranks_above_a_bystander_in_the_same_pose(tmp_path):
    write(tmp_path, [[body(SITTING), body(STANDING, scale=0.3)], [body(STANDING), body(SITTING, scale=0.3)]])
    assert list(Index(tmp_path).search(pose=STANDING | {"neck": (80, 50)}).ids) == [2, 1]


def test_results_end_and_a_loose_search_goes_on(index):
    upside_down = {name: (x, -y) for name, (x, y) in STANDING.items()}
    assert not (results := index.search(pose=upside_down))
    assert [note.kind for note in results.notes] == ["loose"]
    assert "less like" in index.search(pose=upside_down, loose=True)[0].why[0].text


def test_an_unusual_pose_still_gets_its_nearest_in_a_larger_collection(tmp_path):
    write(tmp_path, [[body(STANDING)]] * 10 + [[body(SITTING)]])
    lying = {name: (y, x) for name, (x, y) in STANDING.items()}
    index = Index(tmp_path)
    assert list(index.search(pose=lying).ids) == list(index.search(pose=lying, loose=True).ids[:1]) == [11]


POSE = st.dictionaries(
    st.sampled_from(JOINTS), st.tuples(st.integers(0, 99), st.integers(0, 99), st.floats(0.2, 1)), min_size=5
).filter(lambda joints: len({joint[:2] for joint in joints.values()}) > 4)


@settings(max_examples=40)
@given(POSE, st.floats(0.01, 1000), st.floats(-1e4, 1e4))
def test_any_pose_is_nearly_no_distance_from_its_moved_scaled_and_mirrored_self(joints, scale, shift):
    copy = mirrored(
        {name: (x * scale + shift, y * scale - shift, sure) for name, (x, y, sure) in joints.items()}
    )
    assert poses.distances(poses.pack([joints]), copy, mirror=True)[0] < 0.03


def test_an_open_index_follows_the_people_as_a_scan_and_corrections_change_them(tmp_path):
    write(tmp_path, [[body(STANDING)], [body(SITTING)], [body(STANDING)]])
    index = Index(tmp_path)

    def seated():
        found = [
            sorted(each.search(f"{field}:=2").ids)
            for each in (index, Index(tmp_path))
            for field in ("pose-like", "shape-like")
        ]
        assert found[1:] == found[:-1]
        return found[0]

    assert seated() == [2]
    write(tmp_path, [[body(STANDING), body(SITTING)]])
    write(tmp_path, [0, [body(SITTING)]], first=3)
    assert seated() == [1, 2, 4]
    with index.store.write() as connection:
        correct(connection, {1: 0})
    assert seated() == [2, 4]


@pytest.mark.parametrize(("ground", "ink"), [("white", "black"), ("navy", "yellow"), ((0, 0, 0, 0), "white")])
def test_a_drawing_finds_its_shape_with_no_network(index, tmp_path, ground, ink):
    drawing = Image.new("RGBA", (400, 400), ground)
    ImageDraw.Draw(drawing).polygon(body(SITTING).outline[0], fill=ink)
    drawing.save(path := tmp_path / "sketch#1", "PNG")
    offline = Index(index.store.folder, models=tmp_path / "none")
    for example in (f'"{path}"', offline.add_example(path.read_bytes())):
        assert set(offline.search(f"shape-like:{example}").ids[:2]) == {2, 3}


def test_a_photograph_outside_the_index_finds_the_person_in_its_copy(tmp_path):
    photo = Image.fromarray(data.astronaut())
    lying = {name: (y, x) for name, (x, y) in STANDING.items()}
    write(tmp_path / "index", [[body(WAVING)], [body(lying)], Detector(threads=1).detect(photo).people])
    ImageOps.mirror(photo).resize((400, 400)).save(path := tmp_path / "copy.jpg")
    index = Index(tmp_path / "index")
    for field in ("pose-like", "shape-like"):
        assert index.search(f'{field}:"{path}"', loose=True)[0].id == 3
    with pytest.raises(QueryError, match="no person 9"):
        index.search(f'pose-like:"{path}#9"')


@pytest.mark.parametrize("field", ["pose-like", "shape-like"])
def test_without_outside_files_nothing_is_told_about_them(index, tmp_path, field):
    Image.new("RGB", (9, 9)).save(tmp_path / "there.png")
    for name in ("there.png", "there.png#1", "absent.png"):
        with pytest.raises(QueryError, match="the path of an indexed picture, or an upload"):
            Index(index.store.folder, outside_files=False).search(f'{field}:"{tmp_path / name}"')


def test_a_joint_that_is_not_known_is_left_out_and_a_wrong_one_is_named(index):
    assert index.search(pose=WAVING | {"neck": (np.nan, np.nan, np.nan)})[0].id == 4
    with pytest.raises(QueryError, match="no joint “nose”"):
        index.search(pose=WAVING | {"nose": (1, 2)})
    with pytest.raises(ValueError, match="mirror goes with pose"):
        index.search("pose-like:1", mirror=False)
