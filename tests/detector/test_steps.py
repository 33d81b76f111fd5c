from dataclasses import fields, replace
from pkgutil import resolve_name

import numpy as np
import pytest

from detector import Detector, Findings, ModelsUnavailable, Person, steps
from detector.decoding import decode
from detector.steps import STEPS, Plan, Step, Strength, given, is_stale

NEURAL, CLASSIC, THOROUGH = Plan(), Plan.of("classic"), Plan.of(thorough=True)
RELEASED = {"colour": "colour/1", "people": "thorough/2", "embedding": "siglip2/1", "thumbnail": "webp/1"}
BLANK = np.zeros((9, 9), np.uint8)


def test_each_step_names_a_function_real_fields_and_earlier_steps():
    names = {each.name for kind in (Findings, Person) for each in fields(kind)}
    for number, step in enumerate(STEPS):
        assert callable(resolve_name(step.function))
        assert set(step.gives) <= names
        assert set(step.needs) <= {earlier.name for earlier in STEPS[:number]}


@pytest.mark.parametrize(
    ("plan", "stored", "stale"),
    [
        (NEURAL, {}, set(NEURAL.steps)),
        (NEURAL, NEURAL.versions, set()),
        (NEURAL, CLASSIC.versions, NEURAL.steps.keys() - {"colour"}),
        (NEURAL, NEURAL.versions | {"colour": "colour/0"}, {"colour"}),
        (NEURAL, THOROUGH.versions, set()),
        (CLASSIC, CLASSIC.versions | {"people": "classic/0"}, {"people", "prominence"}),
        (CLASSIC, NEURAL.versions | {"people": "neural/0"}, set()),
        (Plan.of(quick=True), NEURAL.versions | {"people": "neural/0"}, set()),
    ],
)
def test_only_stale_steps_run_and_a_weaker_analysis_never_replaces_a_stronger(plan, stored, stale):
    assert plan.keeping(stored).stale(stored) == stale


def test_a_stale_thorough_analysis_is_redone_thoroughly_and_keeps_its_embedding():
    stored = THOROUGH.versions | {"people": "thorough/0"}
    assert is_stale(stored)
    assert NEURAL.keeping(stored) == THOROUGH
    assert {"people", "embedding"} & THOROUGH.stale(stored) == {"people"}


def test_what_the_first_release_stored_is_understood():
    assert steps.strength(RELEASED) is Strength.THOROUGH
    assert given(RELEASED) >= {"objects", "embedding", "skin"}
    assert not given(RELEASED) & {"faces", "appearances"}
    assert "objects" not in given({"people": "classic/1"})
    assert "embedding" not in given({"embedding": "siglip2/0"})


def test_the_colour_step_alone_needs_no_networks_and_keeps_what_is_known(tmp_path):
    known = Findings(9, 9, versions={"people": "neural/2"}, presence="unsure")
    [found] = Detector(models=tmp_path / "none").analyse_many([decode(BLANK)], {"colour"}, [known])
    assert (list(found.versions), found.presence, found.monochrome) == (["people", "colour"], "unsure", True)
    assert not (tmp_path / "none").exists()


def everything_is_space(work):
    return replace(work.found, space=("top",))


def test_a_new_optional_step_needs_only_its_declaration_and_is_remembered(monkeypatch):
    function = f"{__name__}:everything_is_space"
    new = Step("sky", "sky/1", Strength.QUICK, function, ("space",), needs=("people",), optional=True)
    monkeypatch.setattr(steps, "STEPS", (*STEPS, new))
    monkeypatch.setattr(steps, "OPTIONAL", ("sky",))
    assert "sky" not in Detector("classic").detect(BLANK).versions
    found = Detector("classic", sky=True).detect(BLANK)
    assert found.space == ("top",)
    assert "sky" in Plan().keeping(found.versions).stale(found.versions)
    monkeypatch.setattr(steps, "STEPS", (*STEPS, replace(new, library="not_installed")))
    with pytest.raises(ModelsUnavailable, match="sky step needs the extra"):
        Detector("classic", sky=True).prepare()


def test_a_picture_with_unexamined_pages_is_never_clear():
    detector = Detector()
    assert detector.analyse(decode(BLANK)).presence == "clear"
    assert detector.analyse(replace(decode(BLANK), partial=True)).presence == "unsure"
