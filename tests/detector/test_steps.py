import numpy as np
import pytest

from detector import Detector
from detector.decoding import decode
from detector.steps import VERSIONS, stale_steps, step_versions

NEURAL, CLASSIC = VERSIONS["neural"], VERSIONS["classic"]


@pytest.mark.parametrize(
    ("engine", "stored", "stale"),
    [
        ("neural", {}, {"colour", "people", "embedding"}),
        ("neural", NEURAL, set()),
        ("neural", CLASSIC, {"people", "embedding"}),
        ("neural", {**NEURAL, "colour": "colour/0"}, {"colour"}),
        ("classic", {**CLASSIC, "people": "classic/0"}, {"people"}),
        ("classic", NEURAL, set()),
        ("classic", {**NEURAL, "people": "neural/0"}, set()),
    ],
)
def test_only_stale_steps_run_and_a_weaker_analysis_never_replaces_a_stronger(engine, stored, stale):
    assert stale_steps(engine, stored) == stale


def test_the_colour_step_alone_needs_no_networks(tmp_path):
    findings = Detector(models=tmp_path / "none").analyse(decode(np.zeros((9, 9), np.uint8)), {"colour"})
    assert (list(findings.versions), findings.presence, findings.monochrome) == (["colour"], None, True)
    assert not (tmp_path / "none").exists()


def test_a_thorough_analysis_redoes_only_the_people_and_is_never_undone():
    thorough = step_versions("neural", thorough=True)
    assert stale_steps("neural", NEURAL, thorough=True) == {"people"}
    assert stale_steps("neural", {**thorough, "people": "thorough/0"}, thorough=True) == {"people"}
    assert stale_steps("neural", thorough, thorough=True) == set()
    assert stale_steps("neural", thorough) == stale_steps("classic", thorough) == set()
