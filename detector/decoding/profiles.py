"""Colours to sRGB."""

from functools import lru_cache
from io import BytesIO
from itertools import product

from PIL import Image, ImageChops, ImageCms

from detector.decoding.containers import Container

_MODES = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}
_UNNOTICEABLE = 2
"""The most levels of 255 by which the makers' versions of sRGB may differ."""


def to_srgb(image: Image.Image, container: Container) -> Image.Image:
    """An L, RGB, CMYK or LAB picture as sRGB. A profile that is broken, or for another mode, is ignored."""
    if image.mode == "LAB":
        return _from_lab().apply(image)
    if container.profile:
        transform = _transform(container.profile)
        if transform and transform.input_mode == image.mode:
            return transform.apply(image)
    elif image.mode == "RGB" and (container.colour_space or container.exif.is_adobe_rgb):
        from detector.decoding import primaries

        return primaries.convert(image, *(container.colour_space or primaries.ADOBE_RGB))
    return image if image.mode == "RGB" else image.convert("RGB")


def changes_colours(profile: bytes) -> bool:
    return _transform(profile) is not None


@lru_cache(maxsize=16)
def _transform(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken or is as good as sRGB."""
    mode = _MODES.get(profile[16:20])
    if mode is None:
        return None
    try:
        transform = _build(ImageCms.ImageCmsProfile(BytesIO(profile)), mode)
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
    levels = product((0, 20, 70, 128, 190, 255), repeat=len(mode))
    probe = Image.frombytes(mode, (6 ** len(mode), 1), b"".join(map(bytes, levels)))
    difference = ImageChops.difference(transform.apply(probe), probe.convert("RGB"))
    return transform if max(difference.tobytes()) > _UNNOTICEABLE else None


@lru_cache(maxsize=1)
def _from_lab() -> ImageCms.ImageCmsTransform:
    return _build(ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")), "LAB")


def _build(profile: ImageCms.ImageCmsProfile, mode: str) -> ImageCms.ImageCmsTransform:
    srgb = ImageCms.createProfile("sRGB")
    # Without its one-pixel cache a transform can be shared between threads.
    return ImageCms.buildTransform(profile, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
