import json

import numpy as np
import pytest
from sqlalchemy import select

from db import files, pictures, schema
from db.description import Description
from devtools.made_index import Made, build_index, found
from search import Index, PictureNotFound
from search.ordering import Order


def order(results):
    return [picture.id for picture in results]


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ("best", [5, 2, 1, 7, 4, 3, 6]),
        ("newest", [5, 2, 1, 7, 4, 3, 6]),
        ("oldest", [3, 4, 7, 1, 2, 5, 6]),
        ("path", [2, 1, 3, 4, 5, 7, 6]),
    ],
)
def test_results_sort_with_undated_pictures_last(album, sort, expected):
    assert order(album.search(sort=sort)) == expected


def test_a_whole_keyword_outranks_a_word_and_both_outrank_a_cameras_name(album):
    assert order(album.search("beach")) == [1, 6, 2]
    assert order(album.search("apple")) == [5, 2]
    assert order(album.search("new york")) == [5, 4]
    assert order(album.search("beach", sort="newest")) == [2, 1, 6]


def test_results_index_and_slice_like_a_list(album):
    results, expected = album.search(), [5, 2, 1, 7, 4, 3, 6]
    for piece in (slice(2, 5), slice(None, None, -2), slice(-2, 99), slice(4, 2)):
        assert order(results[piece]) == list(results[piece].ids) == expected[piece]
        assert len(results[piece]) == len(expected[piece])
    assert [results[0].id, results[-1].id, results[1:][1].id] == [5, 6, 1]
    with pytest.raises(IndexError):
        results[7]


def test_pages_that_are_sorted_one_by_one_join_up_to_the_whole_order():
    draw = np.random.default_rng(0)
    ids, keys = np.arange(9000), [draw.integers(4, size=9000), draw.integers(9, size=9000)]
    whole, paged = ids[np.lexsort(keys[::-1])], Order(ids, keys)
    for count in (1, 501, 2100, 9000):
        assert list(paged.first(count)[:count]) == list(whole[:count])


def test_the_record_holds_all_the_metadata_and_findings(album):
    record = json.loads(json.dumps(album.search("tide")[0].record()))
    expected = {
        "id": 1,
        "path": "/photos/2019/Cornwall/tide.jpg",
        "files": ["/photos/2019/Cornwall/tide.jpg"],
        "offline": False,
        "width": 4000,
        "title": "Low tide",
        "headline": "Storm passes",
        "keywords": ["Beach", "St Ives"],
        "keyword_paths": ["Places|Europe|St Ives"],
        "names": ["Ada Müller"],
        "copyright": "© Harbour Press",
        "city": "St Ives",
        "taken": "2019-07-14T16:02:11",
        "gps": [50.2, -5.48],
        "rating": 4,
        "presence": "person",
        "count": 2,
        "corrected": False,
        "objects": [{"name": "dog", "box": [0, 10, 100, 80], "score": 0.9}],
        "skin": {"share": 0.31, "regions": 3, "largest_region": 0.2},
        "why": ["title: Low tide", "file: tide.jpg"],
    }
    assert {name: record[name] for name in expected} == expected
    assert [person["box"] for person in record["people"]] == [[0, 375, 1600, 2250], [2000, 375, 1600, 2250]]


def test_a_correction_overrides_the_record_and_an_unanalysed_picture_has_no_presence(album):
    statue, waiting = album.picture(7).record(), album.picture(6).record()
    assert (statue["presence"], statue["count"], statue["corrected"]) == ("clear", 0, True)
    assert (len(statue["people"]), len(statue["candidates"])) == (0, 1)
    assert (waiting["presence"], waiting["count"]) == (None, None)
    assert waiting["files"] == ["/photos/far/waiting.jpg", "/photos/far-away/copy.jpg"]


def test_hidden_and_unknown_pictures_cannot_be_fetched(album):
    for picture_id in (8, 0, -1, 10**30):
        with pytest.raises(PictureNotFound):
            album.picture(picture_id)
    assert order(album.pictures([3, 8, 1, 3, 99, -1])) == [3, 1]


def test_each_result_says_why_by_the_terms_that_it_met(album):
    first, second = album.search(
        "(has:dog people:2) OR caption:runs OR (title:bull people:1) OR (id:3 has:dog)", sort="newest"
    )
    assert [reason.text for reason in first.why][:2] == ["with dog", "2 people"]
    caption = first.why[2]
    assert [caption.text[start:end] for start, end in caption.spans] == ["running"]
    assert [reason.text for reason in second.why] == ["title: Sitting Bull", "1 person"]


