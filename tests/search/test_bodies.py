"""Searching by pose, shot, view and bare skin."""

import numpy as np
import pytest

from db.description import Description
from db.userdata import correct
from detector.networks.text import TextEncoder
from devtools.made_index import Made, body, build_index, found
from search import Index
from search.content.cutoff import shipped
from search.content.prompts import PROMPTS, STORED

SEATED = body(poses=("sitting",), shot="full", view="front", skin_share=0.4)
SEATED_NEAR = body(poses=("sitting", "arms-raised"), shot="close-up", view="back", skin_share=0.1)
UPRIGHT = body(poses=("standing",), shot="full", view="back")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bodies")
    beach = Description(keywords=("beach",), taken="2019-07-14")
    entries = [
        Made("1.jpg", beach, found([SEATED, SEATED], space=("left",))),
        Made("2.jpg", beach, found([UPRIGHT, SEATED_NEAR], space=("left",))),
        Made("3.jpg", beach, found([SEATED, SEATED_NEAR], space=("left",))),
        Made("4.jpg", findings=found([UPRIGHT])),
        Made("5.jpg", findings=found()),
        Made("6.jpg", Description(title="Chief Sitting Bull"), found([UPRIGHT])),
        Made("7.jpg", findings=found(2)),
        Made("statue.jpg", findings=found([SEATED])),
        Made("waiting.jpg"),
    ]
    with build_index(folder, entries) as store, store.write() as connection:
        correct(connection, {8: 0})
    with Index(folder) as index:
        yield index


MATCHES = {
    "pose:sitting": {1, 2, 3},
    'POSE:"Arms Raised"': {2, 3},
    "shot:closeup": {2, 3},
    "body-skin:>30%": {1, 3},
    "body-skin:<30%": {2, 3},
    "pose:sitting -shot:close-up": {1, 3},
    "pose:sitting shot:full": {1, 3},
    "pose:sitting keyword:beach (view:back OR view:side) shot:full": set(),
    "pose:sitting pose:standing": set(),
    "bodies:(pose:sitting) bodies:(pose:standing)": {2},
    "bodies:(pose:sitting) bodies:(pose:arms-raised) -bodies:(2 pose:sitting)": {2},
    "individual:(pose:sitting) individual:(pose:arms-raised)": {3},
    "individual:(pose:sitting) individual:(shot:full) individual:(view:back)": set(),
    "id:<4 -(individual:(pose:sitting) individual:(pose:arms-raised))": {1, 2},
    "individual:(pose:sitting) (individual:(pose:arms-raised) OR id:2)": {2, 3},
    "one person sitting and another with arms raised": {3},
    "two people sitting, one with arms raised": {3},
    "bodies:(2 pose:sitting)": {1, 3},
    "bodies:(0 pose:sitting)": {4, 5, 6, 7, 8},
    "bodies:(-pose:sitting)": {2, 4, 6, 7},
    "-pose:sitting": {4, 5, 6, 7, 8, 9},
    "-pose:standing -shot:close-up": {1, 5, 7, 8, 9},
    "-(pose:sitting view:back)": {1, 4, 5, 6, 7, 8, 9},
    "a person sitting, from behind": {2, 3, 6},
    "two people, one sitting and one standing": {2},
    "Sitting Bull": {6},
    "people Sitting Bull": {6},
    "two people sitting on a beach, 2019, not close-ups, room for a headline on the left": {1},
}


@pytest.mark.parametrize("query", MATCHES)
def test_a_query_and_its_explanation_match_these_pictures(index, query):
    assert set(index.search(query).ids) == set(index.search(index.explain(query)).ids) == MATCHES[query]


def test_an_inferred_pose_also_accepts_what_the_picture_shows_ranked_lower_with_no_network(tmp_path):
    look = shipped(STORED)[PROMPTS["sitting"]]
    kinds = [found(2, embedding=look), found([SEATED] * 2, embedding=-look), found(2, embedding=-look)]
    build_index(tmp_path, [Made(f"{n}.jpg", findings=each) for n, each in enumerate(kinds)]).close()
    index = Index(tmp_path, models=tmp_path / "none")
    posed, shown = index.search("two people sitting")
    assert (posed.id, shown.id) == (2, 1)
    assert shown.why[-1].text.startswith("looks like “a person sitting”")
    assert list(index.search("pose:sitting").ids) == [2]


def test_the_stored_prompts_are_what_the_text_network_gives():
    assert shipped(STORED).keys() == set(PROMPTS.values())
    [encoded] = TextEncoder(threads=1).encode([PROMPTS["lying"]])
    assert np.dot(encoded, shipped(STORED)[PROMPTS["lying"]]) > 0.97


def test_a_result_names_the_people_who_fit(index):
    first, second = index.search("pose:sitting -view:back")
    assert [reason.text for reason in first.why] == ["people 1, 2: sitting", "people 1, 2: not from behind"]
    assert [reason.people for reason in second.why] == [(1,), (1,)]


def test_the_reason_for_a_negated_person_is_in_words(index):
    assert index.search("-(pose:sitting view:back)")[0].why[0].text == "not (sitting, from behind)"


def test_pictures_that_wait_for_analysis_are_noted(index):
    assert [note.text for note in index.search("pose:lying").notes] == [
        "1 more picture is not yet analysed, and may match."
    ]


@pytest.mark.parametrize(
    ("query", "counts"),
    [
        ("", {"pose:standing": 3, "pose:sitting": 3, "pose:arms-raised": 2}),
        ("shot:full keyword:beach", {"pose:standing": 1, "pose:sitting": 2}),
        ("-shot:close-up", {"bodies:(pose:standing)": 2, "bodies:(pose:sitting)": 1}),
    ],
)
def test_the_pose_facet_counts_pictures_by_the_people_whom_the_query_describes(index, query, counts):
    [facet] = (each for each in index.search(query).facets() if each.field == "pose")
    assert {value.term: value.count for value in facet.values} == counts
