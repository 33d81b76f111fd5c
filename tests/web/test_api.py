import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from devtools.made_index import SITTING, Made, build_index, found
from devtools.made_pictures import save
from indexer.cli import main
from search.query.joints import pose_term
from tests.web.collection import BOAT, DRAWN, DUNES, ENTRIES, FOG, PAIR, SITS, SWIM, TIDE, UNSURE, drawing
from web.app import MAX_UPLOAD_BYTES
from web.pages import EXAMPLES


def ids(client, **arguments):
    return [each["id"] for each in client.get("/api/search", query_string=arguments).json["pictures"]]


@pytest.mark.parametrize("query", ["", "keyword:beach people:any", "folder:odd"])
def test_a_search_gives_the_command_lines_records(client, folder, query):
    printed = CliRunner().invoke(main, ["search", "--index", str(folder), "--format", "jsonl", query]).stdout
    records = client.get("/api/search", query_string={"q": query}).json["pictures"]
    assert records
    assert records == [json.loads(line) for line in printed.splitlines()]


def test_pages_of_a_snapshot_agree_while_a_scan_adds_pictures(client, folder, photos):
    first = client.get("/api/search?sort=path&limit=10").json
    before = ids(client, sort="path")
    build_index(folder, [Made("0 first.jpg", findings=found())], root=photos).close()
    assert ids(client, snapshot=first["snapshot"], offset=10, limit=10) == before[10:20]
    assert client.get("/api/search").json["total"] == len(ENTRIES) + 1


def test_a_forgotten_snapshot_is_run_again_or_refused_but_never_taken_for_everything(client):
    assert ids(client, snapshot="gone", q="people:2") == [TIDE]
    assert client.get("/api/download?snapshot=gone").status_code == 410
    assert client.post("/api/sets", json={"name": "a", "snapshot": "gone"}).status_code == 410


def test_a_refused_query_gets_its_message_place_and_fix(client):
    answer = client.get("/api/search?q=people:2 keywrd:beach")
    assert answer.status_code == 400
    assert "keywrd" in answer.json["error"]
    assert (answer.json["position"], answer.json["suggestion"]) == (9, "people:2 keyword:beach")


@pytest.mark.parametrize("argument", ["limit=1001", "limit=ten", "offset=-1", "sort=size", "loose=maybe"])
def test_a_wrong_argument_is_named(client, argument):
    answer = client.get(f"/api/search?{argument}")
    assert answer.status_code == 400
    assert argument.partition("=")[0] in answer.json["error"]


@pytest.mark.parametrize("route", ["search", "pose", "download"])
@pytest.mark.parametrize("term", ['like:"{}"', 'pose-like:"{}"', 'pose-like:="{}#1"', 'shape-like:"{}"'])
def test_an_outside_file_is_treated_as_if_it_were_not_there(client, tmp_path, route, term):
    (tmp_path / "there.png").write_bytes(save(drawing(), "PNG"))
    there, absent = (
        client.get(f"/api/{route}", query_string={"q": term.format(tmp_path / name)})
        for name in ("there.png", "absent.png")
    )
    assert there.status_code == absent.status_code == 400
    assert there.json["error"] == absent.json["error"]
    assert "indexed picture" in there.json["error"]


def test_an_indexed_picture_is_an_example_by_its_path_too(client, photos, posed):
    assert DUNES in ids(client, q=f'like:"{photos}/beach/tide.jpg"')
    path = posed.get(f"/api/pictures/{PAIR}").json["picture"]["path"]
    for field in ("pose-like", "shape-like"):
        assert sorted(ids(posed, q=f'{field}:"{path}#2"')[:2]) == [SITS, PAIR]


def test_an_uploaded_drawing_finds_its_shape_and_only_uploads_are_served_as_examples(posed):
    upload = posed.post("/api/examples", data=save(drawing(), "PNG")).json
    assert ids(posed, q=upload["shape_like"])[0] == DRAWN
    assert posed.get(f"/api/examples/{upload['name']}/thumbnail").mimetype == "image/jpeg"
    for unknown in ("upload-0123", "1", "drawn.jpg"):
        assert posed.get(f"/api/examples/{unknown}/thumbnail").status_code == 404


@pytest.mark.parametrize("rest", ["", "people:2", "pose:sitting OR pose:standing", "two people"])
def test_a_query_is_taken_apart_for_the_pose_editor_and_put_together_again(posed, rest):
    opened = posed.get("/api/pose", query_string={"q": rest}).json
    assert opened["joints"] is None
    query = f"{opened['rest']} {pose_term(SITTING, mirror=False)}"
    assert set(ids(posed, q=query)) == set(ids(posed, q=rest)) & {SITS, PAIR}
    again = posed.get("/api/pose", query_string={"q": query}).json
    assert (again["joints"], again["mirror"]) == ({name: list(at) for name, at in SITTING.items()}, False)
    assert ids(posed, q=again["rest"]) == ids(posed, q=rest)


def test_an_offline_pictures_skin_is_read_from_its_thumbnail(client):
    assert client.get(f"/api/pictures/{BOAT}/overlay?layer=skin-like").status_code == 200
    assert client.get(f"/api/pictures/{BOAT}/overlay?layer=bones").status_code == 400


