"""Which pictures are analysed when, and what ends a scan."""

from contextlib import closing
from dataclasses import dataclass, field

import pytest
from click.testing import CliRunner

from db import progress
from db.store import Store
from detector import Detector
from devtools.made_files import jpeg
from indexer import Scanner
from indexer.cli import main
from indexer.scanning.pool import LocalPool
from indexer.scanning.tasks import AnalyseFiles


@dataclass
class InProcess:
    """Runs each task here and at once, and notes the order."""

    before: object = None
    order: list = field(default_factory=list)

    def prepare(self, preparation, tell):
        return 1

    def map(self, tasks, **settings):
        for task in tasks:
            if isinstance(task, AnalyseFiles):
                self.order += [each.path for each in task.pictures]
                if self.before:
                    self.before()
            yield task, task.run()


def test_the_newest_come_first_and_those_on_screen_jump_the_queue(photos, tmp_path):
    for year in (2001, 2003, 2005):
        photos.put(f"{year}.jpg", jpeg(year, taken=f"{year}:01:01 00:00:00"))
        photos.put(f"../other/{year + 1}.jpg", jpeg(year + 1, taken=f"{year + 1}:01:01 00:00:00"))
    photos.add("undated.jpg")

    def look_at_two():
        ids = {path[-8:-4]: each.id for path, each in photos.shown().items()}
        with Store(photos.index) as store:
            progress.hurry(store, [ids["2006"], ids["2001"], ids["2002"]])

    executor = InProcess(look_at_two)
    photos.scan(photos.root, tmp_path / "other", executor=executor)
    assert [path[:4] for path in executor.order] == ["2006", "2001", "2002", "2005", "2004", "2003", "unda"]


def test_a_scan_that_is_asked_to_stop_keeps_its_work(photos):
    def stop():
        with Store(photos.index) as store:
            progress.stop(store)

    photos.add("a.jpg", "b.jpg", "c.jpg")
    with pytest.raises(KeyboardInterrupt):
        photos.scan(executor=InProcess(stop))
    assert (photos.status().analysed, photos.scan().analysed) == (1, 2)


def test_a_watch_can_be_stopped_while_nothing_changes(photos):
    with Scanner(photos.root, photos.index, engine="classic") as scanner, closing(scanner.watch()) as rounds:
        next(rounds)
        progress.stop(scanner.store)
        with pytest.raises(progress.Stopped):
            next(rounds)


def test_a_picture_for_which_memory_was_short_is_tried_again(photos, monkeypatch):
    def refuse(*arguments):
        raise MemoryError

    photos.add("a.jpg")
    with monkeypatch.context() as patch:
        patch.setattr("detector.decoding.decode", refuse)
        [problem] = photos.scan(executor=InProcess()).unreadable
    assert "not enough memory" in problem.cause
    assert (photos.scan().analysed, photos.status().unreadable) == (1, [])


@pytest.mark.parametrize(
    ("failing", "status", "unreadable"), [("every picture", 1, 0), ("one picture", 0, 1)]
)
def test_a_broken_device_ends_the_scan_and_blames_no_picture(
    photos, monkeypatch, failing, status, unreadable
):
    analyse, calls = Detector.analyse_many, []

    def fail_midway(*arguments):
        calls.append(1)
        if len(calls) == 2 or (len(calls) > 2 and failing == "every picture"):
            raise RuntimeError("CUDA error: an illegal memory access")
        return analyse(*arguments)

    monkeypatch.setattr(Detector, "analyse_many", fail_midway)
    monkeypatch.setattr(LocalPool, "map", InProcess().map)
    photos.add("a.jpg", "b.jpg", "c.jpg")
    result = CliRunner().invoke(
        main, ["scan", str(photos.root), "--engine=classic", f"--index={photos.index}"]
    )
    assert (result.exit_code, photos.status().unreadable_count) == (status, unreadable)
    assert "illegal memory access" in result.stderr
    assert photos.status().analysed == 2 - status
