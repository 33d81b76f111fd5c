"""The default engine, with its real networks, on real pictures."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

from detector import Detector, UnreadablePicture
from detector.boxes import overlaps
from detector.networks.text import TextEncoder
from detector.record import findings_record, from_json
from detector.steps import Plan
from devtools.made_pictures import exif, save

ASTRONAUT = Image.fromarray(data.astronaut())
HER_BOX = (20, 15, 345, 497)


@pytest.fixture(scope="module")
def detector():
    return Detector()


@pytest.fixture(scope="module")
def astronaut(detector):
    return detector.detect(ASTRONAUT)


def overlap(a, b):
    return overlaps(np.array([a], float), np.array([b], float))[0, 0]


def test_a_person_is_found_counted_and_boxed(astronaut):
    assert (astronaut.presence, astronaut.count) == ("person", 1)
    assert overlap(astronaut.people[0].box, HER_BOX) > 0.85
    assert astronaut.skin.share > 0.02
    assert astronaut.versions == Plan().versions


@pytest.mark.parametrize("tone", ["grey", "#a07850"])
def test_a_person_in_a_grey_or_toned_print_is_found_and_has_no_skin_statistics(detector, tone):
    findings = detector.detect(ImageOps.colorize(Image.fromarray(data.camera()), "black", "white", tone))
    assert (findings.presence, findings.monochrome, findings.skin) == ("person", True, None)


@pytest.mark.parametrize(("picture", "thing"), [(data.chelsea, "cat"), (data.coffee, "cup")])
def test_a_picture_without_people_is_clear_and_lists_its_objects(detector, picture, thing):
    findings = detector.detect(picture())
    assert (findings.presence, findings.count) == ("clear", 0)
    assert thing in {each.name for each in findings.objects}


def test_the_more_prominent_person_comes_first(detector):
    scene = Image.new("RGB", (900, 512), "grey")
    scene.paste(ImageOps.mirror(ASTRONAUT).resize((300, 300)), (30, 212))
    scene.paste(ASTRONAUT, (388, 0))
    near, far = detector.detect(scene).people
    assert far.box.x < 388 < near.box.x


def test_boxes_are_in_the_upright_picture_at_full_size(detector):
    upright = ASTRONAUT.crop((0, 0, 400, 512)).resize((2400, 3072))
    findings = detector.detect(save(upright.rotate(90, expand=True), exif=exif({274: 6})))
    assert (findings.width, findings.height) == (2400, 3072)
    assert overlap(findings.people[0].box, np.multiply(HER_BOX, 6)) > 0.85


@pytest.mark.parametrize(("size", "x", "y"), [((4000, 512), 2200, 0), ((512, 3000), 0, 2400)])
def test_a_person_in_a_panorama_is_found_once(detector, size, x, y):
    panorama = Image.fromarray(data.rocket()).resize(size)
    panorama.paste(ASTRONAUT, (x, y))
    [person] = detector.detect(panorama).people
    assert overlap(person.box, np.add(HER_BOX, (x, y, 0, 0))) > 0.7


def test_a_path_bytes_and_an_array_give_the_same_findings(detector, astronaut, tmp_path):
    ASTRONAUT.save(tmp_path / "a.png")
    for source in (tmp_path / "a.png", (tmp_path / "a.png").read_bytes(), data.astronaut()):
        assert detector.detect(source) == astronaut


@pytest.mark.parametrize(("size", "colour"), [((1, 1), "black"), ((5, 1), "white"), ((640, 480), "tan")])
def test_a_blank_picture_of_any_shape_holds_nobody(detector, size, colour):
    findings = detector.detect(Image.new("RGB", size, colour))
    assert findings.count == 0
    assert np.linalg.norm(findings.embedding) == pytest.approx(1, abs=1e-4)


def test_what_is_no_picture_is_refused(detector):
    with pytest.raises(UnreadablePicture):
        detector.detect(b"not a picture")


def test_an_unknown_engine_is_refused_with_the_choices():
    with pytest.raises(ValueError, match="'neural' or 'classic'"):
        Detector("magic")


def test_words_are_nearest_to_the_picture_that_they_describe(detector, astronaut):
    pictures = [astronaut.embedding, detector.embed(data.chelsea()), detector.embed(data.rocket())]
    words = TextEncoder().encode(["A woman in a SPACE SUIT", "un chat tigré", "rocket on a launch pad"])
    assert (words @ np.transpose(pictures)).argmax(axis=1).tolist() == [0, 1, 2]


def test_any_text_has_an_embedding():
    words = TextEncoder().encode(["", "very " * 500, "caf\udce9 東京 🙂"])
    assert np.linalg.norm(words, axis=1) == pytest.approx(1, abs=1e-4)


def test_the_record_survives_json_and_back(astronaut):
    record = json.loads(json.dumps(findings_record(astronaut)))
    assert findings_record(from_json(json.dumps(record))) == record


def test_importing_the_detector_loads_no_heavy_library():
    code = "import sys, detector; print(*{'numpy', 'PIL', 'cv2', 'onnxruntime'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
