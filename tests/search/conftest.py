import pytest

from db.description import Description
from db.userdata import add_to_set, correct
from detector.findings import Skin
from devtools.made_index import Made, build_index, found
from search import Index

ALBUM = [
    Made(
        "2019/Cornwall/tide.jpg",
        Description(
            title="Low tide",
            caption="Two people running on the sand",
            headline="Storm passes",
            keywords=("Beach", "St Ives"),
            keyword_paths=("Places|Europe|St Ives",),
            creator=("Zoë O’Brien",),
            names=("Ada Müller",),
            copyright="© Harbour Press",
            usage_terms="Editorial only",
            city="St Ives",
            country="England",
            camera="NIKON D750",
            taken="2019-07-14T16:02:11",
            gps=(50.2, -5.48),
            rating=4,
        ),
        found(2, objects=["dog"], width=4000, height=3000, skin=Skin(0.31, 3, 0.2), space=("left", "top")),
    ),
    Made(
        "2019/Cornwall/hut/IMG_1234.png",
        Description(
            keywords=("beach hut", "red"), taken="2019-12-31T23:59:59", rating=2, camera="Apple iPhone 8"
        ),
        found(0, width=600, height=800, skin=Skin(0.3, 1, 0.3)),
    ),
    Made(
        "archive/bull.tif",
        Description(
            title="Sitting Bull", taken="1930..1939", custom={"Shelf Mark": "A 12", "Type": "glass plate"}
        ),
        found(1, monochrome=True, width=500, height=500),
    ),
    Made(
        "archive/final.jpg",
        Description(
            caption="Euro 2016 draw, Große Straße",
            keywords=("R&B", "new", "york"),
            taken="2015-12-12",
            rating=-1,
        ),
        found(12, objects=["sports ball"]),
    ),
    Made(
        "far/fiji.dng",
        Description(
            caption="東京の黒猫がいる",
            title="L'été",
            keywords=("New York", "apple"),
            gps=(-16.8, 179.99),
            taken="2020-01-01",
            rating=0,
        ),
        found(presence="unsure"),
    ),
    Made("far/waiting.jpg", Description(keywords=("beach",))),
    Made("far/statue.jpg", Description(taken="2016-07-02"), found(1), state="offline"),
    Made("far-away/gone.jpg", Description(keywords=("beach", "vanished")), found(2), state="missing"),
    Made("far-away/copy.jpg", same_as="far/waiting.jpg"),
]


@pytest.fixture(scope="session")
def album(tmp_path_factory):
    """Seven pictures with no embeddings, numbered 1 to 7, and a hidden one. Tests must not write to it."""
    folder = tmp_path_factory.mktemp("album")
    with build_index(folder, ALBUM, thumbnails=True) as store, store.write() as connection:
        correct(connection, {7: 0})
        add_to_set(connection, "Short List", [1, 3, 8])
    with Index(folder, models=folder / "no-models") as index:
        yield index
