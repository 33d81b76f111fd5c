"""Learning categories, on made-up embeddings in 12 overlapping clusters of 30."""

import numpy as np
import pytest

from devtools.made_index import Made, body, build_index, found
from search import Index

KINDS = np.arange(360) % 12
RIGHT = set((np.flatnonzero(KINDS == 0) + 1).tolist())


def _unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


_draw = np.random.default_rng(0)
CENTRES = _unit(_draw.normal(size=(13, 768)))
EMBEDDINGS = _unit(3 * CENTRES[12] + 0.8 * CENTRES[KINDS] + 2 * _unit(_draw.normal(size=(360, 768))))


@pytest.fixture
def index(tmp_path):
    """Each picture's second person is of its kind, and its first of another."""
    findings = (
        found([body(), body(at=(400, 40))], embedding=EMBEDDINGS[n], appearances=EMBEDDINGS[[n - 1, n]])
        for n in range(len(KINDS))
    )
    build_index(tmp_path, [Made(f"{n}.jpg", findings=each) for n, each in enumerate(findings)]).close()
    with Index(tmp_path) as index:
        index.networks.encode = lambda name: CENTRES[0] if name == "telling" else np.eye(768, dtype="f4")[0]
        yield index


def agreement(results, right=RIGHT):
    ids = set(results.ids.tolist())
    return len(ids & right) / len(ids | right)


def test_answers_to_the_least_sure_pictures_move_the_end_to_where_it_belongs(index):
    index.teach("x", yes=[1, 13], no=[2, 3])
    answered, first = {1, 13, 2, 3}, agreement(index.search("taught:x"))
    for _ in range(3):
        screen = set(index.least_sure("x").ids.tolist())
        assert len(screen - answered) == 12
        index.teach("x", yes=screen & RIGHT, no=screen - RIGHT)
        answered |= screen
    assert first < agreement(index.search("taught:x")) > 0.9


def test_an_answer_overrules_what_was_learned_and_new_pictures_join(index):
    index.teach("x", yes=[*sorted(RIGHT)[:20], 2], no=[349])
    build_index(index.store.folder, [Made("new.jpg", findings=found(embedding=EMBEDDINGS[0]))]).close()
    for loose in (False, True):
        assert {2, 349, 361} & set(index.search("taught:X", loose=loose).ids) == {2, 361}


def test_a_name_that_fits_the_examples_helps(index):
    for name in ("x", "telling"):
        index.teach(name, yes=[1])
    assert agreement(index.search("taught:telling")) > agreement(index.search("taught:x")) + 0.1


def test_a_category_of_people_names_them_and_binds_with_other_terms(index):
    index.teach("x", yes=[(n, 2) for n in sorted(RIGHT)[:12]], no=[(n, 2) for n in range(3, 12)])
    results = index.search("taught:x at:right")
    assert agreement(results) > 0.8
    assert {picture.matched_people for picture in results} == {(2,)}
    assert agreement(index.search("taught:x at:left"), {n + 1 for n in RIGHT}) > 0.8
    assert all(len(picture.matched_people) == 1 for picture in index.least_sure("x"))


def test_an_unknown_category_is_said(index):
    assert [note.text for note in index.search("taught:y").notes] == [
        "No category named “y” has been taught."
    ]
