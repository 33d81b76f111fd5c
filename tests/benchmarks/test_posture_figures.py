import csv
from pathlib import Path

from benchmarks.posture import outcome, precision_and_recall
from detector.posture.words import POSES, SHOTS, VIEWS
from devtools.datasets import Labelled
from devtools.posture_labels import LABELS, SEATED_UNSEEN, Sitter

PICTURE = Labelled(Path("scenes/images/a.jpg"), {"width": 400, "height": 400}, [])
RECORD = {
    "width": 400,
    "people": [{"box": [0, 0, 50, 200], "poses": ["sitting"], "shot": "full", "view": None}],
}


def sitter(*box):
    return Sitter(PICTURE, {"id": 1, "bbox": box}, {}, None)


def test_a_missed_person_costs_recall_and_a_wrong_word_precision():
    found, missed = sitter(0, 0, 50, 190), sitter(300, 0, 50, 200)
    people = [(found, {"sitting"}), (found, {"standing"}), (missed, {"sitting"}), (missed, {"sitting"})]
    figures = precision_and_recall("sitting", [outcome(*person, RECORD) for person in people])
    assert (figures["sitting precision"], round(figures["sitting recall"])) == (50, 33)


def test_a_short_labelled_box_is_distant_whatever_is_in_frame():
    assert outcome(sitter(0, 0, 50, 99), {"full", "front"}, RECORD)[0] == {"distant", "front"}


def test_the_labels_use_known_words_and_keep_the_test_sets_apart():
    for split, path in LABELS.items():
        rows = list(csv.DictReader(path.read_text().splitlines()))
        assert {row["set"].endswith("-train") for row in rows} == {split == "train"}
        assert {word for row in rows for word in row["words"].split()} <= {
            *POSES,
            *SHOTS,
            *VIEWS,
            SEATED_UNSEEN,
        }
