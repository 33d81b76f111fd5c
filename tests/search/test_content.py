"""Searching by look: with the real networks on real pictures, and with made-up embeddings in bulk."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from skimage import data

from db.description import Description
from detector import Detector
from detector.decoding import decode
from detector.networks.text import TextEncoder
from devtools.made_index import Made, build_index, found
from search import Index, QueryError
from search.caches import vectors
from search.content.cutoff import cutoffs

NAMES = ["astronaut", "chelsea", "coffee", "rocket"]


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    root, detector, entries = tmp_path_factory.mktemp("photos"), Detector(threads=1), []
    for name in NAMES:
        Image.fromarray(getattr(data, name)()).save(root / f"{len(entries) + 1}.png")
        keywords = ("cat",) if name == "rocket" else ()
        path = root / f"{len(entries) + 1}.png"
        entries.append(Made(path.name, Description(keywords=keywords), detector.detect(path)))
    build_index(root / "index", [*entries, Made("waiting.png")], root=root).close()
    with Index(root / "index") as index:
        yield index, root, np.array([each.findings.embedding for each in entries])


def test_words_find_what_a_picture_shows_and_results_end(photos):
    index, *_ = photos
    assert list(index.search('looks:"a cup of coffee"').ids) == [3]
    assert not index.search("looks:tractor")
    assert [note.kind for note in index.search("looks:tractor").notes] == ["unanalysed", "loose"]
    assert list(index.search("one person in a space suit").ids) == [1]


def test_a_text_that_is_encoded_ahead_is_the_same_and_encoded_once(photos):
    networks = photos[0].networks
    first = networks.encode("a red tractor")
    networks.encode.cache_clear()
    networks.encode_ahead(["a red tractor"])
    again = networks.encode("a red tractor")
    assert np.array_equal(again, first)
    assert networks.encode("a red tractor") is again


def test_a_keyword_hit_comes_before_a_look_alike(photos):
    rocket, cat = photos[0].search("cat")
    assert (rocket.id, cat.id) == (4, 2)
    assert [reason.kind for reason in rocket.why] == ["words"]
    assert cat.why[-1].text.startswith("looks like “cat”")
    assert list(photos[0].search("looks:cat").ids) == [2]


def test_a_name_in_the_metadata_lifts_the_look_alikes_that_have_it(photos, tmp_path):
    cat = found(embedding=photos[2][1])
    entries = [Made("a.jpg", findings=cat), Made("b.jpg", Description(names=("Ada",)), cat)]
    first, second = _with_networks(tmp_path, entries, photos[0]).search("Ada, a tabby cat")
    assert (first.id, second.id, first.why[0].text) == (2, 1, "name: Ada")


def test_not_is_the_complement_also_in_a_loose_search(photos):
    for loose in (False, True):
        assert sorted(photos[0].search("-looks:cat", loose=loose).ids) == [1, 3, 4, 5]


def test_a_loose_search_ranks_every_picture_by_its_cosine_to_the_text_as_typed(photos):
    index, _, embeddings = photos
    cosines = embeddings @ TextEncoder(threads=1).encode(['Two people, NOT a "rocket": 2019.'])[0]
    results = index.search('looks:"Two people, NOT a \\"rocket\\": 2019."', loose=True)
    assert list(results.ids) == list(np.argsort(-cosines) + 1)


def test_like_takes_an_id_a_person_a_path_or_an_upload(photos, tmp_path):
    index, root, _ = photos
    Image.fromarray(data.chelsea()[::2, ::-2]).save(outside := tmp_path / "a cat (2).jpg")
    upload = index.add_example(outside.read_bytes())
    for example in ("2", f'"{root / "2.png"}"', f'"{outside}"', upload):
        assert list(index.search(f"like:{example}").ids) == [2]
    assert index.search("like:1#1", loose=True)[0].id == 1
    for example, said in [
        ("99", "no picture 99"),
        ("1#9", "no person 9"),
        ("upload-00", "no longer"),
        ("x.jpg", "no file"),
    ]:
        with pytest.raises(QueryError, match=said) as caught:
            index.search(f"id:>0 like:{example}")
        assert caught.value.position == 6


def test_without_outside_files_like_tells_nothing_about_them(photos, tmp_path):
    _, root, _ = photos
    Image.new("RGB", (9, 9)).save(tmp_path / "there.png")
    index, messages = Index(root / "index", outside_files=False, models=tmp_path / "none"), set()
    assert list(index.search(f'like:"{root / "2.png"}"').ids) == [2]
    for name in ("there.png", "absent.png"):
        with pytest.raises(QueryError) as caught:
            index.search(f'like:"{tmp_path / name}"')
        messages.add(caught.value.message)
    assert len(messages) == 1


def test_an_index_with_no_embeddings_says_so_and_needs_no_model(album):
    for query in ("looks:beach", "like:1", "walrus"):
        results = album.search(query, loose=True)
        assert not results
        assert "only metadata is searched" in results.notes[0].text
    assert not (album.store.folder / "no-models").exists()


def _unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def test_embeddings_of_another_version_are_never_ranked(tmp_path):
    current = found(embedding=_unit(np.ones(768)))
    older = replace(current, versions={"people": "neural/1", "embedding": "siglip2/0"})
    build_index(tmp_path, [Made("a.jpg", findings=current), Made("b.jpg", findings=older)]).close()
    results = Index(tmp_path).search("like:1", loose=True)
    assert list(results.ids) == [1]
    assert [(note.kind, note.count) for note in results.notes] == [("engine", 1)]


def test_a_large_collection_ranks_from_codes_as_exactly_as_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "EXACT_LIMIT", 1000)
    monkeypatch.setattr(vectors, "_LATE_LIMIT", 100)
    draw = np.random.default_rng(0)
    embeddings = _unit(draw.normal(size=(1800, 30)) @ draw.normal(size=(30, 768)) + 3).astype(np.float16)

    def write(rows):
        entries = [Made(f"{n}.jpg", findings=found(int(n % 50 == 0), embedding=embeddings[n])) for n in rows]
        build_index(tmp_path, entries).close()

    def check(index, size):
        exact = np.argsort(-embeddings[:size].astype(np.float32) @ embeddings[7].astype(np.float32)) + 1
        ranked = index.search("like:8", loose=True).ids
        assert list(ranked[:50]) == list(exact[:50])
        assert sorted(ranked) == sorted(exact)
        assert list(index.search("like:8 people:1", loose=True).ids) == [n for n in exact if n % 50 == 1]
        ended = index.search("like:8").ids
        cosines = embeddings[:size].astype(np.float32) @ embeddings[7].astype(np.float32)
        assert 0 < len(ended) == np.count_nonzero(cosines >= cutoffs()["picture"].floor)
        assert list(ended) == list(exact[: len(ended)])
        with monkeypatch.context() as few:  # As if the results were too many to check them all.
            few.setattr(vectors, "_ALL_CHECKED", 1)
            few.setattr(vectors, "_CHECKED", 1)
            estimated = index.search("like:8").ids
        assert estimated[0] == 8
        assert set(estimated) <= set(exact[: 3 * len(ended)])

    write(range(1600))
    index = Index(tmp_path)
    check(index, 1600)
    for changed, size in ((range(20), 1600), ([*range(7, 60), *range(1600, 1800)], 1800)):
        embeddings[changed] = embeddings[changed[::-1]]
        write(changed)
        check(index, size)
        check(Index(tmp_path), size)


def test_copies_are_grouped_though_resized_or_recompressed(tmp_path):
    def made(name, image, quality=90):
        image.save(stream := io.BytesIO(), "JPEG", quality=quality)
        colour = Detector("classic").analyse(decode(stream.getvalue()), ["colour"])
        return Made(name, findings=colour)

    cat, cup = Image.fromarray(data.chelsea()), Image.fromarray(data.coffee())
    entries = [
        made("cat.jpg", cat),
        made("cup.jpg", cup),
        made("rocket.jpg", Image.fromarray(data.rocket())),
        made("small cat.jpg", cat.resize((225, 150))),
        made("poor cup.jpg", cup, quality=25),
        made("white.jpg", Image.new("RGB", (64, 64), "white")),
        made("black.jpg", Image.new("RGB", (64, 64), "black")),
    ]
    build_index(tmp_path, entries).close()
    results = Index(tmp_path).search("is:duplicate")
    assert list(results.ids) == [1, 4, 2, 5]
    assert results[0].why[0].text == "near copy of 4"


def test_results_grow_with_the_pictures_of_a_faint_thing_and_never_leap():
    draw, cutoff = np.random.default_rng(0), cutoffs()["text"]
    chance, faint = cutoff.floor + draw.exponential(cutoff.decay, 1000), draw.normal(0.095, 0.01, 12_000)
    collections = [np.append(chance, faint[:count]) for count in range(0, len(faint) + 1, 200)]
    totals = [np.count_nonzero(each >= cutoff.end(each, 10**6)) for each in collections]
    assert np.abs(np.diff(totals)).max() <= 3 * 200
    assert totals[10] > 300
    assert totals[-1] > 10_000


def test_a_word_that_fits_many_pictures_finds_them_at_lower_cosines(photos, tmp_path):
    shown = [("a woman", 1), ("a woman", 0), ("Outdoors", 0), ("tractor", 0)]
    made = (
        found(people, embedding=_faintly(photos[0].networks.encode(text), 0.06)) for text, people in shown
    )
    faint = _with_networks(
        tmp_path, [Made(f"{n}.jpg", findings=each) for n, each in enumerate(made)], photos[0]
    )
    assert [n in faint.search(text).ids for n, (text, _) in enumerate(shown, 1)] == [True, False, True, False]


def test_the_cut_off_stays_put_as_more_of_the_same_is_added():
    draw, cutoff = np.random.default_rng(0), cutoffs()["text"]
    cosines = np.where(draw.random(10**6) < 0.03, 0.11, 0.02) + draw.normal(0, 0.015, 10**6)
    small = np.mean([cutoff.end(each, 1000) for each in cosines[:50_000].reshape(50, 1000)])
    assert cutoff.floor < small == pytest.approx(cutoff.end(cosines, 10**6), abs=0.002)


@pytest.mark.parametrize("size", [500, 20_000, 10**6])
def test_an_absent_thing_finds_little_in_any_collection_and_a_rare_one_is_kept(size):
    draw, cutoff = np.random.default_rng(0), cutoffs()["text"]
    chance = cutoff.floor + draw.exponential(cutoff.decay, size // 1000)
    assert np.count_nonzero(chance >= cutoff.end(chance, size)) <= 10 + size // 4000
    rare = draw.normal(0.11, 0.004, 1 + size // 50_000)
    assert np.mean(rare >= cutoff.end(np.append(chance, rare), size)) > 0.95


def _faintly(query, cosine, seed=0):
    other = np.random.default_rng(seed).normal(size=768)
    return cosine * query + (1 - cosine**2) ** 0.5 * _unit(other - (other @ query) * query)


def _with_networks(folder, entries, other):
    build_index(folder, entries).close()
    index = Index(folder)
    index.networks.encode = other.networks.encode  # One text network is enough.
    return index


def test_names_and_nonsense_have_no_look_alikes_but_rare_and_foreign_words_do(photos, tmp_path):
    unseen, seen = (
        ["Sarah", "Tobias", "xyzzyq", "IMG_0042", "Anna Weber"],
        ["narwhal", "Eichhörnchen", "plage"],
    )
    encode = photos[0].networks.encode
    entries = [
        Made(f"{n}.jpg", findings=found(embedding=encode(each))) for n, each in enumerate(seen + unseen)
    ]
    index = _with_networks(tmp_path, [*entries, Made("z.jpg", Description(names=("Sarah",)))], photos[0])
    assert [list(index.search(text).ids) for text in unseen] == [[9], [], [], [], []]
    assert [index.search(text)[0].id for text in seen] == [1, 2, 3]
    assert index.search("looks:Sarah")[0].id == 4


def test_a_folders_name_ranks_below_what_a_picture_shows(photos, tmp_path):
    street = photos[0].networks.encode("street")
    entries = [
        Made("Street/bedroom.jpg", findings=found(embedding=_faintly(street, 0.02))),
        Made("a.jpg", findings=found(embedding=_faintly(street, 0.1))),
    ]
    assert list(_with_networks(tmp_path, entries, photos[0]).search("street with no people").ids) == [2, 1]


@pytest.mark.parametrize(("text", "strong"), [("street", 0.12), ("table", 0.1), ("uniform", 0.085)])
def test_the_fainter_pictures_of_a_common_thing_are_found(photos, tmp_path, text, strong):
    query, cosines = photos[0].networks.encode(text), [*[strong] * 8, 0.075, 0.045]
    entries = [
        Made(f"{n}.jpg", findings=found(embedding=_faintly(query, c, n))) for n, c in enumerate(cosines)
    ]
    assert len(_with_networks(tmp_path, entries, photos[0]).search(text)) == 9


def test_a_person_of_a_replaced_file_is_no_example(photos, tmp_path):
    Image.fromarray(data.astronaut()).save(tmp_path / "a.png")
    build_index(tmp_path / "index", [Made("a.png", findings=found(1, embedding=photos[2][0]))], root=tmp_path)
    Image.fromarray(data.chelsea()).save(tmp_path / "a.png")
    with pytest.raises(QueryError, match="has changed"):
        Index(tmp_path / "index").search("like:1#1")
