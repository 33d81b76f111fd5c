import csv
import io
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageCms
from skimage import data

from db.description import Description
from detector.faces import SURE, FaceFinder
from detector.findings import Box, Person
from devtools.made_index import Made, build_index, found
from devtools.made_pictures import card, exif, save, shows, swapped_profile
from indexer.cli import main
from indexer.metadata import describe
from search import Index
from search.export import ExportError, anonymised, export
from search.export.anonymised import GREY
from tests.search.export.conftest import DESCRIBED, listing

PORTRAIT = Image.fromarray(data.astronaut()).reduce(2)
FACE, HAIR, SUIT, FLAG = Box(90, 40, 44, 46), Box(98, 24, 30, 12), Box(50, 130, 80, 90), Box(200, 10, 50, 50)
ASTRONAUT = Person(Box(10, 8, 172, 248), 0.99)


@pytest.fixture
def indexed(tmp_path, photos):
    """Makes an index of one file. By default the scan has missed everyone in it."""

    def build(file=None, name="a.png", description=Description(), size=PORTRAIT.size, **findings):  # noqa: B008
        photos.mkdir()
        (photos / name).write_bytes(file or save(PORTRAIT, "PNG"))
        made = Made(name, description, found(width=size[0], height=size[1], **findings))
        build_index(tmp_path / "index", [made], root=photos).close()
        return stack.enter_context(Index(tmp_path / "index"))

    with ExitStack() as stack:
        yield build


@pytest.fixture
def copy(tmp_path):
    def exported(index, **options):
        export(index.search(), "anonymised", tmp_path / "out", overwrite=True, **options)
        return Image.open(io.BytesIO(next((tmp_path / "out").glob("a.*")).read_bytes()))

    return exported


def part(image, box):
    x, y, width, height = map(int, box)
    return np.asarray(image)[y : y + height, x : x + width].astype(int)


def is_covered(image, box):
    return np.abs(part(image, box) - GREY).max() <= 2


def is_untouched(image, box):
    return np.array_equal(part(image, box), part(PORTRAIT, box))


