"""Small collections: real files with made-up findings, made-up bodies, and photographs that are analysed."""

import os
from dataclasses import replace

import numpy as np
import pillow_heif
from PIL import Image
from skimage import data

from db.description import Description
from detector import Detector
from detector.findings import Box, Joint, Person, Segment
from detector.silhouette import figure_outline
from devtools.made_index import SITTING, STANDING, WAVING, Made, body, build_index, found
from devtools.made_pictures import save
from tests.detector.silhouette import figures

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
    inferred=("head_top",),
    segments={"torso": Segment((320, 180), (320, 300), 80)},
    outline=((200, 130, 440, 130, 320, 350),),
)
UNSURE = 30


def _direction(axis):
    return np.eye(768, dtype=np.float32)[axis]


def _beach(taken, **others):
    return Description(keywords=("beach",), taken=taken, **others)


ENTRIES = [
    Made(
        "beach/tide.jpg",
        _beach(
            "2019-07-14T16:02:11",
            caption="Low tide",
            camera="Nikon D750",
            creator=("Studio, North",),
            city="St Ives",
            country="England",
        ),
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


def plugged_in(root, name):
    """A running site takes a folder that holds none of its files for one that is unplugged."""
    root.mkdir()
    (root / name).touch()
    return root


def build_collection(folder, photos):
    for number, made in enumerate(ENTRIES):
        if made.state == "present":
            path = photos / made.path
            path.parent.mkdir(parents=True, exist_ok=True)
            image = Image.new("RGB", (made.findings.width, made.findings.height), (6 * number, 90, 160))
            (pillow_heif.from_pillow(image) if path.suffix == ".heic" else image).save(path)
    build_index(folder, ENTRIES, root=photos, thumbnails=True).close()


STANDS, SITS, CHEERS, POINTS_LEFT, POINTS_RIGHT, PAIR, DRAWN = range(1, 8)
_CHEERING = WAVING | {"right_elbow": (-15, 20), "right_wrist": (-30, -35)}
_POINTING = STANDING | {"left_elbow": (160, 55), "left_wrist": (225, 50)}
_POINTING_BACK = STANDING | {"right_elbow": (-40, 55), "right_wrist": (-105, 50)}


def drawing():
    return Image.fromarray(figures.painted(figures.person()))


def build_posed(folder):
    def person(joints, *poses, x=200):
        return body(joints, at=(x, 60), poses=poses, shot="full", view="front")

    people = {
        "stands": [person(STANDING, "standing")],
        "sits": [person(SITTING, "sitting")],
        "cheers": [person(_CHEERING, "standing", "arms-raised")],
        "points left": [person(_POINTING, "standing")],
        "points right": [person(_POINTING_BACK, "standing")],
        "pair": [person(_CHEERING, "standing", "arms-raised", x=60), person(SITTING, "sitting", x=350)],
    }
    entries = [Made(f"{name}.jpg", findings=found(each)) for name, each in people.items()]
    drawn = Person(
        Box(100, 20, 190, 365), 0.9, outline=figure_outline(np.asarray(drawing())), parts=("head",)
    )
    entries.append(Made("drawn.jpg", findings=found([drawn], width=400, height=400)))
    root = plugged_in(folder.with_name(f"{folder.name} photos"), "drawn.jpg")
    build_index(folder, entries, root=root, thumbnails=True).close()


ASTRONAUT, CAMERAMAN, CAT = range(1, 4)


def photograph(name):
    """One of scikit-image's as a JPEG, but not the very file that is indexed."""
    return save(Image.fromarray(getattr(data, name)()), quality=70)


def build_real(folder, photos):
    detector, entries = Detector(threads=1), []
    for name in ("astronaut", "camera", "chelsea"):
        Image.fromarray(getattr(data, name)()).save(path := photos / f"{name}.jpg", quality=92)
        findings = found(embedding=detector.embed(path)) if name == "chelsea" else detector.detect(path)
        entries.append(Made(path.name, findings=findings))
    build_index(folder, entries, root=photos, thumbnails=True).close()
