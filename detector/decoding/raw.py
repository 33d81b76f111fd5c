"""Camera RAW, through LibRaw: the embedded preview where it will do, else the sensor's data."""

import re
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO

import numpy as np
import rawpy
from numpy.typing import NDArray
from PIL import Image

from detector.decoding import codecs
from detector.decoding.containers import Container, split
from detector.decoding.containers.directories import Exif
from detector.decoding.reduction import TURNS, is_enough, reduction
from detector.errors import UnreadablePicture

_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # By LibRaw's `flip`.
_SAME_SHAPE = 0.03
_SAME_EDGES = 0.8
_CROPPED = re.compile(rb"HasCrop(?:=.|>)True")
_LOSSLESS_FRAME = b"\xff\xc3\0"


def measure_sensor(data: bytes, container: Container) -> None:
    """Fills in the size without the sensor's margins, and the orientation."""
    try:
        with _open(data) as raw:
            sizes = raw.sizes
    except rawpy.LibRawError:  # A camera too new for LibRaw still has its preview.
        preview = _largest_jpeg(container)
        if preview is None:
            raise
        container.size = container.size if all(container.size) else split(preview).size
        container.orientation = container.exif.orientation
        return
    size = sizes.width, sizes.height
    if 0 < sizes.crop_width <= sizes.width and 0 < sizes.crop_height <= sizes.height:
        size = sizes.crop_width, sizes.crop_height
    elif all(0.9 * full < tagged <= full for tagged, full in zip(container.size, size, strict=True)):
        size = container.size
    elif container.format == "RAF" and abs(size[0] - size[1]) < 2 and (preview := _largest_jpeg(container)):
        # A Super CCD stands on its corner, and fills half of the square that LibRaw reports.
        across, down = split(preview).size
        scale = (size[0] * size[1] / 2 / max(1, across * down)) ** 0.5
        size = round(across * scale), round(down * scale)
    aspect = sizes.pixel_aspect
    container.size = round(size[0] * max(aspect, 1)), round(size[1] / min(aspect, 1))
    container.orientation = _ORIENTATIONS[sizes.flip & 7]


def load_raw(data: bytes, container: Container, side: int) -> Image.Image:
    preview = _preview(data, container, side)
    will_do = preview is not None and _will_do(preview.size, container.size, side)
    # Editors render a DNG's preview anew, with their crop, straightening and retouching.
    if preview and will_do and container.format != "DNG":
        return _trim(preview, container)
    try:
        with _open(data) as raw:
            raw.unpack()
            if preview and will_do and _shows_sensor(preview, raw, container):
                return _trim(preview, container)
            halved = reduction(container.size, side) > 1
            developed = Image.fromarray(raw.postprocess(half_size=halved, use_camera_wb=True, user_flip=0))
    except rawpy.LibRawUnsufficientMemoryError as error:
        raise MemoryError from error
    except rawpy.LibRawError:
        if preview is None:
            raise
        container.partial = True  # A coding that LibRaw lacks, or a file that is cut off.
        return _trim(preview, container)
    container.profile, container.exif, container.turned_by_decoder = None, Exif(), False
    return _trim(developed, container)


def _shows_sensor(preview: Image.Image, raw: rawpy.RawPy, container: Container) -> bool:
    """Whether the edges in both lie in the same places, which no change of tone or colour upsets."""
    if any(_CROPPED.search(packet) for packet in container.xmp):
        return False
    samples = raw.raw_image_visible
    if samples.ndim == 3:
        planes = [samples[::2, ::2, colour] for colour in range(3)]
    else:
        planes = [samples[row::4, column::4] for row, column in ((0, 0), (0, 1), (1, 0), (1, 1))]
    black = np.float32(min(raw.black_level_per_channel))
    sensor = [Image.fromarray(np.sqrt((plane - black).clip(0))) for plane in planes]
    if container.turned_by_decoder:
        sensor = [plane.transpose(TURNS[container.orientation]) for plane in sensor]
    return bool(np.corrcoef(_edges(sensor), _edges(preview.convert("RGB").split()))[0, 1] > _SAME_EDGES)


def _edges(colours: Sequence[Image.Image]) -> NDArray[np.float32]:
    small = np.array([each.resize((48, 48), reducing_gap=3) for each in colours], np.float32)
    strengths: NDArray[np.float32] = np.square(np.gradient(small, axis=(1, 2))).sum(axis=(0, 1)).ravel()
    strengths[0] += 1e-3  # A blank picture would have no correlation.
    return strengths**0.25


def _open(data: bytes) -> rawpy.RawPy:
    raw = rawpy.RawPy()
    raw.open_buffer(BytesIO(data))
    return raw


def _preview(data: bytes, container: Container, side: int) -> Image.Image | None:
    try:
        with _open(data) as raw:
            thumb = raw.extract_thumb().data
    except rawpy.LibRawError:
        thumb = _largest_jpeg(container)
    if thumb is None:
        return None
    try:
        if isinstance(thumb, bytes):
            jpeg = split(thumb)
            image = codecs.load(thumb, jpeg, side)
            container.profile = jpeg.profile
        else:
            image = Image.fromarray(thumb.squeeze())
    except (UnreadablePicture, OSError, SyntaxError):
        return None
    # Previews lie as the sensor does, except those of a few phones and converters.
    lies_across = (image.width - image.height) * (container.size[0] - container.size[1]) < 0
    container.turned_by_decoder = container.orientation > 4 and lies_across
    return image


def _largest_jpeg(container: Container) -> bytes | None:
    """Of the previews that can be found without LibRaw. A lossless one is a sensor's data."""
    for candidate in map(bytes, sorted(container.previews, key=len, reverse=True)):
        with suppress(UnreadablePicture):
            if split(candidate).format == "JPEG" and _LOSSLESS_FRAME not in candidate[:200]:
                return candidate
    return None


def _will_do(preview: tuple[int, int], sensor: tuple[int, int], side: int) -> bool:
    """A preview of another shape is cropped or has bars, and would put the boxes in the wrong place."""
    same_shape = abs(max(preview) / min(preview) * min(sensor) / max(sensor) - 1) < _SAME_SHAPE
    return same_shape and (is_enough(preview, side) or max(preview) >= (1 - _SAME_SHAPE) * max(sensor))


def _trim(image: Image.Image, container: Container) -> Image.Image:
    """The middle of `image` in the picture's shape, without margins or bars."""
    width, height = container.upright_size if container.turned_by_decoder else container.size
    scale = min(image.width / width, image.height / height)
    left, top = int(image.width - width * scale) // 2, int(image.height - height * scale) // 2
    return image.crop((left, top, image.width - left, image.height - top)) if left or top else image
