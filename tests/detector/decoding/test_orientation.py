import pytest

from detector.decoding import decode, identify
from devtools.made_pictures import card, dng, exif, save, shows

ALL = range(1, 9)


def assert_upright(data):
    image, *size, _ = decode(data)
    assert shows(image)
    assert image.size == tuple(size) == identify(data)[2:] == (96, 64)


@pytest.mark.parametrize("orientation", ALL)
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIC", "AVIF"])
def test_all_eight_orientations_come_out_upright(format, orientation):
    """HEIC and AVIF are written with the turn in the container, and HEIC with it in EXIF as well."""
    assert_upright(save(card(orientation=orientation), format, exif=exif({274: orientation})))


@pytest.mark.parametrize("orientation", ALL)
def test_a_raw_preview_comes_out_upright(orientation):
    assert_upright(dng(orientation=orientation, preview=card(orientation=orientation)))


def test_a_raw_preview_that_is_upright_already_is_not_turned_again():
    assert_upright(dng(orientation=6, preview=card()))


@pytest.mark.parametrize("orientation", [0, 9, 300])
def test_an_invalid_orientation_counts_as_upright(orientation):
    assert_upright(save(card(), exif=exif({274: orientation})))


def _heic_with_exif_alone(image, photo=()):
    """The encoder would copy the orientation to the container, so it is set afterwards."""
    upright, turned = (exif({274: orientation}, photo) for orientation in (1, 6))
    data = save(image, "HEIC", exif=upright)
    assert upright in data
    assert b"irot" not in data
    return data.replace(upright, turned)


def test_a_heic_with_the_turn_in_exif_alone_is_turned():
    assert_upright(_heic_with_exif_alone(card(orientation=6)))


def test_a_heic_whose_converter_turned_the_pixels_and_kept_the_exif_is_not_turned_again():
    assert_upright(_heic_with_exif_alone(card(), {0xA002: 64, 0xA003: 96}))


def test_a_jpeg_recompressed_as_jpeg_xl_comes_out_upright():
    jxl = pytest.importorskip("pillow_jxl")
    encoder = jxl.Encoder("RGB", lossless=True, use_container=True)
    jpeg = save(card(orientation=6), exif=exif({274: 6}))
    assert_upright(bytes(encoder(jpeg, 64, 96, jpeg_encode=True)))
