"""Terms about one person, faces and text, and what an index that lacks them says."""

from dataclasses import replace

import numpy as np
import pytest

from db.description import Description
from detector.findings import Box, Colours, Face, Joint, Text
from detector.steps import Plan
from devtools.made_index import Made, body, build_index, found
from search import Index

BOX = Box(0, 0, 9, 9)
OUTFITS = np.eye(768, dtype=np.float32)


def person(x, top=None, bottom=None, prominence="main", scale=1.0, **more):
    return body(at=(x, 40), scale=scale, colours=Colours(top, bottom), prominence=prominence, **more)


def examined(people, *, faces=0, face_presence="clear", texts=(), **more):
    return found(
        people,
        faces=(Face(BOX, 0.9),) * faces,
        face_presence="person" if faces else face_presence,
        texts=tuple(Text(text, BOX, bearer) for text, bearer in texts),
        versions={name: each for name, each in Plan.of(text=True).versions.items() if name != "embedding"},
        **{"sharpness": 0.9, **more},
    )


def opened(folder, findings, descriptions=None):
    described = zip(descriptions or [Description()] * len(findings), findings, strict=True)
    build_index(folder, [Made(f"{n}.jpg", *each) for n, each in enumerate(described, 1)]).close()
    return Index(folder, models=folder / "no-models")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    runners = [person(20, "red", "blue"), person(500, "grey", "black", poses=("sitting",))]
    passer = person(500, "red", "black", "bystander", 0.3, view="back")
    findings = [
        examined([person(260, "green", view="front"), passer], faces=1, texts=[("EXIT 502", None)]),
        examined(runners, faces=3, texts=[("502", 1), ("77", 2)]),
        examined([person(20, "red")], monochrome=True, face_presence="unsure", sharpness=0.05),
        examined([]),
        examined([*runners, passer]),
    ]
    with opened(tmp_path_factory.mktemp("people"), findings) as index:
        yield index


MATCHES = {
    "top-colour:red": {1: (2,), 2: (1,), 5: (1, 3)},
    "top-color:gray pose:sitting": {2: (2,), 5: (2,)},
    "top-colour:red bottom-colour:black": {1: (2,), 5: (3,)},
    "top-colour:red pose:sitting": {},
    "top-colour:red at:left": {2: (1,), 5: (1,)},
    "at:center": {1: (1,)},
    "view:back prominence:main": {},
    "prominence:bystander": {1: (2,), 5: (3,)},
    "main-people:2": {2: (), 5: ()},
    "main-people:0": {4: ()},
    "faces:any": {1: (), 2: ()},
    "faces:>=3": {2: ()},
    "faces:none": {4: (), 5: ()},
    "faces:unsure": {3: ()},
    "reads:502": {1: (), 2: (1,)},
    "reads:exi*": {1: ()},
    "reads:502 top-colour:red": {2: (1,)},
    "reads:77 top-colour:red": {},
    "bib 502": {1: (), 2: (1,)},
    "exit": {1: ()},
    "is:blurred": {3: ()},
}


@pytest.mark.parametrize("query", MATCHES)
def test_terms_bind_to_one_person_and_the_result_says_which(index, query):
    for text in (query, index.explain(query)):
        assert {picture.id: picture.matched_people for picture in index.search(text)} == MATCHES[query]


def test_main_people_rank_above_bystanders_and_sharp_ones_above_blurred(index):
    assert index.search("top-colour:red").ids[-1] == 1
    assert index.search("people:any").ids[-1] == 3
    assert list(index.search("two people").ids) == [2, 5, 1]


def test_a_picture_that_may_show_a_face_is_left_out_and_noted(index):
    [note] = (each for each in index.search("faces:none").notes if each.query)
    assert (note.count, list(index.search(note.query).ids)) == (1, [3])


def test_facets_count_the_clothes_of_the_people_who_matched(index):
    facets = {each.field: each.values for each in index.search("at:left").facets()}
    assert [(each.term, each.count) for each in facets["top-colour"]] == [("top-colour:red", 2)]
    assert {each.label: each.count for each in facets["faces"]} == {
        "No faces": 1,
        "3 or more": 1,
        "Unsure": 1,
    }


