import numpy as np
import pytest
from PIL import Image

from detector.decoding import decode
from devtools.made_pictures import QUARTERS, card, exif, save, shows, swapped_profile, tiff, with_chunk

WHITE = (255, 255, 255)


def flat(data):
    return pytest.approx(decode(data).image.getpixel((4, 4)), abs=3)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIC", "AVIF"])
def test_an_embedded_profile_is_applied(format):
    stored = card(colours=[(g, r, b) for r, g, b in QUARTERS])
    assert shows(decode(save(stored, format, icc_profile=swapped_profile())).image)


def test_a_broken_or_unfitting_profile_is_ignored():
    assert shows(decode(save(card(), icc_profile=swapped_profile()[:140])).image)
    assert flat(save(Image.new("L", (8, 8), 90), icc_profile=swapped_profile())) == (90, 90, 90)


def test_display_p3_named_by_number_is_converted():
    red_in_p3 = Image.new("RGB", (64, 64), (234, 51, 35))
    assert flat(with_chunk(save(red_in_p3, "PNG"), b"cICP", bytes([12, 13, 0, 1]))) == (255, 0, 0)
    numbers = {"color_primaries": 12, "transfer_characteristics": 13, "matrix_coefficients": 0}
    assert flat(save(red_in_p3, "HEIC", quality=-1, chroma=444, full_range_flag=1, **numbers)) == (255, 0, 0)


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_an_hdr_grey_card_comes_out_as_a_grey_card(transfer):
    """Both curves put 18% grey at 38% of the signal, which is 26 of 203 cd/m², or level 100 in sRGB."""
    png = save(Image.new("RGB", (8, 8), (97, 97, 97)), "PNG")
    assert flat(with_chunk(png, b"cICP", bytes([9, transfer, 0, 1]))) == (100, 100, 100)


def test_a_cameras_adobe_rgb_without_a_profile_is_converted():
    green_in_adobe_rgb = Image.new("RGB", (8, 8), (144, 255, 60))
    tags = exif(photo={0xA001: 0xFFFF, 0xA005: {1: "R03"}})
    assert flat(save(green_in_adobe_rgb, "PNG", exif=tags)) == (0, 255, 0)


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk_is_not_inverted(format):
    assert shows(decode(save(card().convert("CMYK"), format)).image)


def test_lab_is_converted_also_when_reduced():
    assert shows(decode(save(card().convert("LAB"), "TIFF"), side=16).image)


@pytest.mark.parametrize(
    "data",
    [
        save(Image.fromarray(np.full((8, 8), 16448, np.uint16)), "PNG"),
        save(Image.fromarray(np.full((8, 8), 16448, np.uint16)), "JP2"),
        tiff(np.full((8, 8), 16448, np.uint16), byteorder=">"),
        tiff(np.full((8, 8), 65535 - 16448, np.uint16), photometric="miniswhite"),
        tiff(np.full((8, 8, 3), 16448, np.uint16), photometric="rgb"),
        tiff(np.full((8, 8), 16448, np.int32)),
        tiff(np.full((8, 8), 0.25, np.float32)),
        tiff(np.full((8, 8, 3), 0.25, np.float32), photometric="rgb"),
    ],
    ids=["png", "jp2", "big-endian", "white is zero", "rgb", "32 bits", "float", "float rgb"],
)
def test_deep_samples_are_scaled_and_not_clipped(data):
    assert flat(data) == (64, 64, 64)


def test_a_palette_is_looked_up_before_reducing():
    assert shows(decode(save(card().quantize(4), "PNG"), side=16).image, within=0)


def test_a_fax_is_black_on_white():
    page = Image.new("1", (64, 64), 1)
    page.paste(0, (0, 0, 32, 32))
    assert shows(decode(save(page, "TIFF", compression="group4")).image, [(0, 0, 0), WHITE, WHITE, WHITE])


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF", "AVIF", "HEIC", "JP2"])
def test_transparency_lies_on_white(format):
    image = card()
    image.putalpha(
        Image.fromarray(np.uint8([[0, 255], [255, 128]])).resize(image.size, Image.Resampling.NEAREST)
    )
    assert shows(decode(save(image, format), side=32).image, [WHITE, *QUARTERS[1:3], (237, 232, 157)])


@pytest.mark.parametrize(
    ("mode", "format", "options"),
    [
        ("P", "GIF", {"transparency": 0}),
        ("P", "PNG", {"transparency": 0}),
        ("L", "PNG", {"transparency": 0}),
        ("I;16", "PNG", {"transparency": 0}),
        ("RGB", "PNG", {"transparency": (0, 0, 0)}),
        ("LA", "PNG", {}),
    ],
)
def test_a_transparent_colour_becomes_white(mode, format, options):
    assert flat(save(Image.new(mode, (8, 8)), format, **options)) == WHITE


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF", "GIF"])
@pytest.mark.parametrize("ink", ["white", "black"])
def test_lines_on_transparency_show(format, ink):
    drawing = Image.new("RGBA", (200, 200))
    drawing.paste(ink, (0, 100, 200, 104))
    darkest, lightest = decode(save(drawing, format), side=50).image.convert("L").getextrema()
    assert lightest - darkest > 90
