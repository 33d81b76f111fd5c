"""What phones, exports and other programs leave in a folder is found by a search."""

import json

from devtools.made_files import dng, drawing
from devtools.made_pictures import exif, save
from search import Index


def test_names_sidecars_and_positions_answer_queries(photos):
    photos.add("IMG-20200411-WA0007.jpg", "takeout/b(1).jpg", "takeout/b.jpg", "picasa/a.jpg", "picasa/c.jpg")
    photos.put("gps.jpg", save(drawing(1), exif=exif(gps={1: "N", 2: (48.857,), 3: "E", 4: (2.352,)})))
    told = {"photoTakenTime": {"timestamp": "1563120131"}, "geoData": {"latitude": 41.89, "longitude": 12.49}}
    photos.put("takeout/b.jpg.supplemental-metadata(1).json", json.dumps(told).encode())
    photos.put("picasa/.picasa.ini", b"[a.jpg]\r\nstar=yes\r\n")
    photos.add("PXL_1.RAW-01.COVER.jpg")
    photos.put("PXL_1.RAW-02.ORIGINAL.dng", dng(1))
    photos.scan()

    answers = {
        "taken:2020-04-11": "IMG-20200411-WA0007.jpg",
        "place:paris place:france": "gps.jpg",
        "place:rome taken:2019": "takeout/b(1).jpg",
        "rating:5": "picasa/a.jpg",
        "text:pxl": "PXL_1.RAW-01.COVER.jpg",
    }
    with Index(photos.index) as index:
        for query, path in answers.items():
            assert [each.path for each in index.search(query)] == [str(photos.root / path)], query
