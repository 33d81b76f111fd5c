import random
import struct
import subprocess
import sys
from contextlib import suppress
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFile

from detector.decoding import HEAD, decode, holds_picture, identify, is_picture_name, strip_metadata
from detector.errors import UnreadablePicture
from devtools.made_pictures import QUARTERS, box, card, chunk, dng, exif, psd, save, shows, tiff, with_segment

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "HEIC", "AVIF", "JP2")
FILES = {format: save(card(), format) for format in FORMATS} | {"DNG": dng(preview=card())}
FILES["PSD"] = psd(card())


@pytest.mark.parametrize("format", FILES)
def test_content_decides_the_format_whatever_the_name(format, tmp_path):
    path = tmp_path / "picture.PnG"
    path.write_bytes(FILES[format])
    image, *rest = decode(path)
    assert shows(image)
    assert rest == [96, 64, format]
    assert identify(FILES[format])[1:] == (format, 96, 64)
    assert holds_picture(FILES[format][:HEAD])


@pytest.mark.parametrize("size", [(96, 64), (70, 33), (640, 360)])
def test_jpeg_xl_is_read_with_the_extra(size):
    pytest.importorskip("pillow_jxl")
    data = save(card(size), "JXL", lossless=True, effort=1)
    assert identify(data)[1:] == ("JXL", *size)
    assert shows(decode(data).image)


def test_jpeg_xl_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_jxl", None)
    with pytest.raises(UnreadablePicture, match="pip install pillow-jxl-plugin"):
        decode(b"\xff\x0a\x4f\x06" + bytes(20))


@pytest.mark.parametrize(
    "head",
    [b"", b"BMW service record, 2019", box(b"ftyp", b"isom\0\0\0\0mp41"), b"RIFF\0\0\0\0WAVEfmt ", b"%PDF"],
)
def test_videos_and_documents_are_not_pictures(head):
    assert not holds_picture(head)
    with pytest.raises(UnreadablePicture, match=r"empty|not a picture"):
        decode(head)


def test_picture_names_are_known_in_any_case():
    assert all(map(is_picture_name, ["a.JPG", "b.c.Heic", "d.NEF"]))
    assert not any(map(is_picture_name, ["jpg", "a.jpg.xmp", "a.mov"]))


def test_a_missing_file_is_unreadable_with_its_cause(tmp_path):
    with pytest.raises(UnreadablePicture, match="No such file"):
        decode(tmp_path / "gone.jpg")


@pytest.mark.parametrize("format", ["GIF", "TIFF", "WEBP", "PNG", "MPO", "AVIF"])
def test_the_first_frame_or_page_is_the_picture(format):
    data = save(card(), format, save_all=True, append_images=[card(orientation=3)])
    assert shows(decode(data).image)
    assert decode(data).partial


@pytest.mark.parametrize("format", FILES)
def test_a_single_picture_is_whole(format):
    assert not decode(FILES[format]).partial


def test_a_gain_map_is_no_frame():
    layer = card()
    layer.encoderinfo = {"xmp": b'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/"'}
    assert not decode(save(card(), "MPO", save_all=True, append_images=[layer])).partial


def test_a_second_picture_in_a_heic_is_a_frame():
    heif = pillow_heif.from_pillow(card())
    heif.add_from_pillow(card(orientation=3))
    heif.save(file := BytesIO(), enc_params={"preset": "ultrafast"})
    assert decode(file.getvalue()).partial


@pytest.mark.parametrize("options", [{}, {"subifds": 1}], ids=["next page", "child"])
def test_a_first_page_that_is_marked_as_a_thumbnail_is_not_the_picture(options):
    with tifffile.TiffWriter(file := BytesIO()) as writer:
        writer.write(np.asarray(card((24, 16), 3)), subfiletype=1, metadata=None, **options)
        writer.write(np.asarray(card()), metadata=None)
    for data in (file.getvalue(), strip_metadata(file.getvalue())):
        decoded = decode(data)
        assert shows(decoded.image)
        assert (decoded.image.size, identify(data)[2:], decoded.partial) == ((96, 64), (96, 64), False)


