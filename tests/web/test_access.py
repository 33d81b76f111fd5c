import re
import stat

import pytest

from web.access import read_token, ticket
from web.app import create_app


@pytest.fixture
def visitor(stranger):
    """A browser that has opened the printed link."""
    stranger.get("/?token=secret")
    return stranger


def calls(client, but=()):
    rules = [rule for rule in client.application.url_map.iter_rules() if not rule.endpoint.startswith(but)]
    found = [(method, re.sub("<.*?>", "1", rule.rule)) for rule in rules for method in rule.methods]
    assert len(found) > 50
    return found


def test_every_route_needs_the_token(stranger):
    assert {stranger.open(path, method=m).status_code for m, path in calls(stranger, but="shared.")} == {401}


def test_the_cookie_that_other_ports_receive_opens_nothing_of_the_users(visitor, index, photos):
    cookie = visitor.get_cookie("indexer-localhost").value
    for headers in ({"Origin": "http://localhost"}, {"Authorization": f"Bearer {cookie}"}):
        for method, path in calls(visitor, but=("pages.", "static", "shared.")):
            answer = visitor.open(
                path, method=method, headers=headers, query_string={"token": cookie, "key": cookie}
            )
            assert answer.status_code == 401, path
    assert visitor.get(f"/?token={cookie}").status_code == 401
    for rule in visitor.application.url_map.iter_rules():
        if rule.endpoint.startswith("pages."):
            page = visitor.get(rule.rule).text
            assert not any(
                each in page for each in ("secret", str(photos), str(index.store.folder), "tide.jpg")
            )


def test_a_pictures_key_opens_that_picture_alone(client, stranger):
    key = client.get("/api/pictures/1").json["key"]
    assert stranger.get(f"/pictures/1/thumbnail?key={key}").status_code == 200
    for path in ("/pictures/2/thumbnail", "/pictures/11/thumbnail", "/api/pictures/1", "/api/search", "/"):
        assert stranger.get(f"{path}?key={key}").status_code == 401


def test_a_new_token_ends_all_that_the_old_one_gave(client, stranger, index):
    key = client.get("/api/pictures/1").json["key"]
    bearer = stranger.get("/?token=secret").location.partition("#bearer=")[2]
    later = create_app(index, token="another", host="127.0.0.1").test_client()
    assert later.get(f"/pictures/1/thumbnail?key={key}").status_code == 401
    assert later.get("/api/search", headers={"Authorization": f"Bearer {bearer}"}).status_code == 401


def test_a_ticket_signs_in_once_and_opens_nothing_else(stranger):
    once = ticket(stranger.application)
    assert stranger.get(f"/api/search?token={once}").status_code == 401
    assert [stranger.get(f"/?token={once}").status_code for _ in range(2)] == [303, 401]


@pytest.mark.parametrize("wrong", ["", "secre", "secrets", "sécret"])
def test_a_wrong_token_opens_nothing(stranger, wrong):
    stranger.set_cookie("indexer-localhost", wrong)
    answer = stranger.get(
        "/api/search", query_string={"token": wrong}, headers={"Authorization": f"Bearer {wrong}"}
    )
    assert answer.status_code == 401
    assert "indexer serve" in answer.json["error"]


@pytest.mark.parametrize(
    "pasted",
    ["secret", " secret\n", "http://127.0.0.1:8765/?token=secret", "Open <http://a/?q=b&token=secret> now"],
)
def test_the_token_or_its_whole_link_signs_in_at_the_page_that_was_asked_for(stranger, pasted):
    form = stranger.get("/review?q=people:2&sort=newest").text
    asked = dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form))
    answer = stranger.get(re.search(r'action="(.*?)"', form)[1], query_string=asked | {"token": pasted})
    address, _, bearer = answer.location.partition("#bearer=")
    assert address == "/review?q=people%3A2&sort=newest"
    assert "secret" not in str(answer.headers)
    assert stranger.get(address).status_code == 200
    assert stranger.get("/api/search", headers={"Authorization": f"Bearer {bearer}"}).status_code == 200


def test_a_script_may_read_with_the_token_in_the_address(stranger):
    assert stranger.get("/api/search?token=secret").status_code == 200


def test_two_sites_on_one_machine_keep_their_own_cookies(stranger):
    cookies = {
        stranger.get(f"http://localhost:{port}/?token=secret").headers["Set-Cookie"][:12]
        for port in (8001, 8002)
    }
    assert len(cookies) == 2


@pytest.mark.parametrize(
    ("bound", "asked", "status"),
    [
        ("127.0.0.1", "localhost:8765", 200),
        ("127.0.0.1", "127.0.0.1:9000", 200),
        ("127.0.0.1", "[::1]:8765", 200),
        ("127.0.0.1", "pictures.example", 400),
        ("127.0.0.1", "localhost.example", 400),
        ("127.0.0.1", "192.0.2.7", 400),
        ("0.0.0.0", "192.0.2.7:8765", 200),
        ("0.0.0.0", "pictures.example", 400),
        ("Pictures.example", "pictures.example:8765", 200),
    ],
)
def test_the_site_answers_only_to_its_own_names(index, bound, asked, status):
    client = create_app(index, token="secret", host=bound).test_client()
    answer = client.get("/api/progress", headers={"Host": asked, "Authorization": "Bearer secret"})
    assert answer.status_code == status


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_another_site_may_link_to_a_page_and_no_more(visitor, site):
    def status(path, mode):
        return visitor.get(path, headers={"Sec-Fetch-Site": site, "Sec-Fetch-Mode": mode}).status_code

    assert status("/?q=people:2", "navigate") == 200
    assert status("/pictures/1/thumbnail", "no-cors") == 403
    assert status("/api/download", "navigate") == 403


def test_every_answer_has_a_strict_policy(client, stranger):
    for answer in (client.get("/"), client.get("/api/search"), client.get("/nowhere"), stranger.get("/")):
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_the_token_lasts_and_is_the_owners_alone(folder):
    token = read_token(folder)
    assert len(token) == 48
    assert read_token(folder) == token
    assert stat.S_IMODE((folder / "token").stat().st_mode) == 0o600


def test_an_emptied_token_file_gets_a_new_token(folder):
    old = read_token(folder)
    (folder / "token").write_text("\n")
    assert read_token(folder) not in ("", old)


def test_no_answer_may_be_kept_by_a_shared_cache(client):
    script = re.search(r'src="(/static/.*?)"', client.get("/").text)[1]
    for path in ("/api/search", script, "/pictures/1/thumbnail?key=a", "/pictures/1/original"):
        with client.get(path) as answer:
            assert answer.cache_control.private, path
            assert not answer.cache_control.public, path