def test_an_upload_past_the_limit_is_refused_with_the_limit(client):
    answer = client.post("/api/examples", environ_overrides={"CONTENT_LENGTH": str(MAX_UPLOAD_BYTES + 1)})
    assert (answer.status_code, answer.json["error"]) == (413, "That is too large. The limit is 64 MB.")


def test_an_upload_that_is_no_picture_is_refused(client):
    answer = client.post("/api/examples", data=b"Dear diary")
    assert answer.status_code == 400
    assert "cannot be read as a picture" in answer.json["error"]


@pytest.mark.parametrize("query", ["", "people:2 OR people:unsure", "keyword:beach without people"])
def test_each_facet_value_leads_to_its_count_and_back(client, query):
    def values(of):
        facets = client.get("/api/facets", query_string={"q": of}).json["facets"]
        return {value["term"]: value for facet in facets for value in facet["values"]}

    offered = [value for value in values(query).values() if not value["active"]]
    assert offered
    for value in offered:
        assert len(ids(client, q=value["query"])) == value["count"]
        again = values(value["query"])[value["term"]]
        assert again["active"]
        assert ids(client, q=again["query"]) == ids(client, q=query)


def test_a_facet_is_active_when_plain_english_has_asked_for_it(client):
    facets = client.get("/api/facets?q=keyword:beach without people").json["facets"]
    active = {value["term"]: value["query"] for each in facets for value in each["values"] if value["active"]}
    assert active["people:none"] == "keyword:beach"


def test_each_of_a_pictures_tags_leads_to_the_pictures_that_share_it(client):
    tags = client.get(f"/api/pictures/{TIDE}").json["tags"]
    found = {field: [sorted(ids(client, q=link["query"])) for link in links] for field, links in tags.items()}
    beach = [TIDE, DUNES, SWIM, FOG]
    assert found == {
        "keyword": [beach],
        "folder": [beach],
        "name": [],
        "place": [[TIDE], [TIDE]],
        **{field: [[TIDE]] for field in ("has", "creator", "camera", "taken")},
    }


def test_the_review_keeps_the_query_but_for_its_people(client):
    assert ids(client, q="keyword:beach without people", unsure=1) == [FOG]
    assert len(ids(client, unsure=1)) == UNSURE


def test_a_correction_wins_in_python_and_can_be_undone(client, index):
    undo = client.post("/api/corrections", json={"corrections": [{"id": FOG, "count": 4}]}).json["previous"]
    assert [picture.id for picture in index.search("people:4")] == [FOG]
    client.post("/api/corrections", json={"corrections": undo})
    assert index.picture(FOG).presence == "unsure"


@pytest.mark.parametrize(
    "name", ["Client A", 'a "b" \\ c/d', "OR", "-x*", "海", "Show “Summer”", "«Paris»", "12” prints"]
)
def test_a_set_is_found_by_the_query_it_is_given(client, name):
    query = client.post("/api/sets", json={"name": name, "ids": [SWIM, TIDE]}).json["query"]
    assert sorted(ids(client, q=query)) == [TIDE, SWIM]
    assert client.get("/api/sets").json["sets"] == [{"name": name, "query": query, "count": 2}]


def test_a_misspelt_removal_does_not_delete_the_set(client):
    client.post("/api/sets", json={"name": "a", "ids": [TIDE, SWIM]})
    assert client.delete("/api/sets", json={"name": "a", "id": [TIDE]}).status_code == 400
    assert len(ids(client, q="set:a")) == 2


def test_a_search_that_cannot_be_read_is_not_saved(client):
    assert client.post("/api/searches", json={"name": "a", "query": "people:lots"}).status_code == 400
    assert client.get("/api/searches").json["searches"] == []


_KEYS = st.sampled_from(
    [
        "name",
        "query",
        "ids",
        "except",
        "picks",
        "corrections",
        "id",
        "count",
        "add",
        "rating",
        "box",
        "yes",
        "change",
    ]
)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
    max_leaves=6,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(body=st.dictionaries(_KEYS, _JSON) | _JSON)
def test_no_body_crashes_a_write(client, body):
    for path in ("corrections", "sets", "searches", "selections", "tags", "checks", "categories", "undo"):
        for method in ("POST", "DELETE"):
            assert client.open(f"/api/{path}", method=method, json=body).status_code < 500


def test_the_first_pages_examples_can_be_read(index):
    assert all(index.explain(example) for example in EXAMPLES)


def test_the_manual_describes_every_route(client):
    manual = "".join(map(Path.read_text, (Path(__file__).parents[2] / "docs").glob("*.md")))
    routes = [
        f"{method} {re.sub('<.*?>', 'ID', rule.rule.replace('<name>', 'NAME').replace('<int:number>', 'N'))}"
        for rule in client.application.url_map.iter_rules()
        if rule.rule.startswith(("/api", "/pictures"))
        for method in rule.methods - {"HEAD", "OPTIONS"}
    ]
    assert [route for route in routes if f"`{route}`" not in manual] == []