def test_looking_at_the_camera_needs_that_persons_face_with_both_eyes(tmp_path):
    def faced(owner, *eyes):
        face = Face(BOX, 0.9, owner, dict.fromkeys(eyes, Joint(1, 1, 0.9)))
        return replace(examined([person(20, view="back"), person(260, view="front")]), faces=(face,))

    both = ("left_eye", "right_eye")
    headless = examined([person(20, view="front")])
    index = opened(tmp_path, [headless, faced(1, *both), faced(2, "left_eye"), faced(2, *both)])
    assert [(each.id, each.matched_people) for each in index.search("looking at the camera")] == [(4, (2,))]
    assert len(index.search("seen from the front")) == 4


def test_chips_are_in_words(index):
    results = index.search("people:>=2 -shot:close-up top-colour:red faces:none rating:5 taken:<1950")
    assert [part.label for part in results.parts] == [
        *("at least 2 people", "not close-ups", "red top", "no faces", "5 stars", "before 1950")
    ]


def test_the_same_outfit_ranks_by_time_among_equals_and_ends(tmp_path):
    def dressed(*outfits):
        return examined([person(20 + 200 * n) for n in range(len(outfits))], appearances=OUTFITS[[*outfits]])

    times = ["2019-07-31T23:50:00", "2021-01-01T12:00:00", "2019-08-01T00:10:00", "2019-07-31T23:50:01", None]
    findings = [dressed(1, 0), dressed(0), dressed(2, 0), dressed(1), dressed(0)]
    results = opened(tmp_path, findings, [Description(taken=each) for each in times]).search(
        "outfit-like:1#2"
    )
    assert [(each.id, *each.matched_people) for each in results] == [(1, 2), (3, 2), (2, 1), (5, 1)]


def test_kept_results_name_the_same_person_after_an_edit_has_renumbered_them(tmp_path):
    index = opened(tmp_path, [examined([person(20), person(260, "red"), person(500)])])
    results = index.search("top-colour:red")
    named = [results[0].matched_people]
    for _ in range(2):
        index.remove_person(1, 1)
        named.append(results[0].matched_people)
    assert named == [(2,), (1,), ()]


RELEASED = {"colour": "colour/1", "embedding": "siglip2/1", "people": "neural/2"}


@pytest.mark.parametrize(
    ("versions", "query", "advice"),
    [
        *((RELEASED, query, "The next scan") for query in ("top-colour:red", "faces:none", "main-people:1")),
        (RELEASED, "looking at the camera", "The next scan"),
        (RELEASED, "is:blurred", "The next scan"),
        (RELEASED, "reads:502", "with --text"),
        (Plan().versions, "502", "with --text"),
        (Plan.of("classic").versions, "has:dog", "with the neural engine"),
    ],
)
def test_a_search_says_what_an_analysis_cannot_judge(tmp_path, versions, query, advice):
    results = opened(tmp_path, [found([body()], versions=versions)]).search(query)
    assert not results
    assert [advice in note.text for note in results.notes if note.kind == "engine"] == [True]


def test_a_thorough_analysis_lacks_nothing(tmp_path):
    thorough = found(1, objects=["dog"], versions=Plan.of(thorough=True).versions)
    assert opened(tmp_path, [thorough]).search("has:dog").notes == []


def test_a_first_look_finds_people_but_no_count_and_says_so(tmp_path):
    quick = replace(found(versions=Plan.of(quick=True).versions), presence="person")
    index = opened(tmp_path, [quick, found(1)])
    anyone, one = index.search("people:any"), index.search("people:1")
    assert (list(anyone.ids), list(one.ids)) == ([2, 1], [2])
    assert [list(index.search(note.query).ids) for note in anyone.notes] == [[1]]
    assert ["without --quick" in note.text for note in one.notes] == [True]
    assert not index.search("people:none OR faces:none OR main-people:0")
