"""Who may choose folders, and what the site's scans report."""

import pytest

from db import progress
from devtools.made_files import wait_until


@pytest.mark.parametrize(
    ("caller", "settings", "status"),
    [
        ("client", {}, 200),
        ("stranger", {}, 401),
        ("client", {"environ_overrides": {"REMOTE_ADDR": "192.0.2.1"}}, 403),
    ],
)
def test_only_the_owner_on_this_machine_browses_the_disk(request, index, tmp_path, caller, settings, status):
    client = request.getfixturevalue(caller)
    assert client.get("/api/folders", query_string={"path": tmp_path}, **settings).status_code == status
    with progress.hold(index.store, "reading"):
        answer = client.post("/api/scan", json={"folder": str(tmp_path)}, **settings)
    assert answer.status_code == (409 if status == 200 else status)


@pytest.mark.parametrize("typed", ["", "photos", "/no/such/folder", "/a\0b", "--reset"])
def test_what_is_no_folder_starts_no_scan(client, typed):
    assert client.post("/api/scan", json={"folder": typed}).status_code == 400


def test_a_scan_that_fails_says_why(client, folder):
    assert client.post("/api/scan", json={"folder": f' "{folder}" '}).status_code == 200
    wait_until(lambda: client.get("/api/progress").json["last"])
    last = client.get("/api/progress").json["last"]
    assert last["failed"]
    assert "cannot be both scanned and the index" in last["report"]
