"""JPEG XL: a codestream, bare or in boxes. Its own header gives the orientation; EXIF's does not count."""

from detector.decoding.containers.boxes import box, boxes
from detector.decoding.containers.container import Bytes, Container
from detector.decoding.containers.directories import Exif

_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
_MOST_INFLATED = 8 * 2**20


def read(data: memoryview, container: Container) -> None:
    coded: list[Bytes] = [] if data[0] == 0 else [data]
    metadata: dict[bytes, bytes] = {}
    for kind, body in boxes(data) if data[0] == 0 else ():
        if kind in (b"jxlc", b"jxlp"):
            coded.append(body[4:] if kind == b"jxlp" else body)
        elif kind in (b"Exif", b"xml "):
            metadata[kind] = bytes(body)
        elif kind == b"brob" and (inner := bytes(body[:4])) in {b"Exif", b"xml "} - metadata.keys():
            metadata[inner] = _inflate(bytes(body[4:]))
    container.exif = Exif.parse(metadata.get(b"Exif", b""))
    container.xmp += filter(None, [metadata.get(b"xml ")])
    container.coded = coded
    container.turned_by_decoder = True
    _read_header(_Bits(b"".join(part[:16] for part in coded)[2:16]), container)


def strip(data: memoryview, container: Container) -> list[Bytes]:
    shown = (b"JXL ", b"ftyp", b"jxll", b"jxlc", b"jxlp")
    return [data] if data[0] else [box(kind, body) for kind, body in boxes(data) if kind in shown]


def _inflate(packed: bytes) -> bytes:
    try:
        import brotli
    except ImportError:  # It comes with the same extra as the decoder, whose absence is reported.
        return b""
    try:
        return bytes(brotli.Decompressor().process(packed, output_buffer_limit=_MOST_INFLATED))
    except brotli.error:
        return b""


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")

    def take(self, count: int) -> int:
        self._rest, value = divmod(self._rest, 1 << count)
        return value


def _read_header(bits: _Bits, container: Container) -> None:
    in_eights = bits.take(1)

    def side() -> int:
        return 8 * (bits.take(5) + 1) if in_eights else bits.take((9, 13, 18, 30)[bits.take(2)]) + 1

    height = side()
    if ratio := bits.take(3):
        across, down = _RATIOS[ratio - 1]
        container.size = height * across // down, height
    else:
        container.size = side(), height
    all_default = bits.take(1)
    if not all_default and bits.take(1):
        container.orientation = bits.take(3) + 1
        # A size for display or a preview would come before the mark of an animation; both are rare.
        container.partial = bits.take(3) > 0
