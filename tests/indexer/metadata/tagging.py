"""Small JPEG files that carry given metadata."""

import struct

from devtools.made_pictures import bag, card, save, with_segment, xmp

JPEG = save(card())
ORIGINAL, DIGITISED = 0x9003, 0x9004


def iim(*datasets):
    return b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(text)) + text for number, text in datasets)


def jpeg(tags=None, packet=None, iptc=None, digest=None):
    data = with_segment(JPEG, 0xE1, b"http://ns.adobe.com/xap/1.0/\0" + packet) if packet else JPEG
    resources = b"".join(
        struct.pack(">4sHHI", b"8BIM", number, 0, len(body)) + body + bytes(len(body) % 2)
        for number, body in ((0x404, iptc), (0x425, digest))
        if body
    )
    data = with_segment(data, 0xED, b"Photoshop 3.0\0" + resources)
    return with_segment(data, 0xE1, tags) if tags else data


def caption(text):
    return xmp(bag("dc:description", text, kind="Alt"))


def windows(text):
    return text.encode("utf-16-le") + b"\0\0"
