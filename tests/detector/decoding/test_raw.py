import struct

import numpy as np
import pytest
import skimage.data
from PIL import Image

from detector.decoding import decode, identify
from detector.decoding.containers import split
from devtools.made_pictures import QUARTERS, bag, box, card, dng, exif, quarters, save, shows, tiff, xmp
from indexer.metadata import describe

OTHER = QUARTERS[::-1]


def is_developed(image):
    """LibRaw picks its own brightness, so only each quarter's weakest colour is compared."""
    found = quarters(image)
    return list(found[:3].argmax(axis=1)) == [0, 1, 2] and found[3].argmin() == 2


def test_a_large_enough_preview_stands_for_the_raw_file():
    image, *rest = decode(dng((600, 400), preview=card((300, 200), colours=OTHER)), side=200)
    assert shows(image, OTHER)
    assert rest == [600, 400, "DNG"]


@pytest.mark.parametrize("preview", [None, (48, 32), (300, 300)], ids=["none", "small", "other shape"])
def test_without_a_fitting_preview_the_sensor_is_developed(preview):
    data = dng((400, 600), orientation=8, preview=preview and card(preview, colours=OTHER))
    image, *size, _ = decode(data, side=200)
    assert is_developed(image)
    assert (image.size, size) == ((200, 300), [400, 600])


def test_a_raw_file_whose_sensor_data_is_cut_off_shows_its_small_preview():
    data = dng((600, 400), preview=card((48, 32), colours=OTHER))
    decoded = decode(data[: len(data) // 2])
    assert shows(decoded.image, OTHER)
    assert decoded.partial


@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_preview_that_an_editor_cropped_does_not_stand_for_the_picture(share):
    whole = Image.fromarray(skimage.data.coffee())
    cropped = whole.crop((0, 0, 600 * share, 400 * share)).resize((300, 200))
    decoded = decode(dng(picture=whole, preview=cropped), side=200)
    assert decoded.image == decode(dng(picture=whole), side=200).image
    assert not decoded.partial


def test_a_preview_that_an_editor_only_toned_still_does():
    whole = Image.fromarray(skimage.data.coffee())
    grey = whole.resize((300, 200)).convert("L").point(lambda level: 1.2 * level).convert("RGB")
    assert np.ptp(np.asarray(decode(dng(picture=whole, preview=grey), side=200).image), axis=2).max() < 4


def test_a_new_preview_does_not_make_a_new_picture():
    assert identify(dng(preview=card())) == identify(dng(preview=card(colours=OTHER)))


@pytest.mark.parametrize(("make", "format"), [("NIKON CORPORATION", "NEF"), ("SONY", "ARW"), ("Acme", "RAW")])
def test_a_tiff_is_raw_only_if_it_holds_sensor_data(make, format):
    pixels, tags = np.zeros((32, 32), np.uint16), [(271, "s", 0, make)]
    assert split(tiff(pixels, photometric="cfa", extratags=tags)).format == format
    assert split(tiff(pixels, extratags=tags)).format == "TIFF"


def _cr3(main, packet):
    canon = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48") + box(b"CMT1", main[6:])
    packet = bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + packet
    parts = (
        (b"ftyp", b"crx \0\0\0\1"),
        (b"moov", box(b"uuid", canon)),
        (b"uuid", packet),
        (b"mdat", b"sensor"),
    )
    return b"".join(box(*part) for part in parts)


def _raf(main, packet):
    jpeg = save(card(), exif=main, xmp=packet)
    places = struct.pack(">6I", 108, len(jpeg), 0, 0, 108 + len(jpeg), 6)
    return b"FUJIFILMCCD-RAW ".ljust(84, b"\0") + places + jpeg + b"sensor"


def _rw2(main, packet):
    jpeg = save(card(), exif=main, xmp=packet)
    table = struct.pack("<H" + "HHII" * 2 + "I", 2, 0x2E, 7, len(jpeg), 38, 0x118, 4, 1, 38 + len(jpeg), 0)
    return b"IIU\0\x08\0\0\0" + table + jpeg + b"sensor"


def _x3f(main, packet):
    jpeg = save(card(), exif=main, xmp=packet)
    preview, sensor = bytes(28) + jpeg[:2] + jpeg[20:], bytes(28) + b"sensor"  # Without the JFIF segment.
    end = 4 + len(preview)
    table = struct.pack("<4sII" + "II4s" * 2, b"SECd", 0, 2, 4, len(preview), b"IMA2", end, 34, b"IMA2")
    return b"FOVb" + preview + sensor + table + struct.pack("<I", end + 34)


def _iiq(main, packet):
    block = struct.pack("<8sI6s6I", b"IIIICwaR", 18, b"sensor", 1, 0, 0x10F, 4, 6, 12) + b"Model 5\0" + packet
    table = struct.pack("<H" + "HHII" * 2 + "I", 2, 272, 2, 8, 50, 700, 1, len(packet), 58, 0)
    return b"II*\0" + struct.pack("<I", 8 + len(block)) + block + table


def _mrw(main, packet):
    block = exif({272: "Model 5", 700: packet})[6:]
    return b"\0MRM" + struct.pack(">I4sI", len(block) + 8, b"\0TTW", len(block)) + block + b"sensor"


@pytest.mark.parametrize("make", [_cr3, _raf, _rw2, _mrw, _x3f, _iiq])
def test_makers_own_layouts_give_their_metadata_apart_from_the_sensor_data(make):
    data = make(exif({272: "Model 5"}), xmp(bag("dc:subject", "sea")))
    description = describe(data)
    assert (description.camera, description.keywords) == ("Model 5", ("sea",))
    assert b"".join(split(data).coded) == b"sensor"


@pytest.mark.parametrize("make", [_raf, _rw2])
def test_a_raw_file_that_libraw_cannot_open_shows_its_preview(make):
    data = make(exif({274: 3}), xmp())
    image, *size, _ = decode(data)
    assert shows(image, OTHER)
    assert tuple(size) == identify(data)[2:] == (96, 64)


def test_xmp_appended_to_a_crw_file_is_read_and_is_not_sensor_data():
    pointer = struct.pack("<I", 6)
    data = b"II\x0e\0\0\0HEAPCCDRsensor" + struct.pack("<HHII", 1, 0x2005, 6, 0) + pointer
    edited = data + b"CANON OPTIONAL DATA\0" + xmp(bag("dc:subject", "sea")) + pointer
    assert describe(edited).keywords == ("sea",)
    assert b"".join(split(edited).coded) == b"sensor"
