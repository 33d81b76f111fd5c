import os
import subprocess
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

import psutil
import pytest

from devtools.made_files import wait_until
from indexer.scanning.capacity import default_workers
from indexer.scanning.executor import Lost
from indexer.scanning.pool import LocalPool
from tests.stunts import Stunt


def outcomes(tasks, *, size=1, timeout=60):
    with closing(LocalPool(size, timeout)) as pool:
        return [outcome for _, outcome in pool.map(tasks, ahead=4, ordered=True)]


def test_outcomes_keep_their_order_when_asked_to():
    assert outcomes([Stunt("dawdle", 0), *(Stunt(value=n) for n in range(1, 20))], size=2) == list(range(20))


def test_a_crash_costs_only_the_task_that_caused_it():
    crashed = Lost(f"a worker crashed on it ({'killed' if os.name == 'posix' else 'exit status 15'})")
    assert outcomes([Stunt(value=1), Stunt("crash"), Stunt(value=2)]) == [1, crashed, 2]


def test_a_worker_killed_from_outside_costs_nothing(tmp_path):
    assert outcomes([Stunt("crash once", tmp_path / "mark"), Stunt(value=2)]) == [tmp_path / "mark", 2]


def test_a_hung_worker_is_replaced_and_its_queue_is_done():
    hung, after = outcomes([Stunt("hang"), Stunt(value=2)], timeout=3)
    assert "hung" in hung.cause
    assert after == 2


def test_what_a_decoder_prints_goes_nowhere(capfd):
    assert outcomes([Stunt("chatter", 1)]) == [1]
    assert capfd.readouterr() == ("", "")


def test_an_error_reaches_the_caller_and_leaves_no_stray_answers():
    with closing(LocalPool(1, 60)) as pool:
        with pytest.raises(KeyError):
            list(pool.map([Stunt("raise", KeyError()), Stunt(value="stray")], ahead=2))
        assert [outcome for _, outcome in pool.map([Stunt(value=1)], ahead=2)] == [1]


def test_work_in_flight_is_bounded():
    taken = count()
    with closing(LocalPool(1, 60)) as pool:
        next(pool.map((Stunt(value=n) for n in taken), ahead=3))
    assert next(taken) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can end a worker that holds the GIL.")
def test_even_a_hung_worker_dies_with_a_killed_parent(tmp_path):
    note = tmp_path / "pid"
    script = (
        "import pathlib, sys; from indexer.scanning.pool import LocalPool; from tests.stunts import Stunt\n"
        "list(LocalPool(1, 60).map([Stunt('spin', pathlib.Path(sys.argv[1]))], ahead=1))"
    )
    with subprocess.Popen([sys.executable, "-c", script, note], cwd=Path(__file__).parents[3]) as parent:
        try:
            wait_until(lambda: note.exists() and note.read_text())
            worker = psutil.Process(int(note.read_text()))
        finally:
            parent.kill()

    def is_dead():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(is_dead)


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        ("0::/a/b", {"a/cpu.max": "100000 100000", "a/b/cpu.max": "max 100000"}),
        ("0::/", {"memory.max": str(2**30)}),
        (
            "1:cpu,cpuacct:/a",
            {"cpu,cpuacct/a/cpu.cfs_quota_us": "50", "cpu,cpuacct/a/cpu.cfs_period_us": "100"},
        ),
        ("0::/", {"memory.max": "max", "memory.high": str(2**30)}),
        ("0::/", {"memory.max": str(2**33), "memory.stat": f"anon {2**33 - 2**30}\nfile 5"}),
        ("4:memory:/outside", {"memory/memory.limit_in_bytes": str(2**29)}),
    ],
)
def test_workers_follow_a_containers_limits(tmp_path, membership, limits):
    if default_workers(tmp_path) == 1:
        pytest.skip("This machine has room for one worker anyway.")
    texts = {"proc/self/cgroup": membership} | {
        f"sys/fs/cgroup/{name}": text for name, text in limits.items()
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert default_workers(tmp_path) == 1


@pytest.mark.skipif(os.name != "posix", reason="The stand-in for nvidia-smi is a shell script.")
def test_workers_follow_the_free_memory_of_a_gpu_that_they_can_use(tmp_path, monkeypatch):
    if default_workers() == 1:
        pytest.skip("This machine has room for one worker anyway.")
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 3000")
    (tmp_path / "nvidia-smi").chmod(0o700)
    (tmp_path / "onnxruntime_gpu-1.dist-info").mkdir()
    (tmp_path / "onnxruntime_gpu-1.dist-info/METADATA").write_text("Name: onnxruntime-gpu\nVersion: 1")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    assert default_workers(gpu=True) == 1 < default_workers(gpu=False)