@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits", "jpeg", "lzma", "zstd"])
def test_each_coding_of_tiff_is_read(compression):
    assert shows(decode(save(card(), "TIFF", compression=compression)).image)


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
@pytest.mark.parametrize("options", [{}, {"packed": False}, {"depth": 16, "large": True}, {"depth": 32}])
def test_a_photoshop_file_shows_its_flattened_copy(mode, options):
    image, *rest = decode(psd(card().convert(mode), **options), side=32)
    assert shows(image)
    assert rest == [96, 64, "PSD"]


def test_a_photoshop_file_without_a_flattened_copy_is_partial():
    assert decode(psd(card(), resources=[(1057, b"\0\0\0\1\0")])).partial


def test_more_pixels_come_on_demand_and_stay_turned():
    small = decode(save(card((800, 400), 6), "PNG"), side=100).turned(90)
    large = small.at(800)
    assert small.image.width < 200
    assert (large.image.size, large.width, large.height) == ((800, 400), 800, 400)
    assert shows(large.image)
    assert large.at(2000) is large


def test_a_codec_that_fails_for_lack_of_memory_does_not_call_the_file_damaged(monkeypatch):
    monkeypatch.setattr("detector.decoding.codecs._MOST_BYTES_PER_PIXEL", 2**48)
    with pytest.raises(UnreadablePicture, match="not enough memory"):
        decode(FILES["WEBP"][:60])


@pytest.mark.parametrize("format", FORMATS)
def test_a_picture_of_one_pixel_is_read(format):
    data = save(Image.new("RGB", (1, 1), QUARTERS[0]), format)
    image, width, height, _ = decode(data)
    assert (image.size, width, height) == ((1, 1), 1, 1)
    assert shows(image, [QUARTERS[0]] * 4)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_without_its_end_marker_is_the_same_picture(progressive):
    whole = save(card(), progressive=progressive)
    assert decode(whole[:-2]).image == decode(whole).image
    assert identify(whole[:-2]) == identify(whole)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "HEIC", "AVIF", "WEBP", "JP2", "DNG"])
def test_a_file_cut_off_before_its_pixels_is_unreadable(format):
    with pytest.raises(UnreadablePicture):
        decode(FILES[format][:50])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("kept", [0.4, 0.9])
def test_a_file_that_is_cut_short_never_passes_for_the_whole_picture(format, kept):
    whole = save(Image.frombytes("RGB", (96, 64), random.Random(0).randbytes(96 * 64 * 3)), format)
    assert not decode(whole + bytes(9)).partial
    with suppress(UnreadablePicture):
        assert decode(whole[: int(kept * len(whole))]).partial


def test_broken_metadata_does_not_cost_the_picture():
    jpeg = with_segment(FILES["JPEG"], 0xE1, b"Exif\0\0II*\0\xff\xff\xff\x7f")
    jpeg = with_segment(with_segment(jpeg, 0xE2, b"ICC_PROFILE\0"), 0xED, b"Photoshop 3.0\x008BIM\x04")
    bad_checksum = chunk(b"zTXt", b"Comment\0\0not deflated")[:-1] + b"?"
    png = FILES["PNG"][:33] + bad_checksum + FILES["PNG"][33:]
    assert shows(decode(jpeg).image)
    assert shows(decode(png).image)


@pytest.mark.parametrize(
    ("format", "size", "reduced"),
    [
        ("JPEG", (4000, 3000), (500, 375)),
        ("JPEG", (8192, 1024), (2048, 256)),
        ("JPEG", (16000, 500), (8000, 250)),
        ("JPEG", (640, 480), (640, 480)),
        ("PNG", (1200, 1600), (400, 534)),
        ("JP2", (2049, 1537), (513, 385)),
    ],
)
def test_a_large_picture_is_reduced_but_keeps_enough_pixels(format, size, reduced):
    image, width, height, _ = decode(save(card(size), format))
    assert (width, height) == size
    assert image.width * image.height >= 0.9 * 512 * 384
    assert image.size == reduced
    assert shows(image)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rowsperstrip": 7, "compression": "zlib", "predictor": True},
        {"tile": (256, 256), "bigtiff": True},
        {"planarconfig": "separate", "rowsperstrip": 100},
    ],
    ids=["one strip", "strips", "tiles", "planes"],
)
def test_a_large_tiff_has_no_seams(options):
    ramp = Image.linear_gradient("L").resize((2100, 2051))
    image = Image.merge(
        "RGB", [ramp, ramp.transpose(Image.Transpose.ROTATE_180), card(ramp.size).getchannel(0)]
    )
    array = np.moveaxis(np.asarray(image), 2, 0) if "planarconfig" in options else np.asarray(image)
    assert decode(tiff(array, photometric="rgb", **options)).image.tobytes() == image.reduce(4).tobytes()


