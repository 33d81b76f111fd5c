"""Scans on a real `dask scheduler` and `dask worker` processes."""

import socket
import sys
from contextlib import closing
from importlib import import_module
from itertools import count

import pytest

from detector.steps import Plan
from devtools.loopback import Loopback
from devtools.made_files import Collection, jpeg
from indexer import ScanError
from indexer.scanning.cluster import Cluster
from indexer.scanning.executor import Lost
from indexer.scanning.tasks import Method
from search import Index
from tests.stunts import Stunt


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """With one worker."""
    with closing(Loopback(tmp_path_factory.mktemp("dask"))) as loopback:
        [loopback.worker] = loopback.add_workers(1)
        yield loopback


@pytest.fixture
def cluster(dask):
    with closing(Cluster(dask.address, 120, print)) as connected:
        yield connected


def outcomes(cluster, tasks):
    return [outcome for _, outcome in cluster.map(tasks, ahead=3, ordered=True)]


def records(collection):
    return [picture.record() for picture in Index(collection.index).search(sort="path")]


def test_a_scan_that_loses_a_worker_gives_the_records_of_a_local_one(dask, photos):
    for number in range(30):
        photos.put(f"{number % 3}/{number}.jpg", jpeg(number, f"word{number}"))
    photos.put("empty.jpg", b"")
    local = photos.scan(), records(photos)
    [doomed] = dask.add_workers(1)

    def kill_one(progress):
        if progress.phase == "analysing" and progress.done and doomed.poll() is None:
            assert progress.done < 20
            assert doomed.children()
            doomed.kill()
            doomed.wait()

    photos.index = photos.index.with_name("second")
    summary = photos.scan(executor=None, cluster=dask.address, progress=kill_one)
    assert doomed.poll() is not None
    assert (summary.analysed, summary.unreadable, records(photos)) == (30, local[0].unreadable, local[1])


def test_a_worker_keeps_one_process_and_so_loads_its_networks_once(cluster):
    assert len(set(outcomes(cluster, [Stunt("tell process")] * 20))) == 1


def test_outcomes_keep_their_order_and_work_in_flight_is_bounded(cluster):
    taken = count()
    results = cluster.map((Stunt(value=n) for n in taken), ahead=3, ordered=True)
    assert [next(results)[1] for _ in range(30)] == list(range(30))
    assert next(taken) <= 30 + 4 * 3


def test_a_crash_costs_its_task_and_no_dask_worker(dask, cluster):
    crashed = Lost("a worker crashed on it (killed)")
    assert outcomes(cluster, [Stunt(value=1), Stunt("crash"), Stunt(value=2)]) == [1, crashed, 2]
    assert dask.worker.poll() is None


@pytest.mark.skipif(sys.platform != "linux", reason="It needs a path that differs from process to process.")
def test_a_file_that_only_the_workers_cannot_see_stops_the_scan_and_hides_nothing(
    dask, photos, tmp_path, monkeypatch
):
    photos.put("../mounted here.jpg")
    (photos.root / "a.jpg").symlink_to("/proc/self/cwd/mounted here.jpg")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ScanError, match=r"The worker tcp://\S+ cannot read \S+/a.jpg"):
        photos.scan(executor=None, cluster=dask.address)
    assert photos.status().unreadable == []


def test_a_worker_that_lacks_the_code_is_told_what_to_install(cluster, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("class Task: pass")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ScanError, match=r"lacks the module only_here. Install this release"):
        outcomes(cluster, [import_module("only_here").Task()])


def test_a_worker_of_another_release_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("indexer.scanning.cluster.release", lambda: "0.0.1")
    with pytest.raises(ScanError, match=r"and this scan 0\.0\.1\. Install the same release"):
        outcomes(cluster, [Stunt()])


def test_a_worker_that_cannot_get_its_networks_is_named(cluster, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ScanError, match=r"On the worker tcp://\S+ Could not write"):
        cluster.prepare(Method(Plan(), "cpu", tmp_path / "file"), print)


def test_a_scan_waits_a_while_for_workers_and_ends_when_the_scheduler_does(tmp_path):
    with closing(Loopback(tmp_path)) as empty:
        news = []
        with closing(Cluster(empty.address, 2, news.append)) as cluster:
            with pytest.raises(ScanError, match="has had no worker for 2 s"):
                outcomes(cluster, [Stunt()])
            assert news == [f"Waiting for a worker to join the scheduler at {empty.address}."]
        cluster = Cluster(empty.address, 2, lambda _: empty.close())
        with closing(cluster), pytest.raises(ScanError, match="Lost the scheduler"):
            outcomes(cluster, [Stunt()])


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("tcp://127.0.0.1:{}", "No Dask scheduler answers"),
        ("http://127.0.0.1:{}", "not a scheduler's address"),
    ],
)
def test_without_a_scheduler_no_index_is_made(tmp_path, address, words):
    photos = Collection(tmp_path, None)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ScanError, match=words):
            photos.scan(cluster=address.format(silent.getsockname()[1]), timeout=0.2)
    assert not photos.index.exists()


def test_without_the_extra_the_scan_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ScanError, match="pip install distributed"):
        Collection(tmp_path, None).scan(cluster="tcp://127.0.0.1:8786")