@pytest.mark.parametrize(
    ("query", "notes"),
    [
        (
            "people:none",
            ["1 more picture is unsure, and left out.", "1 more picture is not yet analysed, and may match."],
        ),
        ("people:none keyword:beach", ["1 more picture is not yet analysed, and may match."]),
        ("-people:any", ["Of these, 1 picture is unsure.", "Of these, 1 picture is not yet analysed."]),
        ("people:none OR keyword:(apple OR beach)", ["In this index, 1 picture is not yet analysed."]),
    ],
)
def test_notes_count_the_pictures_that_a_query_cannot_judge(album, query, notes):
    assert [note.text for note in album.search(query).notes] == notes


def test_the_unsure_note_leads_to_those_pictures(album):
    note = album.search("apple without people").notes[1]
    assert (note.kind, note.count) == ("unsure", 1)
    assert order(album.search(note.query)) == [5]
    assert album.unsure_query("(people:2 OR has:dog) -people:1 rating:5") == "rating:5 people:unsure"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("keyword:Beahc people:2", "keyword:beach people:2"),
        ("stprm passes", "storm passes"),
        ("keyword:stprm", None),
    ],
)
def test_a_misspelt_word_gets_one_of_the_collections_own(album, typed, meant):
    suggested = [note.query for note in album.search(typed).notes if note.kind == "spelling"]
    assert suggested == ([meant] if meant else [])


def test_facets_count_the_results_and_narrow_them(album):
    results = album.search("keyword:beach OR id:3")
    facets = {
        facet.field: {value.label: value.count for value in facet.values} for facet in results.facets(2)
    }
    assert facets["people"] == {"No people": 1, "1": 1, "2": 1, "Not yet analysed": 1}
    assert facets["taken"] == {**{str(year): 1 for year in range(1930, 1940)}, "2019": 2}
    assert facets["keyword"] == {"Beach": 2, "St Ives": 1}
    assert order(album.search(results.narrowed("people:2"))) == [1]
    assert album.search("on the beach").narrowed("people:2") == "on the beach people:2"


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("red -peo", "red -people:"),
        ("shel", "shelf-mark:"),
        ("people:un", "people:unsure "),
        ('(keyword:"st i', '(keyword:="St Ives" '),
        ("name:mul", 'name:="Ada Müller" '),
        ("has:ba", "has:sports-ball "),
        ("set:", 'set:"Short List" '),
        ("bea", "keyword:=Beach "),
        ("keyword:vani", None),
        ('"low peo', None),
    ],
)
def test_the_last_term_is_completed_from_the_collection(album, typed, first):
    assert next((each.text for each in album.complete(typed)), None) == first


def test_a_result_is_the_copy_that_matched_and_each_copys_values_are_found(tmp_path):
    entries = [
        Made("originals/a.jpg", Description(caption="harbour", rating=2, taken="2019"), found(1)),
        Made("public/b.jpg", Description(caption="quay", rating=5, taken="2020"), same_as="originals/a.jpg"),
        Made("raw/a.dng", same_as="originals/a.jpg"),
    ]
    build_index(tmp_path, entries).close()
    index = Index(tmp_path)
    for path, queries in {
        "originals/a.jpg": ("", "harbour", "rating:2", "type:jpeg"),
        "public/b.jpg": ("folder:public", "caption:quay", "quay", "rating:5", "taken:2020"),
        "raw/a.dng": ("type:raw", "folder:raw rating:5"),
    }.items():
        for results in map(index.search, queries):
            assert [results[0].path] == list(results.paths()) == [f"/photos/{path}"], results.query


def test_a_folded_stack_is_its_sharpest_frame_among_those_that_match(tmp_path):
    frames = [(0.2, "jump"), (0.9, "run"), (0.5, "jump"), (0.1, "run")]
    entries = [Made(f"{s}.jpg", Description(keywords=(word,)), found(1, sharpness=s)) for s, word in frames]
    with build_index(tmp_path, entries) as store, store.write() as connection:
        pictures.change(connection, [{"picture": n, "stack": 1} for n in (1, 2, 3)])
    index = Index(tmp_path)
    folded = index.search(sort="path", stacks=True)
    assert [(each.id, folded.frames(each)) for each in folded] == [(4, 1), (2, 3)]
    assert order(index.search("jump", stacks=True)) == [3]
    assert sorted(order(index.search("is:stacked"))) == [1, 2, 3]
    for value in (value for facet in folded.facets() for value in facet.values):
        assert len(index.search(folded.narrowed(value.term), stacks=True)) == value.count


def test_an_unreadable_file_is_not_waiting_for_analysis(tmp_path):
    with (
        build_index(tmp_path, [Made("a.jpg", Description(title="sea"))]) as store,
        store.write() as connection,
    ):
        files.record_undecodable(connection, 1, connection.scalar(select(schema.pictures.c.hash)), "cut off")
    index = Index(tmp_path)
    assert index.search("people:any").notes == index.search("title:sea").notes == []
    assert not index.search("people:unanalysed")
    [note] = index.search("-people:any").notes
    assert (note.kind, order(index.search(note.query))) == ("unreadable", [1])
