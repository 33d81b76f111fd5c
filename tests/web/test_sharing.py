import io
import re
from urllib.parse import urljoin, urlsplit

import pytest
from PIL import Image

from db.description import Description
from devtools.made_index import Made, build_index, found
from devtools.made_pictures import card, exif, save
from tests.web.collection import BOAT, DUNES, ENTRIES, TIDE
from web.app import create_app

HOME = len(ENTRIES) + 1


@pytest.fixture
def share(client, index, folder, tmp_path):
    """Of a set with a picture that says where and whose it is, and one whose drive is away."""
    tags = exif({315: "Ann Secret"}, gps={1: "N", 2: (48.0, 23.0, 24.0)})
    (tmp_path / "hideaway.jpg").write_bytes(save(card((640, 480)), exif=tags))
    described = Description(caption="Ann Secret", gps=(48.39, -4.486))
    build_index(folder, [Made("hideaway.jpg", described, found(1))], root=tmp_path).close()
    index.add_to_set("For <Gran>", [HOME, BOAT])
    made = client.post("/api/shares", json={"name": "for <gran>"}).json
    return made | {"path": urlsplit(made["url"]).path}


def test_a_link_shows_its_set_and_no_name_path_or_position(share, stranger, tmp_path):
    seen, waiting, pictures = set(), [share["path"]], 0
    while waiting:
        answer = stranger.get(path := waiting.pop())
        assert answer.status_code == 200
        assert "Set-Cookie" not in answer.headers
        sent = answer.data + str(answer.headers).encode()
        assert not any(
            each in sent for each in (b"Secret", b"hideaway", b"48.39", b"Exif", b"<Gran>", bytes(tmp_path))
        )
        if answer.mimetype == "image/jpeg":
            pictures += bool(Image.open(io.BytesIO(answer.data)).width)
        else:
            linked = {
                urljoin(path, each) for each in re.findall(r'(?:href|src)="([^"#]*)', answer.text)
            } - seen
            seen |= linked
            waiting += linked
    assert pictures == 6


def test_a_link_opens_no_other_picture_and_nothing_else(share, stranger):
    token = share["path"].split("/")[2]
    for rest in (TIDE, f"{TIDE}/thumbnail", f"{DUNES}/preview", f"{10**30}/preview", f"{HOME}/original"):
        assert stranger.get(f"{share['path']}{rest}").status_code in (401, 404)
    assert (
        stranger.get(f"/api/search?token={token}", headers={"Authorization": f"Bearer {token}"}).status_code
        == 401
    )
    assert stranger.delete(share["path"]).status_code == 401


def test_a_link_follows_its_set_and_outlives_a_restart_until_it_is_revoked(share, client, index):
    later = create_app(index, token="another", host="127.0.0.1").test_client()
    index.remove_from_set("For <Gran>", [BOAT])
    assert [later.get(f"{share['path']}{n}/thumbnail").status_code for n in (HOME, BOAT)] == [200, 404]
    assert [each["id"] for each in client.get("/api/shares").json["shares"]] == [share["id"]]
    client.delete("/api/shares", json={"id": share["id"]})
    assert {later.get(share["path"] + rest).status_code for rest in ("", f"{HOME}", f"{HOME}/preview")} == {
        404
    }


def test_a_new_set_does_not_inherit_the_links_of_one_that_had_its_name(share, stranger, index):
    index.remove_from_set("For <Gran>")
    index.add_to_set("For <Gran>", [TIDE])
    assert stranger.get(share["path"]).status_code == 404


def test_only_a_set_that_exists_can_be_shared(client):
    assert client.post("/api/shares", json={"name": "nothing"}).status_code == 404
