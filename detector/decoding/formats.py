"""Which files are pictures, by their first bytes and by their names, and which cannot be read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from detector.errors import UnreadablePicture

MAX_PIXELS = 300_000_000

HEAD = 64
"""The number of bytes that `holds_picture` needs."""

RAW_FORMATS = frozenset(
    {"3FR", "ARW", "CR2", "CR3", "CRW", "DNG", "ERF", "IIQ", "KDC", "MEF", "MRW", "NEF", "ORF", "PEF", "RAF"}
    | {"RAW", "RW2", "SRW", "X3F"}
)

_EXTENSIONS = frozenset(
    {"jpg", "jpeg", "jpe", "jfif", "mpo", "png", "apng", "webp", "tif", "tiff", "gif", "bmp", "jxl"}
    | {"heic", "heif", "hif", "avif", "jp2", "j2k", "j2c", "jpf", "jpx", "psd", "psb"}
    | {"dcr", "fff", "mos", "nrw", "rwl", "sr2", "srf"}
    | {name.lower() for name in RAW_FORMATS}
)

# The first match counts. Most RAW formats begin as TIFF and are told apart later.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "CR3": rb"....ftypcrx ",
    "AVIF": rb"....ftyp(?:....)*?avi[fs]",
    "HEIC": rb"....ftyp(?:....)*?(?:hei[cxms]|mif1)",
    "JP2": rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    "JXL": rb"\0\0\0\x0cJXL \r\n\x87\n|\xff\x0a",
    "PSD": rb"8BPS\0[\x01\x02]",
    "ORF": rb"IIR[OS]\x08\0|MMOR\0\0",
    "RW2": rb"IIU\0",
    "RAF": rb"FUJIFILMCCD-RAW",
    "CRW": rb"II....HEAPCCDR",
    "MRW": rb"\0MRM",
    "X3F": rb"FOVb",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%s>%s)" % (name.encode(), pattern) for name, pattern in _SIGNATURES.items()), re.DOTALL
)


def is_picture_name(name: str) -> bool:
    """Whether the extension promises a picture. Only the content can keep that promise."""
    _, dot, extension = name.rpartition(".")
    return bool(dot) and extension.lower() in _EXTENSIONS


def holds_picture(head: bytes) -> bool:
    """Whether a file that begins with these `HEAD` bytes is in a picture format, whatever its name."""
    return _SIGNATURE.match(head, 0, HEAD) is not None


def family(head: bytes) -> str:
    """The format as far as the first bytes tell it."""
    match = _SIGNATURE.match(head, 0, HEAD)
    if match is None:
        raise UnreadablePicture("not a picture in a known format" if head else "the file is empty")
    return str(match.lastgroup)


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise UnreadablePicture("the picture has no pixels")
    if width * height > MAX_PIXELS:
        limit = f"{MAX_PIXELS // 10**6} megapixels"
        raise UnreadablePicture(f"the picture is too large: {width} x {height}, and the limit is {limit}")


@contextmanager
def as_unreadable(format: str) -> Iterator[None]:
    """Turns whatever a parser or codec raises into the detector's own error."""
    try:
        yield
    except UnreadablePicture:
        raise
    except MemoryError as error:
        raise UnreadablePicture(f"not enough memory to decode this {format} picture") from error
    except Exception as error:  # On damaged input the codecs raise nearly every type there is.
        cause = error.args[0].decode() if error.args and isinstance(error.args[0], bytes) else str(error)
        raise UnreadablePicture(f"damaged or unsupported {format} file: {' '.join(cause.split())}") from error
