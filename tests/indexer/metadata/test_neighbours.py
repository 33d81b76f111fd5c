import pytest

from db.description import Description
from indexer.metadata import sidecars
from indexer.scanning.pairing import same_shot, shot


def test_sidecars_of_both_forms_are_found_in_any_case_with_the_exact_one_first():
    names = ["a.jpg", "a.NEF", "A.XMP", "a.JPG.xmp", "b.jpg", "orphan.xmp"]
    assert sidecars.match(names) == {"a.jpg": ["a.JPG.xmp", "A.XMP"], "a.NEF": ["A.XMP"]}


def test_names_that_differ_only_in_case_keep_their_own_sidecars():
    assert sidecars.match(["a.jpg", "A.jpg", "A.xmp"]) == {"A.jpg": ["A.xmp"]}


def test_a_sidecar_is_found_however_its_accents_are_composed():
    assert sidecars.match(["é.v2.jpg", "e\u0301.v2.xmp"]) == {"é.v2.jpg": ["e\u0301.v2.xmp"]}


def test_the_files_of_a_shot_share_their_stem_in_any_case():
    assert shot("IMG_1.CR2") == shot("img_1.jpg") != shot("img_1.edit.jpg")


def test_a_pixels_two_files_are_one_shot():
    assert (
        shot("PXL_1.RAW-01.COVER.jpg")
        == shot("PXL_1.RAW-02.ORIGINAL.dng")
        != shot("PXL_2.RAW-01.MP.COVER.jpg")
    )


LONG = "Screenshot_20200412-093000_Some Long Program Na"


@pytest.mark.parametrize(
    ("picture", "sidecar"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("PXL_20200412_093000123.MP.jpg", "PXL_20200412_093000123.MP.jpg.supplemental-met.json"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
        ("b(1).jpg", "b.jpg.supplemental-metadata(1).json"),
        ("b(1).jpg", "b.jpg(1).json"),
        ("b(2).jpg", "b(2).jpg.json"),
        ("b-edited.jpg", "b.jpg.supplemental-metadata.json"),
        ("b-bearbeitet(1).jpg", "b.jpg.supplemental-metadata(1).json"),
        ("c-edited.jpg", "c.HEIC.json"),
    ],
)
def test_takeouts_sidecar_is_found_under_each_of_its_names(picture, sidecar):
    found = sidecars.match(
        {picture, sidecar, "b.jpg.supplemental-metadata.json", "b(3).jpg", "metadata.json"}
    )
    assert found == {picture: [sidecar]}


@pytest.mark.parametrize(
    ("other", "same"),
    [
        (Description(), True),
        (Description(camera="Acme One", taken="2019-07-14T16:02:12"), True),
        (Description(camera="ONE", taken="2019-07-14"), True),
        (Description(camera="Acme Two"), False),
        (Description(taken="2019-07-14T16:02:20"), False),
        (Description(taken="2018"), False),
    ],
)
def test_a_raw_pairs_unless_camera_or_time_conflict(other, same):
    assert same_shot(Description(camera="Acme One", taken="2019-07-14T16:02:11"), other) is same
