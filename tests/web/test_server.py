import json
import os
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner

from devtools.made_files import wait_until
from devtools.made_index import Made, build_index
from indexer.cli import main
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


_TELL_BLAS_THREADS = """
import os, sys
from indexer.cli import main

def tell(event, details):
    if event == "import" and details[0] == "numpy":
        print(os.environ.get("OPENBLAS_NUM_THREADS"), os.environ.get("OMP_WAIT_POLICY"), flush=True)
        os._exit(0)

sys.addaudithook(tell)
main()
"""


@pytest.mark.parametrize(
    ("command", "own", "expected"),
    [
        ("serve", {}, "1 PASSIVE"),
        ("serve", {"OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "ACTIVE"}, "None ACTIVE"),
        ("scan --serve", {"OPENBLAS_NUM_THREADS": "3"}, "3 PASSIVE"),
    ],
)
def test_idle_threads_do_not_spin_unless_the_user_has_set_them_up(folder, command, own, expected):
    others = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "OPENBLAS_"))}
    call = [sys.executable, "-c", _TELL_BLAS_THREADS, *command.split(), "--index", folder, "--port", "0"]
    assert subprocess.check_output(call, env=others | own, text=True, timeout=60).strip() == expected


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


def test_serve_opens_a_browser_on_a_new_index_and_keeps_the_token_off_its_command_line(tmp_path):
    note = tmp_path / "opened"
    browser = f"{sys.executable} -c \"import sys; open(sys.argv[1], 'w').write(sys.argv[2])\" {note} %s"
    command = [sys.executable, "-m", "indexer", "serve", "--index", tmp_path / "new", "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"BROWSER": browser}
    ) as server:
        try:
            link = urlsplit(server.stdout.readline().strip())
            wait_until(lambda: note.exists() and note.read_text())
        finally:
            server.send_signal(signal.SIGINT)
    opened = urlsplit(note.read_text())
    assert opened.netloc == link.netloc
    assert opened.query not in ("", link.query)
