"""Getting the networks: without a network, after an interruption, and from a damaged folder."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from detector import Detector, ModelsUnavailable
from detector.networks import hub
from detector.networks.models import prepare
from detector.networks.text import TextEncoder

GREY = np.full((8, 8), 128, np.uint8)


def inspect_offline(models, tmp_path):
    Image.fromarray(GREY).save(tmp_path / "a.png")
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    command = [sys.executable, "-m", "indexer", "inspect", tmp_path / "a.png", "--models", models]
    return subprocess.run(command, env=offline, capture_output=True, text=True)


def test_without_network_or_models_the_error_says_what_to_do(tmp_path):
    run = inspect_offline(tmp_path / "models", tmp_path)
    assert (run.returncode, run.stdout) == (1, "")
    assert "Downloading 1,672 MB" in run.stderr
    assert "--models DIR" in run.stderr
    assert "Traceback" not in run.stderr


def test_a_folder_of_converted_networks_needs_no_network(tmp_path):
    assert inspect_offline(prepare().parent, tmp_path).returncode == 0


def test_a_killed_conversion_is_done_again_in_full(tmp_path):
    for file in hub.FILES:
        file.fetch()
    code = "import sys, detector; detector.Detector(models=sys.argv[1]).prepare()"
    with subprocess.Popen([sys.executable, "-c", code, tmp_path]) as converting:
        while converting.poll() is None and not any(tmp_path.glob("*/*.onnx")):
            time.sleep(0.02)
        converting.kill()
    news = []
    folder = prepare(tmp_path, news.append)
    assert [message.split()[0] for message in news] == ["Converting"]
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == [folder]
    assert TextEncoder(tmp_path).encode(["dog"]) == pytest.approx(TextEncoder().encode(["dog"]), abs=0.01)


def test_damaged_networks_are_named_with_the_remedy(tmp_path):
    folder = tmp_path / prepare().name
    folder.mkdir()
    (folder / "picture.onnx").write_bytes(b"cut short")
    with pytest.raises(ModelsUnavailable, match="Delete that folder"):
        Detector(models=tmp_path).detect(GREY)
    with pytest.raises(ModelsUnavailable, match="Delete that folder"):
        TextEncoder(tmp_path).encode(["dog"])


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelsUnavailable, match="Could not write"):
        prepare(tmp_path / "file" / "models")
