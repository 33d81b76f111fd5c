"""The routes that change the user's own data, and which file a result stands for."""

import mimetypes

import pytest
from PIL import Image

from devtools.made_index import Made, build_index, found
from devtools.made_pictures import save
from search import Index
from tests.web.collection import DUNES, FOG, PAIR, SWIM, TIDE, drawing
from web.app import create_app


def ids(client, query):
    return sorted(client.get("/api/ids", query_string={"q": query}).json["ids"])


def test_every_route_refuses_an_argument_that_it_does_not_know(client):
    rules = [
        rule for rule in client.application.url_map.iter_rules() if rule.rule.startswith(("/api", "/pic"))
    ]
    assert len(rules) > 30
    for rule in rules:
        _, path = rule.build(dict.fromkeys(rule.arguments, 1) | (rule.defaults or {}))
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            assert "“query”" in client.open(f"{path}?query=a", method=method).json["error"]


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("POST corrections", {"corrections": [{"id": TIDE, "count": 1, "oops": 1}]}),
        ("POST tags", {"ids": [TIDE], "add": ["a"], "oops": 1}),
        ("POST categories", {"name": "a", "yes": {"ids": [TIDE], "oops": 1}}),
        ("POST undo", {"oops": 1}),
        (f"PATCH pictures/{TIDE}/people/1", {"oops": [1, 2, 3, 4]}),
        (f"DELETE pictures/{TIDE}/people/1", {"oops": "neck"}),
    ],
)
def test_a_body_with_an_unknown_key_changes_nothing(client, index, route, body):
    method, path = route.split()
    before = index.revision()
    answer = client.open(f"/api/{path}", method=method, json=body)
    assert (answer.status_code, "oops" in answer.json["error"], index.revision()) == (400, True, before)


def test_a_tag_without_pictures_is_not_taken_for_all(client):
    assert client.post("/api/tags", json={"add": ["a"]}).status_code == 400
    assert client.post("/api/tags", json={"picks": [], "add": ["a"]}).json["count"] == 0


def test_a_query_is_tagged_and_the_change_is_undone(client):
    tags = {"q": "keyword:beach", "except": [FOG], "add": ["coast"], "rating": 4}
    change = client.post("/api/tags", json=tags).json
    assert (change["count"], ids(client, "keyword:coast rating:4")) == (3, [TIDE, DUNES, SWIM])
    assert change["revision"] == client.get("/api/search").json["revision"]
    client.post("/api/undo", json={"change": change["change"]})
    assert ids(client, "keyword:coast OR rating:4") == []
    assert client.post("/api/undo", json={"change": change["change"]}).status_code == 410


def test_a_write_that_changes_nothing_says_so(client):
    client.post("/api/sets", json={"name": "a", "ids": [TIDE]})
    for method, picture in [("POST", TIDE), ("DELETE", SWIM)]:
        answer = client.open("/api/sets", method=method, json={"name": "a", "ids": [picture]}).json
        assert (answer["change"], answer["count"]) == (None, 0)


def test_a_candidate_is_accepted_by_its_number(client):
    client.post(f"/api/pictures/{FOG}/people", json={"candidate": 1})
    assert FOG in ids(client, "people:1")


def test_kept_results_name_the_same_person_after_an_edit_has_renumbered_them(posed):
    found = posed.get("/api/search?q=pose:sitting").json
    address = f"/api/pictures/{PAIR}?snapshot={found['snapshot']}"
    assert posed.get(address).json["matched"] == [2]
    change = posed.delete(f"/api/pictures/{PAIR}/people/1").json["change"]
    matched = posed.get(address).json["matched"]
    posed.post("/api/undo", json={"change": change})
    assert matched == [1]


def test_a_saved_search_is_replaced_unless_the_caller_forbids_it(client):
    client.post("/api/searches", json={"name": "a", "query": "fog"})
    refused = client.post("/api/searches", json={"name": "a", "query": "dunes", "overwrite": False})
    assert (refused.status_code, refused.json["in_use"]) == (409, True)
    client.post("/api/searches", json={"name": "a", "query": "tide"})
    assert [each["query"] for each in client.get("/api/searches").json["searches"]] == ["tide"]


def test_a_search_from_an_upload_works_after_a_restart(client, folder):
    query = client.post("/api/examples", data=save(drawing(), "PNG")).json["shape_like"]
    client.post("/api/searches", json={"name": "a", "query": query, "loose": True})
    with Index(folder, outside_files=False) as later:
        assert [each.id for each in later.search(later.searches()[0].query, loose=True)] == [SWIM]


@pytest.fixture
def copied(folder, tmp_path):
    """One picture, as `originals/a.jpg` with a comment and `public/b.jpg` without."""
    for path, comment in [("originals/a.jpg", b"private"), ("public/b.jpg", b"")]:
        (tmp_path / path).parent.mkdir()
        Image.new("RGB", (640, 480), "red").save(tmp_path / path, comment=comment)
    entries = [Made("originals/a.jpg", findings=found()), Made("public/b.jpg")]
    build_index(folder, entries, root=tmp_path).close()
    return tmp_path


def test_the_viewer_the_original_and_a_selection_use_the_file_that_matched(client, copied):
    (picture,), public = ids(client, "folder:public"), copied / "public/b.jpg"
    assert client.get(f"/api/pictures/{picture}?q=folder:public").json["picture"]["path"] == str(public)
    assert client.get(f"/pictures/{picture}/original?q=folder:public").data == public.read_bytes()
    picks = [{"ids": [TIDE]}, {"q": "folder:public", "snapshot": "forgotten", "ids": [picture]}]
    snapshot = client.post("/api/selections", json={"picks": picks, "except": [TIDE]}).json["snapshot"]
    assert [each["path"] for each in client.get(f"/api/search?snapshot={snapshot}").json["pictures"]] == [
        str(public)
    ]


def test_a_file_that_was_replaced_is_not_handed_out_and_no_other_copy_stands_in(client, copied):
    (picture,) = ids(client, "folder:public")
    Image.new("RGB", (640, 480), "blue").save(copied / "public/b.jpg")
    assert "has changed" in client.get(f"/pictures/{picture}/original?q=folder:public").json["error"]


def test_scripts_keep_their_type_where_the_system_has_a_wrong_one(index):
    mimetypes.add_type("text/plain", ".js")
    app = create_app(index, token="secret", host="127.0.0.1")
    assert (
        app.test_client().get(f"{app.static_url_path}/js/dom.js?token=secret").mimetype == "text/javascript"
    )
