"""A small collection of real files with made-up findings."""

import os
from dataclasses import replace

import numpy as np
import pillow_heif
from PIL import Image

from db.description import Description
from detector.findings import Box, Joint, Person, Segment
from tests.building import Made, build_index, found

MARKUP = "<img src=x onerror=alert(1)>"
ODD_NAMES = [
    os.fsdecode(b"caf\xe9.jpg"),
    os.fsdecode(b"caf\xe8.jpg"),
    "-rf \"100%\" #1 'a'.jpg",
    f"{MARKUP}\n.jpg",
    "海.jpg",
]
BODY = Person(
    Box(160, 120, 320, 240),
    0.9,
    joints={"head_top": Joint(320, 130, 0.9), "neck": Joint(320, 180, 0.9)},
    segments={"torso": Segment((320, 180), (320, 300), 80)},
    outline=((200, 130, 440, 130, 320, 350),),
    parts=("head", "left_arm"),
)
UNSURE = 30


def _direction(axis):
    return np.eye(768, dtype=np.float32)[axis]


def _beach(taken, **others):
    return Description(keywords=("beach",), taken=taken, **others)


ENTRIES = [
    Made(
        "beach/tide.jpg",
        _beach("2019-07-14T16:02:11", caption="Low tide", camera="Nikon D750"),
        found(2, objects=["dog"], width=1800, height=1200, embedding=_direction(0)),
    ),
    Made("beach/dunes.heic", _beach("2020"), found(width=480, height=640, embedding=_direction(0))),
    Made("beach/swim.jpg", _beach("2019-08-01"), replace(found(1, embedding=_direction(1)), people=(BODY,))),
    Made("beach/fog.jpg", _beach("2016"), found(presence="unsure", embedding=_direction(2))),
    Made("away/boat.jpg", Description(keywords=("boat",)), found(1), state="offline"),
    Made("markup.jpg", Description(title=MARKUP, caption=MARKUP, keywords=(MARKUP,)), found()),
    *(Made(f"odd/{name}", findings=found()) for name in ODD_NAMES),
    *(Made(f"doubts/{n:02}.jpg", findings=found(presence="unsure")) for n in range(UNSURE - 1)),
]
TIDE, DUNES, SWIM, FOG, BOAT, MARKED_UP, FIRST_ODD = range(1, 8)


def build_collection(folder, photos):
    for number, made in enumerate(ENTRIES):
        if made.state == "present":
            path = photos / made.path
            path.parent.mkdir(parents=True, exist_ok=True)
            image = Image.new("RGB", (made.findings.width, made.findings.height), (6 * number, 90, 160))
            (pillow_heif.from_pillow(image) if path.suffix == ".heic" else image).save(path)
    build_index(folder, ENTRIES, root=photos, thumbnails=True).close()
