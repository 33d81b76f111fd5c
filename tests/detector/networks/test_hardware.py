"""The path that a GPU takes, float16 and batched, run on the CPU."""

import math
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from detector import Detector, DeviceUnavailable
from detector.boxes import overlaps
from detector.decoding import decode
from detector.networks.convert.graph import Graph
from detector.networks.hardware import CPU, CUDA
from detector.networks.session import Session, run_batched

without_cuda = pytest.mark.skipif(
    CUDA.provider in onnxruntime.get_available_providers(), reason="onnxruntime-gpu is installed"
)


def test_a_float16_batch_gives_the_findings_that_int8_gives_one_by_one():
    pictures = [decode(data.chelsea()[:, 75:375]), decode(data.astronaut())]  # Both are square.
    batched, single = Detector(threads=1), Detector(device="cpu", threads=1)
    if batched.hardware == CPU:
        batched.hardware = CUDA._replace(provider=CPU.provider)
    for wide, narrow in zip(batched.analyse_many(pictures), map(single.analyse, pictures), strict=True):
        assert (wide.presence, wide.count, wide.versions) == (narrow.presence, narrow.count, narrow.versions)
        assert wide.embedding @ narrow.embedding > 0.98
        assert wide.embedding.dtype == np.float32
        if not narrow.people:
            assert wide.objects[0].name == narrow.objects[0].name == "cat"
        for a, b in zip(wide.people, narrow.people, strict=True):
            assert overlaps(np.array([a.box]), np.array([b.box]))[0, 0] > 0.95
            shared = a.joints.keys() & b.joints.keys()
            assert np.median([math.dist(a.joints[name][:2], b.joints[name][:2]) for name in shared]) < 15


@pytest.fixture(scope="module")
def doubler(tmp_path_factory):
    g = Graph()
    g.batch = "batch"
    model = tmp_path_factory.mktemp("graph") / "doubler.onnx"
    model.write_bytes(g.finish({"y": g.op("Mul", g.input("x", np.float32, ["length"]), 2.0)}))
    return Session(model, threads=1)


@given(lengths=st.lists(st.integers(1, 3), max_size=12), batch=st.integers(1, 5))
def test_inputs_of_mixed_shapes_each_get_their_own_result(doubler, lengths, batch):
    inputs = [{"x": np.full(length, number, np.float32)} for number, length in enumerate(lengths)]
    results = run_batched(doubler, inputs, batch, lambda y: y.tolist())
    assert results == [[2 * number] * length for number, length in enumerate(lengths)]


@without_cuda
def test_cuda_without_its_runtime_is_refused_with_the_remedy_before_any_download(tmp_path):
    with pytest.raises(DeviceUnavailable, match="make gpu"):
        Detector(device="cuda", models=tmp_path / "models").prepare()
    assert not (tmp_path / "models").exists()


@without_cuda
def test_auto_takes_the_cpu_without_loading_the_runtime():
    code = "import sys, detector; print(detector.Detector().hardware.provider, 'onnxruntime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [CPU.provider, "False"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"device": "tpu"}, "'auto' or 'cpu' or 'cuda'"),
        ({"engine": "classic", "device": "cuda"}, "Only the neural engine"),
        ({"engine": "classic", "thorough": True}, "Only the neural engine"),
    ],
)
def test_options_that_cannot_work_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        Detector(**options)
