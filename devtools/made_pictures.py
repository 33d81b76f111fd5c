"""Picture files for tests: four flat quarters, so that any turn, mirror or change of colour shows."""

import struct
import zlib
from io import BytesIO

import numpy as np
import pillow_heif
import tifffile
from PIL import Image, ImageCms

QUARTERS = ((200, 40, 40), (40, 180, 60), (50, 60, 200), (220, 210, 60))
"""Top left, top right, bottom left, bottom right."""

_STORED = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE", 6: "ROTATE_90"}
_STORED |= {7: "TRANSVERSE", 8: "ROTATE_270"}


def card(size=(96, 64), orientation=1, colours=QUARTERS):
    """The pixels that a file with this EXIF orientation stores for an upright card of `size`."""
    image = Image.fromarray(np.uint8(colours).reshape(2, 2, 3)).resize(size, Image.Resampling.NEAREST)
    return image.transpose(Image.Transpose[_STORED[orientation]]) if orientation > 1 else image


def quarters(image):
    return np.array(
        [image.getpixel((image.width * x // 4, image.height * y // 4)) for y in (1, 3) for x in (1, 3)]
    )


def shows(image, colours=QUARTERS, within=12):
    return image.mode == "RGB" and np.abs(quarters(image) - colours).max() <= within


def exif(main=(), photo=(), gps=()):
    tags = Image.Exif()
    tags.update(dict(main))
    for pointer, directory in ((0x8769, photo), (0x8825, gps)):
        if directory:
            tags[pointer] = dict(directory)
    return tags.tobytes()


def save(image, format="JPEG", **options):
    file = BytesIO()
    if format == "HEIC":
        pillow_heif.from_pillow(image).save(file, **{"enc_params": {"preset": "ultrafast"}, **options})
    else:
        image.save(file, {"JP2": "JPEG2000"}.get(format, format), **options)
    return file.getvalue()


def tiff(array, **options):
    file = BytesIO()
    tifffile.imwrite(file, array, metadata=None, **options)
    return file.getvalue()


def dng(size=(96, 64), orientation=1, preview=None, tags=(), picture=None):
    """A Bayer mosaic of the card, or of `picture`. `preview` is a picture, as the sensor lies."""
    light = (np.asarray(picture or card(size, orientation)) / 255) ** 2.2 * 4095
    rows, columns = np.indices(light.shape[:2])
    mosaic = light[rows, columns, rows % 2 + columns % 2].astype(np.uint16)
    xyz_to_srgb = (32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570)
    main = [
        (274, "H", 1, orientation),
        (271, "s", 0, "Acme"),
        (272, "s", 0, "One"),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50721, "2i", 9, [part for value in xyz_to_srgb for part in (value, 10000)]),
        (50728, "2I", 3, (1,) * 6),
        *tags,
    ]
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "H", 1, 4095)]
    file = BytesIO()
    with tifffile.TiffWriter(file) as writer:
        if preview:
            shape = (preview.height, preview.width, 3)
            options = {
                "shape": shape,
                "dtype": "uint8",
                "rowsperstrip": preview.height,
                "photometric": "ycbcr",
            }
            writer.write(
                iter([save(preview)]),
                compression="zlib",
                subfiletype=1,
                subifds=1,
                extratags=main,
                metadata=None,
                **options,
            )
        writer.write(mosaic, photometric="cfa", extratags=sensor + ([] if preview else main), metadata=None)
    if preview:  # tifffile passes ready-made bytes through, but only under the name of a codec that it has.
        file.seek(0)
        with tifffile.TiffFile(file) as written:
            written.pages[0].tags["Compression"].overwrite(tifffile.COMPRESSION.JPEG)
    return file.getvalue()


def psd(image, depth=8, packed=True, large=False, resources=()):
    """A Photoshop file without layers. `resources` are pairs of a number and its bytes."""
    samples = np.atleast_3d(np.asarray(image)).transpose(2, 0, 1)
    samples = 255 - samples if image.mode == "CMYK" else samples
    deep = {8: samples, 16: samples.astype(int) * 257, 32: (samples / 255) ** 2.2}[depth]
    rows = [row.tobytes() for plane in deep.astype({8: "u1", 16: ">u2", 32: ">f4"}[depth]) for row in plane]
    if packed:  # Every byte as a run of one.
        rows = [b"".join(bytes([0, byte]) for byte in row) for row in rows]
        rows = [len(row).to_bytes(4 if large else 2) for row in rows] + rows
    mode = {"L": 1, "RGB": 3, "CMYK": 4}[image.mode]
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1 + large, len(samples), *image.size[::-1], depth, mode)
    block = b"".join(
        struct.pack(">4sHHI", b"8BIM", number, 0, len(body)) + body + bytes(len(body) % 2)
        for number, body in resources
    )
    sections = bytes(4) + len(block).to_bytes(4) + block + bytes(8 if large else 4)
    return b"".join([header, sections, int(packed).to_bytes(2), *rows])


def swapped_profile():
    """An RGB profile whose red is sRGB's green, and whose green is sRGB's red."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"....").replace(b"gXYZ", b"rXYZ").replace(b"....", b"gXYZ")


def with_segment(jpeg, marker, body):
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body + jpeg[2:]


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def with_chunk(png, kind, body):
    """After the pixels, where Pillow finds it only by decoding them."""
    return png[:-12] + chunk(kind, body) + png[-12:]


def box(kind, body):
    return struct.pack(">I", len(body) + 8) + kind + body


def xmp(body="", attributes=""):
    namespaces = {
        "dc": "http://purl.org/dc/elements/1.1/",
        "xmp": "http://ns.adobe.com/xap/1.0/",
        "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
        "photoshop": "http://ns.adobe.com/photoshop/1.0/",
        "exif": "http://ns.adobe.com/exif/1.0/",
        "lr": "http://ns.adobe.com/lightroom/1.0/",
        "digiKam": "http://www.digikam.org/ns/1.0/",
        "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
        "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
        "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
        "MP": "http://ns.microsoft.com/photo/1.2/",
        "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
        "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    }
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in namespaces.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f"<rdf:Description {declared} {attributes}>{body}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def bag(name, *items, kind="Bag"):
    return (
        f"<{name}><rdf:{kind}>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:{kind}></{name}>"
    )
