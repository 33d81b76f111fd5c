import shutil
import subprocess

import pytest
from PIL import ImageCms

from detector.decoding import identify
from devtools.made_pictures import QUARTERS, bag, card, dng, exif, save, swapped_profile, with_segment, xmp
from indexer.metadata import describe

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "HEIC", "AVIF")


@pytest.mark.parametrize("format", FORMATS)
def test_metadata_does_not_change_the_hash(format):
    described = save(card(), format, exif=exif({270: "Low tide"}), xmp=xmp(bag("dc:subject", "sea")))
    assert identify(described) == identify(save(card(), format))


@pytest.mark.parametrize("format", FORMATS)
def test_a_new_orientation_makes_a_new_picture(format):
    hashes = {identify(save(card(), format, exif=exif({274: turn}))).hash for turn in (1, 2, 3, 6, 8)}
    assert len(hashes) == 5


@pytest.mark.parametrize("format", [*FORMATS, "GIF", "BMP", "JP2"])
def test_other_pixels_make_another_picture(format):
    other = card(colours=[*QUARTERS[:3], (0, 0, 0)])
    assert identify(save(card(), format)).hash != identify(save(other, format)).hash


@pytest.mark.parametrize("format", ["TIFF", "GIF", "PNG", "WEBP"])
def test_files_that_share_only_their_first_page_are_not_copies(format):
    one, other = (save(card(), format, save_all=True, append_images=[card(orientation=n)]) for n in (2, 3))
    assert identify(one).hash != identify(other).hash


def test_only_a_profile_that_changes_the_colours_makes_a_new_picture():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    plain, tagged, other = (identify(save(card(), icc_profile=p)) for p in (None, srgb, swapped_profile()))
    assert plain == tagged != other


def test_comments_thumbnails_and_trailers_do_not_change_a_jpegs_hash():
    jpeg = save(card(), progressive=True)
    edited = with_segment(jpeg, 0xFE, save(card((8, 8)))) + b"a motion photo's video"
    assert identify(edited) == identify(jpeg)


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_an_edit_by_exiftool_is_read_back_and_keeps_the_hash(tmp_path):
    files = {format: save(card(), format) for format in (*FORMATS, "GIF", "JP2")}
    files["DNG"] = dng(preview=card())
    for format, data in files.items():
        (tmp_path / f"a.{format}").write_bytes(data)
    edits = ["-XMP:Subject=sea", "-IPTC:Keywords=quay", "-EXIF:DateTimeOriginal=2019:07:14 16:02:11"]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *edits, tmp_path], check=True)
    for format, data in files.items():
        edited = (tmp_path / f"a.{format}").read_bytes()
        description = describe(edited)
        assert identify(edited) == identify(data), format
        assert "sea" in description.keywords, format
        assert "quay" in description.keywords or format not in ("JPEG", "PNG", "TIFF", "DNG"), format
        assert description.taken == "2019-07-14T16:02:11" or format == "GIF", format
