"""A picture's pixels at full size, for the formats that save them anew."""

import io

from PIL import ImageCms
from PIL.Image import Image
from PIL.PngImagePlugin import PngInfo

from db.description import Description
from search.export.outcome import LeftOut
from search.export.xmp import packet
from search.picture import Picture

_LEAST_SHARE = 0.9
"""Of the width. A RAW file's pixels may be a few more or fewer than the index says."""
_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def full_size(picture: Picture) -> Image:
    """Upright, in sRGB and with no metadata."""
    image = picture.image()
    if image.width < _LEAST_SHARE * picture.width:
        raise LeftOut(f"only its preview of {image.width} × {image.height} pixels can be decoded")
    return image


def encoded(image: Image, suffix: str, description: Description | None = None) -> bytes:
    """As a `.jpg` or `.png` file that holds `description`, if any, and its colour profile."""
    file, xmp = io.BytesIO(), packet(description) if description else ""
    if suffix == ".jpg":
        try:
            image.save(file, "JPEG", quality=95, subsampling=0, xmp=xmp.encode(), icc_profile=_SRGB)
        except ValueError as error:  # More metadata, or a longer side, than the format holds.
            raise LeftOut(f"it cannot be saved as a JPEG: {error}") from error
    else:
        texts = PngInfo()
        if xmp:
            texts.add_itxt("XML:com.adobe.xmp", xmp)
        image.save(file, "PNG", compress_level=3, pnginfo=texts, icc_profile=_SRGB)
    return file.getvalue()
