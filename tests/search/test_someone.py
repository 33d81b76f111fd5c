"""Descriptions of one person. Each made-up person's embedding is that of the words that describe them."""

from dataclasses import replace

import numpy as np
import pytest

from db.description import Description
from detector.networks.text import TextEncoder
from devtools.made_index import Made, body, build_index, found
from search import Index

RED, HELMET = "a woman in a red jacket", "a skier wearing a helmet"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    encoder, folder = TextEncoder(), tmp_path_factory.mktemp("someone")
    anyone, scene, skier, helmet = encoder.encode(["a person", "a photograph", "a skier", HELMET])
    looks = {"bareheaded": 2 * skier - helmet}

    def picture(number, *people, caption=None):
        rows = np.array([looks.get(text, *encoder.encode([text])) for text, _ in people]) - 0.8 * anyone
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        bodies = [body(**{"prominence": "main", **traits}) for _, traits in people]
        findings = replace(found(bodies), embedding=scene, appearances=rows)
        return Made(f"{number}.jpg", Description(caption=caption), findings)

    entries = [
        picture(
            1, ("a man in a suit", {"view": "front"}), (RED, {"view": "back", "prominence": "bystander"})
        ),
        picture(2, ("a man in a suit", {"view": "back"}), (RED, {"view": "front"})),
        picture(3, ("a boy in shorts", {}), caption="A woman's jacket on a red chair"),
        picture(4, (HELMET, {})),
        picture(5, (HELMET, {}), ("bareheaded", {})),
    ]
    build_index(folder, entries).close()
    with Index(folder) as index:
        yield index


def test_a_main_person_comes_before_a_bystander_and_scattered_words_come_last(index):
    results = index.search("woman in a red jacket")
    assert list(results.ids) == [2, 1, 3]
    assert results[0].why[0].people == (2,)


def test_the_description_and_the_view_are_of_one_person(index):
    assert list(index.search("man in a suit seen from behind").ids) == [2]
    assert list(index.search("woman in a red jacket seen from behind").ids) == [1]


@pytest.mark.parametrize("query", ["skier not wearing a helmet", 'someone:"skier without a helmet"'])
def test_a_negation_is_about_that_person(index, query):
    [picture] = index.search(query)
    assert (picture.id, picture.why[0].people) == (5, (2,))


def test_two_who_are_described_are_two_people(index):
    skier = "a skier wearing a helmet"
    assert set(index.search(skier).ids) >= {4}
    assert 4 not in index.search(f"{skier} and a skier in a helmet").ids
    assert 4 in index.search(f'bodies:(someone:"{skier}") bodies:(someone:"a skier in a helmet")').ids
    assert set(index.search(f"a man in a suit and {RED}").ids) == {1, 2}