def report(folder):
    with (folder / "report.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_head_that_the_scan_missed_is_covered_and_nothing_else_changes(indexed, copy, tmp_path):
    image = copy(indexed())
    assert [is_covered(image, box) for box in (FACE, HAIR)] == [True, True]
    changed = (np.asarray(image) != np.asarray(PORTRAIT)).any(axis=2)
    assert changed.mean() < 0.15
    assert (np.asarray(image)[changed] == GREY).all()
    assert listing(tmp_path / "out") == ["a.png", "contact-sheet.pdf", "report.csv"]
    assert [(row["copy"], row["held_back"]) for row in report(tmp_path / "out")] == [("a.png", "")]


@pytest.mark.parametrize("people", [[], [ASTRONAUT]])
def test_whole_people_are_covered_on_request(indexed, copy, people):
    image = copy(indexed(people=people), cover="bodies")
    assert [is_covered(image, box) for box in (FACE, HAIR, SUIT)] == [True] * 3


def test_small_faces_in_a_large_picture_are_covered(indexed, copy):
    large, corners = Image.new("RGB", (2200, 400), "teal"), [(40, 200), (968, 20), (2000, 260)]
    for corner in corners:  # The second face lies where two tiles of the search meet.
        large.paste(PORTRAIT.reduce(2), corner)
    image = copy(indexed(save(large, quality=95), "a.jpg", size=large.size))
    assert [is_covered(image, (x + 49, y + 24, 14, 15)) for x, y in corners] == [True] * 3


def test_a_copy_has_one_upright_frame_and_only_rights_and_colour(indexed, copy, tmp_path):
    tags = exif({274: 6, 315: "Ann Secret"}, {42033: "SERIAL-77"}, {1: "N", 2: (48.0, 23.0, 24.0)})
    file = save(PORTRAIT.rotate(90), "MPO", exif=tags, save_all=True, append_images=[PORTRAIT], comment="Ann")
    image = copy(indexed(file, "a.jpg", DESCRIBED))
    written = (tmp_path / "out/a.jpg").read_bytes()
    assert is_covered(image, FACE)
    assert [name for name, _ in image.applist] == ["APP0", "APP1", "APP2"]
    assert (written.count(b"\xff\xd8\xff"), dict(image.getexif())) == (1, {})
    assert describe(written, []) == Description(copyright="© Archive", credit="+credit", usage_terms="-none")
    assert "sRGB" in ImageCms.getProfileName(io.BytesIO(image.info["icc_profile"]))
    everything = b"".join(path.read_bytes() for path in (tmp_path / "out").iterdir())
    assert not any(each in everything for each in (b"Secret", b"SERIAL", b"Brest", bytes(tmp_path)))


def test_a_copy_looks_as_its_original_does(indexed, copy):
    stored = card(colours=[(40, 200, 40)] * 4)
    index = indexed(save(stored, "PNG", icc_profile=swapped_profile()), size=stored.size)
    assert shows(copy(index), [(200, 40, 40)] * 4)


def test_no_face_is_kept_under_transparency(indexed, copy):
    hidden = PORTRAIT.copy()
    hidden.putalpha(0)
    assert np.ptp(copy(indexed(save(hidden, "PNG")))) == 0


def test_the_users_marks_add_and_lift_covers(indexed, copy, tmp_path):
    (index := indexed()).mark_covers(1, added=[FLAG], lifted=[FACE])
    image = copy(index)
    assert (is_covered(image, FLAG), is_untouched(image, FACE)) == (True, True)
    assert [(row["added"], row["lifted"]) for row in report(tmp_path / "out")] == [("1", "1")]
    index.undo()
    assert is_covered(copy(index), FACE)


def test_lifting_a_cover_bares_no_other_head_that_lies_in_it(indexed, copy):
    (index := indexed()).mark_covers(1, lifted=[(0, 0, 256, 256)])
    assert is_covered(copy(index), FACE)


def test_the_head_of_someone_whom_the_user_drew_is_covered(indexed, copy):
    index = indexed(people=[replace(ASTRONAUT, box=Box(200, 10, 50, 200), edited=True)])
    assert is_covered(copy(index), FLAG)


def test_a_face_that_only_the_search_of_the_copy_finds_is_covered(indexed, copy, tmp_path, monkeypatch):
    search, calls = FaceFinder.search, []

    def blind_at_first(finder, rgb):
        calls.append(rgb)
        return search(finder, rgb).take(slice(None if calls[1:] else 0))

    monkeypatch.setattr(FaceFinder, "search", blind_at_first)
    assert is_covered(image := copy(indexed()), FACE)
    assert report(tmp_path / "out")[0]["found_in_copy"] == "1"
    assert np.array_equal(calls[-1], image), "the file that is delivered has been searched"


def test_a_copy_that_still_shows_a_face_is_held_back(indexed, tmp_path, monkeypatch):
    monkeypatch.setattr(anonymised, "over_heads", lambda *_: np.zeros((0, 4)))
    with pytest.raises(ExportError, match="still showed a face"):
        export(indexed().search(), "anonymised", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_picture_is_held_back_until_all_whom_the_user_counted_are_covered(index, tmp_path):
    index.correct({2: 2})
    outcome = export(index.pictures([2, 3, 4]), "anonymised", tmp_path / "out")
    causes = ["you counted 2 in it, and it has boxes or your covers for 1", "it is not yet analysed"]
    assert [cause for _, cause in outcome.left_out] == causes
    assert [row["held_back"] for row in report(tmp_path / "out")] == ["", *causes]
    index.mark_covers(2, added=[(60, 40, 20, 20)])
    assert export(index.pictures([2, 3]), "anonymised", tmp_path / "again").exported == 2
    index.undo()
    with pytest.raises(ExportError, match=r"A\.jpg is now held back"):
        export(index.pictures([2, 3]), "anonymised", tmp_path / "again", overwrite=True)


def test_the_command_takes_the_american_spelling(indexed, tmp_path):
    call = ["export", "--index", indexed().store.folder, "--format", "anonymized", "--cover", "bodies"]
    done = CliRunner().invoke(main, [*map(str, call), "--to", str(tmp_path / "out")])
    assert "can still identify someone" in done.stderr
    assert not (FaceFinder().search(np.asarray(Image.open(tmp_path / "out/a.png"))).scores >= SURE).any()