def _resized_jpeg(width, height):
    """A real frame header over a few real blocks; the decoder fills in the rest."""
    data = FILES["JPEG"]
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + struct.pack(">HH", height, width) + data[at + 4 :]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
def test_200_megapixels_decode_in_300_megabytes():
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (300 << 20,) * 2);"
        "from detector.decoding import decode; print(tuple(decode(sys.stdin.buffer.read()))[1:])"
    )
    command = [sys.executable, "-W", "error", "-c", program]
    done = subprocess.run(command, input=_resized_jpeg(16320, 12240), capture_output=True)
    assert (done.stdout, done.stderr) == (b"(16320, 12240, 'JPEG')\n", b"")


@pytest.mark.parametrize("read", [decode, identify])
def test_a_picture_past_the_limit_is_refused_by_its_header(read):
    png = FILES["PNG"][:8] + chunk(b"IHDR", struct.pack(">IIBBBBB", 20000, 15001, 8, 2, 0, 0, 0))
    for data in (png, _resized_jpeg(20000, 15001)):
        with pytest.raises(UnreadablePicture, match=r"20000 x 15001.*300 megapixels"):
            read(data)


def test_pillows_own_limits_stay_as_the_program_set_them(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 50_000_000)
    for data in FILES.values():
        decode(data)
    assert (Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES) == (50_000_000, False)


def test_images_and_arrays_are_sources_too():
    pixels = np.asarray(card())
    opened = Image.open(BytesIO(save(card(orientation=6), exif=exif({274: 6}))))
    for source in (opened, pixels, pixels / 255, pixels.astype(np.uint16) * 257, pixels.astype(int)):
        image, *size, _ = decode(source)
        assert shows(image)
        assert size == [96, 64]
    assert opened.size == (64, 96)
    assert "exif" in opened.info


@pytest.mark.parametrize("source", [np.zeros((3, 8, 8)), np.zeros(5), np.zeros((0, 4)), None])
def test_an_array_that_is_no_picture_is_refused(source):
    with pytest.raises(UnreadablePicture):
        decode(source)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", FILES)
@given(st.integers(8, 400), st.binary(min_size=1, max_size=2))
def test_a_damaged_file_gives_a_picture_or_the_detectors_own_error(format, position, noise):
    data = FILES[format][:position] + noise + FILES[format][position + len(noise) :]
    try:
        identity = identify(data)
        if identity.width * identity.height < 10**6:
            assert tuple(decode(data))[1:] == (identity.width, identity.height, identity.format)
    except UnreadablePicture:
        pass


@pytest.mark.parametrize("share", [1, 0.5])
@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("RGB", {"subsampling": "4:2:0"}),
        ("RGB", {"subsampling": "4:2:2"}),
        ("RGB", {"subsampling": "4:4:4", "restart_marker_rows": 1}),
        ("L", {}),
    ],
)
def test_a_progressive_jpeg_is_reduced_to_the_pixels_that_all_its_scans_give(mode, options, share):
    picture = Image.frombytes("RGB", (203, 150), random.Random(0).randbytes(203 * 150 * 3)).convert(mode)
    file = save(picture, "JPEG", progressive=True, **options)
    file = file[: int(share * len(file))]
    plain = Image.open(BytesIO(file + b"\xff\xd9"))
    plain.draft(None, (25, 18))
    assert decode(file, 24).image.tobytes() == plain.convert("RGB").tobytes()
