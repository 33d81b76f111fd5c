"""Quick and thorough scans, optional steps, turns, batches, devices, and a slow disk."""

import io
from dataclasses import dataclass

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from skimage import data
from sqlalchemy import select

from db import schema
from db.analyses import set_versions
from db.store import Store
from detector import Detector
from detector.errors import DeviceUnavailable
from detector.findings import Findings
from detector.thumbnail import THUMBNAIL_VERSION, thumbnail
from devtools.made_files import jpeg, xmp
from devtools.slow_disk import slow_down
from indexer.cli import main
from indexer.scanning.tasks import Analysed, AnalyseFiles
from search import Index
from search.storing import as_analysis


@dataclass
class Blind:
    """An executor that reads files for real, and sees nobody in any picture at no cost."""

    pool: object

    def prepare(self, preparation, tell):
        return 1

    def map(self, tasks, **settings):
        for task in tasks:
            if isinstance(task, AnalyseFiles):
                versions = task.method.plan.versions
                found = Findings(
                    8, 6, embedding=np.ones(768), versions=versions | {"thumbnail": THUMBNAIL_VERSION}
                )
                yield task, [Analysed(as_analysis(each.picture_id, found), b"x") for each in task.pictures]
            else:
                yield from self.pool.map([task], **settings)


def methods(photos):
    return {path: each.steps["people"].partition("/")[0] for path, each in photos.shown().items()}


def records(photos):
    return [picture.record() for picture in Index(photos.index).search(sort="path")]


def test_thorough_is_remembered_and_never_replaced_by_a_weaker_analysis(photos):
    photos.executor = Blind(photos.executor)
    photos.add("first.jpg")
    photos.scan()
    assert photos.scan(engine=None, thorough=True).analysed == 1
    photos.add("remembered.jpg")
    photos.scan(engine=None)
    photos.add("ordinary.jpg")
    photos.scan(engine=None, thorough=False)
    photos.add("classic.jpg")
    photos.scan(engine="classic")
    assert methods(photos) == {
        "first.jpg": "thorough",
        "remembered.jpg": "thorough",
        "ordinary.jpg": "neural",
        "classic.jpg": "classic",
    }
    assert photos.status().stale == 0


def test_an_ordinary_scan_redoes_a_stale_thorough_analysis_thoroughly(photos):
    photos.executor = Blind(photos.executor)
    photos.add("a.jpg")
    photos.scan(engine="neural")
    with Store(photos.index) as store, store.write() as connection:
        ids = connection.scalars(select(schema.pictures.c.id))
        set_versions(connection, {each: {"people": "thorough/0"} for each in ids})
    assert (photos.status().stale, photos.scan(engine="neural").analysed, photos.status().stale) == (1, 1, 0)
    assert methods(photos) == {"a.jpg": "thorough"}


def test_a_thorough_folder_stays_so_when_the_folder_around_it_is_scanned(photos):
    photos.executor = Blind(photos.executor)
    photos.add("x/a.jpg")
    photos.scan(photos.root / "x", engine=None, thorough=True)
    photos.add("x/b.jpg", "c.jpg")
    assert photos.scan(engine=None).analysed == 2
    assert methods(photos) == {"x/a.jpg": "thorough", "x/b.jpg": "thorough", "c.jpg": "neural"}


def test_a_querys_results_alone_can_be_analysed_thoroughly_and_that_is_not_remembered(photos):
    photos.put("a.jpg", jpeg(1, "far"))
    photos.add("b.jpg")
    photos.scan()
    assert photos.scan(engine=None, thorough=True, only="keyword:far", device="cpu").analysed == 1
    photos.add("c.jpg")
    assert photos.scan(engine=None, thorough=True, only="keyword:none").analysed == 0
    assert photos.scan(engine=None).analysed == 1
    assert methods(photos) == {"a.jpg": "thorough", "b.jpg": "classic", "c.jpg": "classic"}


def test_a_first_look_is_upgraded_by_the_next_scan_and_replaces_nothing(photos):
    photos.add("a.jpg")
    photos.scan(engine=None, quick=True)
    assert (photos.status().rough, photos.shown()["a.jpg"].thumbnail.exists()) == (1, True)
    assert (photos.scan(engine=None, quick=True).analysed, photos.scan(engine=None).analysed) == (0, 1)
    photos.add("b.jpg")
    assert photos.scan(engine=None, quick=True).analysed == 1
    assert (methods(photos), photos.status().stale) == ({"a.jpg": "neural", "b.jpg": "quick"}, 0)


@pytest.mark.parametrize(("long", "phases"), [(2, ["glancing", "analysing"]), (3, ["analysing"])])
def test_a_long_analysis_waits_for_a_first_look_at_every_picture(photos, monkeypatch, long, phases):
    monkeypatch.setattr("indexer.scanning.scanner.LONG_SCAN", long)
    photos.add("a.jpg", "b.jpg", "c.jpg")
    rough = {}

    def note(progress):
        if progress.total and progress.phase != "reading":
            rough.setdefault(progress.phase, photos.status().rough)

    summary = photos.scan(engine=None, first_look=True, executor=Blind(photos.executor), progress=note)
    assert (list(rough), rough["analysing"]) == (phases, 3 * ("glancing" in phases))
    assert (summary.analysed, set(methods(photos).values())) == (3, {"neural"})


