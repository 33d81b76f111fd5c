"""The files that the manual's examples speak of, scanned once."""

import os
import shutil
import sys

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from skimage import data
from sqlalchemy import text

from db.store import Store
from detector.networks.models import prepare
from indexer import scan
from search import Index
from tests.detector.silhouette import figures
from tests.manual.pages import PAGES


@pytest.fixture(scope="package")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for folder in ("Pictures", "Archive/scans", "desk"):
        (home / folder).mkdir(parents=True)
    astronaut = Image.fromarray(data.astronaut())
    pair = np.hstack([np.dstack([data.camera()] * 3), data.astronaut()])
    Image.fromarray(pair).save(home / "Pictures/a pair.jpg")
    Image.fromarray(data.coffee()).save(home / "Pictures/coffee.jpg")
    Image.new("L", (8, 6)).save(home / "Archive/scans/0017.tif")
    for name in ("Pictures/astronaut.jpg", "example.jpg", "desk/photo.jpg"):
        astronaut.save(home / name)

    desk = home / "desk"
    pillow_heif.from_pillow(astronaut.reduce(4)).save(desk / "photo.heic")
    Image.fromarray(figures.person()).save(desk / "shape.png")
    (desk / "catalogue.csv").write_text(next(code for page in PAGES for code in page.blocks("csv")))
    store = Store(desk / "photos.index", create=True)
    with store.write() as connection:  # So that the pair becomes the manual's picture 41.
        connection.execute(text("INSERT INTO sqlite_sequence VALUES ('pictures', 40)"))
    scan(home / "Pictures", index=store.folder, workers=1)
    store.close()
    with Index(desk / "photos.index") as index:
        assert index.picture(41).count == 2
        index.add_to_set("shortlist", [41])
    return home


@pytest.fixture
def desk(home, tmp_path, monkeypatch):
    """A reader's working folder, with an index of its own."""
    desk = shutil.copytree(home / "desk", tmp_path / "desk")
    monkeypatch.chdir(desk)
    monkeypatch.setenv("INDEXER_MODELS", str(prepare().parent))
    monkeypatch.setenv("INDEXER_INDEX", str(desk / "photos.index"))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    return desk
