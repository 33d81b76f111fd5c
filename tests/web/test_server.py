import json
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit

from click.testing import CliRunner

from indexer.cli import main
from tests.building import Made, build_index
from web.server import Site


def test_serve_prints_a_link_that_works_and_ends_on_ctrl_c(tmp_path):
    build_index(tmp_path / "index", [Made("a.jpg")]).close()
    command = [sys.executable, "-m", "indexer", "serve", "--index", tmp_path / "index", "--port", "0"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **streams) as server:
        try:
            link = urlsplit(server.stdout.readline().strip())
            connection = HTTPConnection(link.netloc)
            bearer = {"Authorization": f"Bearer {parse_qs(link.query)['token'][0]}"}
            connection.request("GET", "/api/search", headers=bearer)
            assert json.load(connection.getresponse())["total"] == 1
            connection.close()
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]
    assert (link.hostname, server.returncode) == ("127.0.0.1", 0)


def test_a_bookmark_survives_a_restart(folder):
    with Site(folder, port=0) as first:
        pass
    with Site(folder, port=urlsplit(first.url).port) as second:
        assert second.url == first.url


def test_a_port_in_use_gets_a_clear_message(folder):
    with Site(folder, port=0) as site:
        port = str(urlsplit(site.url).port)
        result = CliRunner().invoke(main, ["serve", "--index", str(folder), "--port", port])
    assert result.exit_code == 1
    assert f"Port {port} is in use" in result.stderr
    assert "--port" in result.stderr


def test_serving_no_index_says_how_to_make_one():
    result = CliRunner().invoke(main, ["serve", "--port", "0"])
    assert result.exit_code == 1
    assert "indexer scan" in result.stderr
