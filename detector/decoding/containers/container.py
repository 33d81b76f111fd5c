"""What every format's reader fills in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from detector.decoding.containers.directories import Exif

Bytes = bytes | memoryview
Property = tuple[bytes, Bytes]


class Grid(NamedTuple):
    """A HEIC picture that is stored as tiles, all coded alike."""

    tiles: list[list[memoryview]]
    """The parts of each tile's data, row by row."""
    tile_properties: Sequence[Property]
    colour_properties: Sequence[Property]


class Flattened(NamedTuple):
    """The copy of all its layers in one that a Photoshop file ends with."""

    mode: str
    depth: int
    packed: bool
    channels: list[memoryview]
    palette: bytes


@dataclass
class Container:
    format: str
    size: tuple[int, int] = (0, 0)
    """As stored, before `orientation`."""
    orientation: int = 1
    """What makes the stored picture upright, as an EXIF orientation from 1 to 8."""
    turned_by_decoder: bool = False
    partial: bool = False
    """It has pages or frames besides the one that is decoded, or it is cut short, or a mere preview."""
    coded: Iterable[Bytes] = ()
    """The image data without the metadata. May be lazy: iterate once."""
    stream: list[Bytes] = field(default_factory=list)
    """The file without its metadata, for a decoder that would trip over that; empty for the others."""
    previews: list[Bytes] = field(default_factory=list)
    """What may be JPEG pictures inside a RAW file."""
    grid: Grid | None = None
    flattened: Flattened | None = None
    page: dict[str, int] = field(default_factory=dict)
    """Where a TIFF's picture lies, if a thumbnail comes first: its `page`, or its `subifd` under that."""
    cover: "Container | None" = None
    """That thumbnail, whose size, orientation and profile stand in the picture's hash."""
    rare_coding: bool = False
    """Of a TIFF: one that Pillow reads and libvips does not."""

    profile: bytes | None = None
    colour_space: tuple[int, int] | None = None
    """Without an ICC `profile`: the code points of ITU-T H.273 for the primaries and the transfer curve."""

    exif: Exif = field(default_factory=Exif)
    xmp: list[bytes] = field(default_factory=list)
    iptc: bytes = b""
    photoshop: bytes = b""
    """Photoshop's image resources, which wrap IPTC."""
    texts: dict[str, bytes] = field(default_factory=dict)
    """A PNG file's plain texts, by keyword."""

    @property
    def upright_size(self) -> tuple[int, int]:
        width, height = self.size
        return (height, width) if self.orientation > 4 else (width, height)
