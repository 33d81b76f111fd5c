"""Large pictures are decoded or reduced in bands. Small ones stand in for them here."""

import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import data

from detector import UnreadablePicture
from detector.decoding import decode
from detector.decoding.containers import split
from devtools.made_pictures import exif, save


def in_bands(file, side, ground="red"):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("detector.decoding.codecs.HUGE_PIXELS", 0)
        patch.setattr("detector.decoding.reduction._BAND_PIXELS", 500)
        return decode(file, side, ground=ground)


def png(width, height, depth, colour_type, seed, *, missing=0):
    """Noise, with a filter drawn for each row."""
    chance = np.random.default_rng(seed)
    channels = {0: 1, 2: 3, 4: 2, 6: 4}[colour_type]
    rows = chance.integers(0, 256, (height - missing, 1 + width * channels * depth // 8), dtype=np.uint8)
    rows[:, 0] %= 5
    packed = zlib.compress(rows.tobytes())
    chunks = [
        b"IHDR" + struct.pack(">IIBB3x", width, height, depth, colour_type),
        *(b"IDAT" + packed[at : at + 333] for at in range(0, len(packed), 333)),
        b"IEND",
    ]
    framed = ((len(each) - 4).to_bytes(4) + each + zlib.crc32(each).to_bytes(4) for each in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@given(
    st.integers(1, 90),
    st.integers(1, 90),
    st.sampled_from([8, 16]),
    st.sampled_from([0, 2, 4, 6]),
    st.integers(0, 1000),
    st.sampled_from([16, 512]),
)
def test_a_png_has_the_same_pixels_in_bands(width, height, depth, colour_type, seed, side):
    file = png(width, height, depth, colour_type, seed)
    banded, whole = (np.asarray(each.image, int) for each in (in_bands(file, side, None), decode(file, side)))
    assert np.abs(banded - whole).max() <= (depth > 8) * 4  # Pillow drops the low byte, where we round.


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("kept", [1, 0.7])
def test_a_jpeg_has_the_same_pixels_in_bands(mode, progressive, kept):
    file = save(Image.fromarray(data.astronaut()).convert(mode), progressive=progressive, exif=exif({274: 6}))
    file = file[: int(kept * len(file))]
    for side in (32, 128):
        banded, whole = (np.asarray(each.image, int) for each in (in_bands(file, side), decode(file, side)))
        assert np.abs(banded - whole).mean() < 1


def test_a_transparent_colour_stays_so_in_bands():
    file = io.BytesIO()
    Image.new("RGB", (60, 40), (1, 2, 3)).save(file, "PNG", transparency=(1, 2, 3))
    assert in_bands(file.getvalue(), 16).image.getcolors()[0][1] == (255, 0, 0)


def test_a_png_that_lacks_rows_is_unreadable():
    with pytest.raises(UnreadablePicture, match="damaged"):
        in_bands(png(40, 40, 8, 2, 0, missing=1), 16)


@pytest.mark.parametrize("orientation", [1, 6, 7])
def test_a_tiled_heic_looks_the_same_in_bands(orientation):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    heif = pillow_heif.from_pillow(Image.fromarray(data.coffee()).resize((180, 150)))
    heif.save(file, tile_size=64, exif=exif.tobytes(), enc_params={"preset": "ultrafast"})
    assert len(split(file.getvalue()).grid.tiles) == 9
    banded, whole = in_bands(file.getvalue(), 56), decode(file.getvalue(), 56)
    assert tuple(banded)[1:] == tuple(whole)[1:]
    assert np.abs(np.asarray(banded.image, int) - np.asarray(whole.image, int)).max() <= 2


@pytest.mark.parametrize("format", ["TIFF", "HEIC"])
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_reducing_in_bands_keeps_the_colours_and_the_ground(format, mode):
    picture = Image.fromarray(data.coffee()).resize((90, 70)).convert("RGBA")
    picture.putalpha(Image.linear_gradient("L").resize(picture.size))
    file = save(picture.convert(mode), format)
    opener = pillow_heif.HeifImageFile if format == "HEIC" else Image.open
    banded, whole = in_bands(file, 28), decode(opener(io.BytesIO(file)), 28, ground="red")
    assert banded.image.size == (30, 24)
    assert banded.image.tobytes() == whole.image.tobytes()