def test_text_is_remembered_unless_it_was_for_a_querys_results(photos):
    def read():
        return sorted(path for path, each in photos.shown().items() if "text" in each.steps)

    photos.executor = Blind(photos.executor)
    photos.put("a.jpg", jpeg(1, "race"))
    photos.add("b.jpg")
    photos.scan(text=True, only="keyword:race")
    photos.scan()
    assert read() == ["a.jpg"]
    photos.scan(text=True)
    photos.add("c.jpg")
    photos.scan()
    photos.add("d.jpg")
    photos.scan(text=False)
    assert read() == ["a.jpg", "b.jpg", "c.jpg"]


@pytest.mark.parametrize("by", ["sidecar", "user"])
def test_a_turn_reaches_the_findings_and_the_thumbnail_and_outlives_a_new_analysis(photos, by):
    def sizes():
        [record] = records(photos)
        return (record["width"], record["height"]), Image.open(photos.shown()["a.jpg"].thumbnail).size

    photos.put("a.jpg", jpeg(1, size=(30, 20)))
    photos.scan()
    if by == "sidecar":
        tag = b'<rdf:Description xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"'
        photos.put("a.xmp", xmp().replace(b"<rdf:Description", tag))
    else:
        with Index(photos.index) as index:
            index.turn(1, 90)
    photos.scan()
    assert sizes() == ((20, 30), (20, 30))
    photos.shown()["a.jpg"].thumbnail.unlink()
    with Store(photos.index) as store, store.write() as connection:
        set_versions(connection, {1: {"people": "classic/0"}})
    assert (photos.scan().analysed, sizes()) == (1, ((20, 30), (20, 30)))


def test_a_query_that_cannot_be_read_is_a_wrong_call_and_scans_nothing(photos):
    photos.add("a.jpg")
    photos.scan()
    photos.add("b.jpg")
    result = CliRunner().invoke(main, ["scan", "--index", str(photos.index), "--only", "people:unsrue"])
    assert (result.exit_code, list(photos.shown())) == (2, ["a.jpg"])
    assert "people:unsure" in result.stderr


@dataclass
class InThrees:
    """An executor whose device wants batches, as a GPU does."""

    pool: object

    def prepare(self, preparation, tell):
        return 3

    def map(self, tasks, **settings):
        return self.pool.map(tasks, **settings)


def test_batches_give_the_records_of_single_pictures_whatever_befalls_one_of_them(photos):
    for number in range(7):
        photos.put(f"{number}.jpg", jpeg(number, size=(20 + number, 30)))
    photos.put("1.jpg", jpeg(1).replace(b"\xff\xc4\x00\x1f\x00", b"\xff\xc4\x00\x1f\x0f"))  # A bad table.
    singly = photos.scan(), records(photos)
    photos.index = photos.index.with_name("second")
    summary = photos.scan(executor=InThrees(photos.executor))
    assert (summary.analysed, summary.unreadable, records(photos)) == (6, singly[0].unreadable, singly[1])


@pytest.mark.parametrize(("room", "sizes"), [(10**6, [3, 1]), (100, [1, 1, 1, 1])])
def test_large_files_are_not_held_together(photos, monkeypatch, room, sizes):
    sent = []

    class Noting(Blind):
        prepare = InThrees.prepare

        def map(self, tasks, **settings):
            for task, outcome in super().map(tasks, **settings):
                sent.extend([len(outcome)] if isinstance(task, AnalyseFiles) else [])
                yield task, outcome

    monkeypatch.setattr("indexer.scanning.second_pass.BATCH_BYTES", room)
    photos.add("a.jpg", "b.jpg", "c.jpg", "d.jpg")
    photos.scan(engine="neural", executor=Noting(photos.executor))
    assert sent == sizes


def test_a_missing_gpu_is_reported_before_an_index_is_made(photos):
    if Detector().hardware.half:
        pytest.skip("This machine has a GPU.")
    with pytest.raises(DeviceUnavailable, match="--device cpu"):
        photos.scan(engine="neural", device="cuda")
    assert not photos.index.exists()


def test_on_a_slow_disk_analysis_begins_during_the_first_pass(photos, tmp_path, monkeypatch):
    photos.add(*(f"{number:02}.jpg" for number in range(30)))
    photos.put("10.jpg", b"")
    usual = photos.scan(), records(photos)
    photos.index = photos.index.with_name("second")
    monkeypatch.syspath_prepend(slow_down(photos.root, tmp_path / "hook", seek=0.08, rate=1e9))
    drawn = []

    def note(progress):
        if progress.phase == "reading":
            drawn.extend(photos.index.glob("thumbnails/*/*"))

    summary = photos.scan(executor=None, workers=1, progress=note)
    assert drawn
    assert (summary.analysed, summary.unreadable, records(photos)) == (29, usual[0].unreadable, usual[1])


@pytest.mark.parametrize("width", [300, 640, 799, 1000, 4000])
def test_a_thumbnail_looks_like_the_picture(width):
    image = Image.fromarray(data.coffee()).resize((width, width // 2))
    small = Image.open(io.BytesIO(thumbnail(image)))
    assert small.size == (min(width, 400), min(width, 400) // 2)
    ideal = image.resize(small.size, Image.Resampling.LANCZOS)
    assert np.abs(np.asarray(small, int) - np.asarray(ideal, int)).mean() < 5
