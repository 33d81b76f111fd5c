import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageColor, ImageDraw
from skimage import data

from devtools.made_pictures import bag, xmp
from indexer import scan
from indexer.cli import main
from search import Index
from tests.detector.silhouette import figures


@pytest.fixture
def photo(tmp_path):
    path = tmp_path / "photos" / "eileen.png"
    path.parent.mkdir()
    Image.fromarray(data.astronaut()).save(path)
    return path


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)], catch_exceptions=False)


def test_inspect_prints_the_record_that_a_scan_would_store(photo, tmp_path):
    photo.with_suffix(".xmp").write_bytes(xmp(bag("dc:subject", "shuttle")))
    record = json.loads(inspect(photo, "--format", "jsonl").stdout)
    assert (record["presence"], record["keywords"]) == ("person", ["shuttle"])
    scan(photo.parent, index=tmp_path / "index")
    [picture] = Index(tmp_path / "index").search("pictures with people")
    assert record == picture.record() | {"id": None, "why": []}


def test_an_unreadable_file_is_listed_and_the_rest_are_analysed(photo, tmp_path):
    (tmp_path / "bad.jpg").write_text("words")
    result = inspect(tmp_path / "bad.jpg", tmp_path / "nowhere" / "a.jpg", photo)
    assert result.exit_code == 0
    assert result.stdout.startswith(f"{photo}: 512 × 512, person")
    assert [line.split(":")[0] for line in result.stderr.splitlines()] == [
        str(tmp_path / "bad.jpg"),
        str(tmp_path / "nowhere" / "a.jpg"),
    ]


def test_with_nothing_readable_the_job_is_not_done(tmp_path):
    assert inspect(tmp_path).exit_code == 1


@pytest.mark.parametrize("options", [(), ("--engine", "classic")])
def test_a_drawing_never_replaces_a_picture(photo, options):
    original = photo.read_bytes()
    inspect(photo, "--draw", photo.parent, *options)
    assert photo.read_bytes() == original
    with Image.open(photo.with_name("eileen-2.png")) as drawing:
        assert drawing.width == 2 * drawing.height


def test_the_neural_drawing_shows_the_body_and_beside_it_the_segments(photo, tmp_path):
    Image.open(photo).convert("L").save(photo)  # So that all colour is drawn.
    assert re.search(r"shot:\S+.*\n +\d+ joints, \d+ segments", inspect(photo, "--draw", tmp_path).stdout)
    body, segments = np.hsplit(np.asarray(Image.open(tmp_path / "eileen.png"), int), 2)
    for panel in (body, segments):
        assert (panel == ImageColor.getrgb("#ff5ce1")).all(axis=2).sum() > 500, "the right arm"
    red, _, blue = segments.transpose(2, 0, 1)
    assert (blue - red > 60).sum() > 500, "the candidates"


@pytest.mark.parametrize("other", [("--engine", "classic"), ("--silhouette",)])
@pytest.mark.parametrize("option", [("--thorough",), ("--device", "cuda")])
def test_the_neural_engines_options_are_refused_without_it(photo, option, other):
    assert inspect(photo, *option, *other).exit_code == 2


@pytest.mark.parametrize("colour", ["white", "black", "grey"])
def test_a_silhouette_may_have_a_transparent_ground(tmp_path, colour):
    shape = Image.new("RGBA", (400, 400), colour)
    shape.putalpha(Image.fromarray(figures.person()))
    shape.save(tmp_path / "shape.png")
    assert "400 × 400, person" in inspect("--silhouette", tmp_path / "shape.png").stdout


def test_a_silhouette_is_judged_without_the_networks(tmp_path):
    disc = Image.new("L", (200, 200), "white")
    ImageDraw.Draw(disc).circle((100, 100), 70, "black")
    disc.save(tmp_path / "disc.png")
    result = inspect("--silhouette", tmp_path / "disc.png", "--models", tmp_path / "none", "--draw", tmp_path)
    assert result.stdout.strip().endswith("200 × 200, clear")
    assert (tmp_path / "disc-2.png").exists()
    assert not (tmp_path / "none").exists()
