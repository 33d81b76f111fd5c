"""Nothing but the download leaves the machine, and a failure of the device is not blamed on a picture."""

import errno
import os
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

import huggingface_hub.constants
import numpy as np
import onnxruntime
import pytest
from filelock import FileLock
from PIL import Image

from detector import Detector, DeviceUnavailable, ModelsUnavailable
from detector.networks import DATA, hub
from detector.networks.session import damaged

GREY = np.full((8, 8), 128, np.uint8)

ANALYSES = """
import contextlib, pathlib, sys
from devtools.loopback import Loopback
pictures = pathlib.Path(sys.argv[1])
with contextlib.closing(Loopback(pictures.parent)) as cluster:
    cluster.add_workers(1)  # Before the package is imported, so that they inherit nothing from it.
    import detector, indexer
    indexer.scan(pictures, index=pictures.parent / "spread", quick=True, cluster=cluster.address)
indexer.scan(pictures, quick=True)
detector.Detector().embed(pictures / "a.png")
"""


@pytest.fixture
def proxy():
    """A proxy that forwards nothing, and the environment of a user who has set nothing else."""
    requests = []

    class Refusing(socketserver.StreamRequestHandler):
        def handle(self):
            requests.append(b"".join(iter(lambda: self.rfile.readline().strip(), b"")).decode())
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_address[1]}"
        own = ("telemetry", "proxy")
        plain = {name: value for name, value in os.environ.items() if not name.lower().endswith(own)}
        yield plain | dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), address), requests
        server.shutdown()


def test_workers_a_cluster_and_the_python_interface_connect_to_nothing_and_leave_no_device_id(
    proxy, tmp_path
):
    from detector.networks.models import prepare

    environment, requests = proxy
    home, pictures = tmp_path / "home", tmp_path / "pictures"
    home.mkdir()
    pictures.mkdir()
    Image.fromarray(GREY).save(pictures / "a.png")
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home), "INDEXER_MODELS": str(prepare().parent)}
    subprocess.run([sys.executable, "-c", ANALYSES, pictures], env=environment, check=True)
    assert requests == []
    assert [path for path in home.rglob("*") if path.is_file()] == []


def test_the_download_says_nothing_of_the_machine_even_if_the_client_was_loaded_first(proxy, tmp_path):
    environment, requests = proxy
    environment |= {"HF_ENDPOINT": environment["http_proxy"], "HF_HOME": str(tmp_path), "AI_AGENT": "some"}
    code = "import huggingface_hub.constants; from detector.networks import hub; hub.TOKENISER.fetch()"
    subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert requests
    assert all(hub.TOKENISER.name in each and "agent/" not in each for each in requests)


def refuse(*arguments, **options):
    raise RuntimeError("CUDA failure 2: out of memory")


@pytest.mark.parametrize(("method", "wording"), [("__init__", "Could not start"), ("run", "Running")])
def test_a_failing_device_is_named_with_its_cause(monkeypatch, method, wording):
    monkeypatch.setattr(onnxruntime.InferenceSession, method, refuse)
    with pytest.raises(DeviceUnavailable, match=f"{wording} .*out of memory$"):
        Detector().detect(GREY)


def test_nobody_is_told_to_delete_the_package_s_own_data():
    assert "Delete" not in str(damaged(DATA, OSError()))


def test_a_cut_off_download_leaves_no_orphan_and_a_full_disk_is_named(monkeypatch, tmp_path):
    def fill_the_disk(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fill_the_disk)
    folder = Path("models--google--siglip2-base-patch16-224")
    blobs = tmp_path / folder / "blobs"
    blobs.mkdir(parents=True)
    for name in ("dead.1234.incomplete", "live.5678.incomplete"):
        (blobs / name).touch()
    with (
        FileLock(tmp_path / ".locks" / folder / "live.lock"),
        pytest.raises(ModelsUnavailable, match="too full"),
    ):
        hub.TOKENISER.fetch()
    assert os.listdir(blobs) == ["live.5678.incomplete"]
