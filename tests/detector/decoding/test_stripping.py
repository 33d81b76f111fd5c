from io import BytesIO

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from db.description import Description
from detector.decoding import decode, identify, strip_metadata
from detector.errors import UnreadablePicture
from devtools.made_pictures import bag, card, dng, exif, save, swapped_profile, tiff, with_segment, xmp
from indexer.metadata import describe

TAGS = exif({274: 6, 315: "SECRET"}, {0xA431: "SECRET"}, {1: "N", 2: (1, 2, 3), 4: (4, 5, 6)})
PACKET = xmp(bag("dc:subject", "SECRET"))


def assert_stripped(data):
    assert b"SECRET" in data
    stripped = strip_metadata(data)
    assert b"SECRET" not in stripped
    assert describe(stripped) == Description()
    assert decode(stripped) == decode(data)
    return stripped


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIC", "AVIF"])
def test_only_the_pixels_their_orientation_and_their_profile_stay(format):
    data = save(card(orientation=6), format, exif=TAGS, xmp=PACKET, icc_profile=swapped_profile())
    assert identify(assert_stripped(data + b"\0\0\0\x0efreeSECRET")) == identify(data)


def test_a_jpeg_loses_its_thumbnail_and_what_lies_between_or_after_its_scans():
    data = save(card(), progressive=True, comment="SECRET")
    last = data.rindex(b"\xff\xda")
    data = data[:last] + b"\xff\xfe\0\x08SECRET" + data[last:] + save(card(), comment="SECRET")
    assert_stripped(with_segment(data, 0xE0, b"JFIF\0\1\1\0\0\1\0\1\2\1SECRET"))


def test_a_cameras_adobe_rgb_stays_so():
    assert_stripped(save(card(), exif=exif({315: "SECRET"}, {0xA001: 0xFFFF, 0xA005: {1: "R03"}})))


@pytest.mark.parametrize("format", ["GIF", "TIFF", "WEBP"])
def test_every_frame_stays(format):
    told = {"comment": "SECRET", "description": "SECRET", "xmp": PACKET}
    data = save(card(), format, save_all=True, append_images=[card(orientation=3)], **told)
    assert Image.open(BytesIO(assert_stripped(data))).n_frames == 2


def test_a_tiled_bigtiff_is_stripped_too():
    assert_stripped(
        tiff(np.asarray(card()), tile=(32, 32), bigtiff=True, byteorder=">", description="SECRET")
    )


def test_a_heic_loses_its_preview():
    data = save(card((256, 192)), "HEIC", xmp=PACKET, thumbnails=[64])
    assert pillow_heif.open_heif(data).info["thumbnails"]
    assert not pillow_heif.open_heif(assert_stripped(data)).info["thumbnails"]


def test_a_raw_file_is_refused():
    with pytest.raises(UnreadablePicture, match="cannot be taken out of a DNG file"):
        strip_metadata(dng())
