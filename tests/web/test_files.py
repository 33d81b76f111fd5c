import io
import json
import os
import tempfile
import threading
import time
import tracemalloc
import zipfile

import pytest
from PIL import Image
from werkzeug.http import parse_options_header

from devtools.made_index import Made, build_index, found
from search import Picture
from search.export import FORMATS
from tests.web.collection import BOAT, DUNES, ENTRIES, FIRST_ODD, ODD_NAMES, TIDE
from web.zipping import zipped


def picture(answer):
    assert answer.mimetype == "image/jpeg"
    return Image.open(io.BytesIO(answer.data))


def test_a_heic_is_shown_as_a_jpeg(client):
    assert picture(client.get(f"/pictures/{DUNES}/preview")).size == (480, 640)


def test_a_preview_is_as_large_as_asked_but_never_enlarged(client):
    assert 1024 <= picture(client.get(f"/pictures/{TIDE}/preview?size=medium")).width < 1800
    assert picture(client.get(f"/pictures/{TIDE}/preview?size=full")).width == 1800


def test_a_picture_has_a_thumbnail_before_the_scan_makes_one(client, index):
    index.picture(DUNES).thumbnail.unlink()
    assert picture(client.get(f"/pictures/{DUNES}/thumbnail")).size == (480, 640)


def test_an_offline_picture_has_its_thumbnail_and_nothing_else(client):
    assert picture(client.get(f"/pictures/{BOAT}/thumbnail")).width == 400
    for kind in ("preview", "original"):
        assert "out of reach" in client.get(f"/pictures/{BOAT}/{kind}").json["error"]


def test_findings_are_never_shown_on_another_picture_that_has_taken_the_files_name(client, folder, tmp_path):
    Image.new("RGB", (640, 480), "red").save(path := tmp_path / "IMG_0001.jpg")
    build_index(folder, [Made(path.name, findings=found(1))], root=tmp_path).close()
    preview = f"/pictures/{len(ENTRIES) + 1}/preview"
    assert picture(client.get(preview)).size == (640, 480)
    Image.new("RGB", (640, 480), "blue").save(path)
    assert "has changed" in client.get(preview).json["error"]


@pytest.mark.parametrize("unknown", [0, 999, 10**30, "tide.jpg"])
def test_files_are_served_by_a_known_id_only(client, unknown):
    assert client.get(f"/pictures/{unknown}/original").status_code == 404


@pytest.mark.parametrize(
    ("place", "saved_as"),
    [(0, "caf%E9.jpg"), (2, ODD_NAMES[2]), (3, ODD_NAMES[3].replace("\n", "%0A")), (4, "海.jpg")],
)
def test_an_original_downloads_whatever_its_name(client, photos, place, saved_as):
    with client.get(f"/pictures/{FIRST_ODD + place}/original") as answer:
        assert answer.data == (photos / "odd" / ODD_NAMES[place]).read_bytes()
    kind, options = parse_options_header(answer.headers["Content-Disposition"])
    assert (kind, options["filename"]) == ("attachment", saved_as)


def test_a_zip_holds_every_original_under_a_name_of_its_own(client, photos):
    archive = zipfile.ZipFile(io.BytesIO(client.get("/api/download?q=folder:odd").data))
    assert len(set(archive.namelist())) == len(ODD_NAMES)
    assert sorted(map(archive.read, archive.namelist())) == sorted(
        (photos / "odd" / name).read_bytes() for name in ODD_NAMES
    )


def test_a_zip_names_the_files_that_it_lacks(client):
    archive = zipfile.ZipFile(io.BytesIO(client.get("/api/download?q=people:any").data))
    assert sorted(archive.namelist()) == ["NOT INCLUDED.txt", "swim.jpg", "tide.jpg"]
    assert archive.read("NOT INCLUDED.txt") == b"boat.jpg: its file is out of reach\n"


def test_a_zip_streams_in_little_memory_even_from_before_1980(tmp_path):
    with (path := tmp_path / "large.tif").open("wb") as file:
        file.truncate(50_000_000)
    os.utime(path, (0, 0))
    tracemalloc.start()
    sent = sum(map(len, zipped([("large.tif", path, None)])))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sent > 50_000_000
    assert peak < 8_000_000


@pytest.mark.parametrize("name", FORMATS)
def test_every_export_arrives_and_leaves_nothing_behind(client, tmp_path, monkeypatch, name):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    query = {"q": "keyword:beach OR folder:odd", "format": name}
    with client.get("/api/export", query_string=query) as answer:
        assert answer.status_code == 200
        assert len(answer.data) > 500
    assert list(scratch.iterdir()) == []


def test_an_export_holds_the_selection(client):
    everything = client.get("/api/search?q=keyword:beach").json["snapshot"]
    chosen = client.post("/api/selections", json={"snapshot": everything, "except": [TIDE]}).json
    with client.get(f"/api/export?format=jsonl&snapshot={chosen['snapshot']}") as answer:
        assert sorted(json.loads(line)["id"] for line in answer.text.splitlines()) == [2, 3, 4]


def followed(client, address, until):
    for _ in range(600):
        if (state := client.get(address).json)["stage"] == until:
            return state
        time.sleep(0.05)
    pytest.fail(f"The export stays at {state}.")


def test_a_page_learns_what_its_download_lacks(client, stranger):
    begun = client.post(
        "/api/exports", json={"ids": [TIDE, BOAT], "format": "files", "strip_metadata": True}
    ).json
    followed(client, begun["address"], "ready")
    with stranger.application.test_client().get(begun["file"]) as answer:
        assert zipfile.ZipFile(io.BytesIO(answer.data)).namelist() == ["tide.jpg", "NOT INCLUDED.txt"]
    [lacking] = followed(client, begun["address"], "ended")["causes"]
    assert (os.path.basename(lacking["path"]), lacking["cause"]) == ("boat.jpg", "its file is out of reach")
    assert client.get(begun["file"]).status_code == 410


def test_a_cancelled_export_stops_and_leaves_nothing(client, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    cancelled, read = threading.Event(), Picture.read
    monkeypatch.setattr(Picture, "read", lambda picture: cancelled.wait(30) and read(picture))
    address = client.post("/api/exports", json={"ids": [1, 2, 3, 4], "format": "xmp"}).json["address"]
    client.delete(address)
    cancelled.set()
    assert followed(client, address, "ended")["done"] == 0
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    "wrong", ["format=gif", "format=yolo&split=2", "format=yolo&split=x", "format=csv&cover=heads"]
)
def test_a_wrong_option_is_refused(client, wrong):
    assert client.get(f"/api/export?{wrong}").status_code == 400
