import shutil
import threading

import pytest
from sqlalchemy import delete

from db import pictures, schema
from db.description import Description
from db.store import CACHES, DATABASE, Store
from db.userdata import correct
from devtools.made_index import Made, build_index, found
from search import Index


def add(folder, *names, keyword="sea", people=1, state="present"):
    description = Description(keywords=(keyword,))
    build_index(folder, [Made(name, description, found(people), state=state) for name in names]).close()


def seen(folder):
    """What a new process would find, through each kind of cache."""
    with Index(folder) as index:
        queries = ("people:1", "keyword:=sea", "is:duplicate", "keyword:s*", "bodies:1")
        return [[picture.path for picture in index.search(query, sort="path")] for query in queries]


def afresh(folder):
    shutil.rmtree(folder / CACHES)
    return seen(folder)


def test_an_open_index_sees_every_kind_of_change(tmp_path):
    add(tmp_path, "b.jpg", "c.jpg", "d.jpg")
    index = Index(tmp_path)
    assert len(index.search("people:1 keyword:=sea keyword:s*", sort="path")) == 3
    add(tmp_path, "a.jpg")
    add(tmp_path, "b.jpg", keyword="land")
    add(tmp_path, "c.jpg", state="missing")
    for query in ("people:1 keyword:=sea", "keyword:s*"):
        assert list(index.search(query, sort="path").ids) == [4, 3]
    with index.store.write() as connection:
        correct(connection, {3: 5})
    assert list(index.search("people:5").ids) == [3]
    assert seen(tmp_path) == afresh(tmp_path)


def test_results_keep_their_pages_while_a_scan_writes(tmp_path):
    add(tmp_path, "b.jpg", "d.jpg", "f.jpg")
    index = Index(tmp_path)
    results = index.search(sort="path")
    add(tmp_path, "a.jpg", "c.jpg")
    assert len(index.search()) == 5
    assert [picture.path for picture in results[1:]] == ["/photos/d.jpg", "/photos/f.jpg"]
    assert next(facet for facet in results.facets() if facet.field == "keyword").values[0].count == 3
    add(tmp_path, "d.jpg", state="missing")
    assert [picture.id for picture in results] == [1, 3]


def test_folded_facets_pass_over_pictures_that_a_scan_added_later(tmp_path):
    entries = [Made(f"{n}.jpg", Description(keywords=("run",)), found(1)) for n in range(3)]
    with build_index(tmp_path, entries[:2]) as store, store.write() as connection:
        pictures.change(connection, [{"picture": n, "stack": 1} for n in (1, 2)])
    folded = Index(tmp_path).search(stacks=True)
    build_index(tmp_path, entries[2:]).close()
    [facet] = (each for each in folded.facets() if each.field == "keyword")
    assert [(each.label, each.count) for each in facet.values] == [("run", 1)]


def test_nothing_of_a_purged_picture_stays_in_the_caches(tmp_path):
    add(tmp_path, "a.jpg")
    add(tmp_path, "b.jpg", keyword="secret")
    index = Index(tmp_path)
    assert len(index.search("keyword:=secret")) == 1
    with index.store.write() as connection:
        connection.execute(delete(schema.files).where(schema.files.c.picture_id == 2))
        connection.execute(delete(schema.pictures).where(schema.pictures.c.id == 2))
        pictures.count_up(connection, "purges")
    assert not index.search("keyword:=secret")
    assert len(index.search()) == 1
    assert not any(b"secret" in path.read_bytes() for path in (tmp_path / CACHES).iterdir())


@pytest.mark.parametrize("damage", ["cut", "empty", "flipped"])
def test_a_damaged_cache_is_rebuilt(tmp_path, damage):
    add(tmp_path, *(f"{n}.jpg" for n in range(300)))
    right = seen(tmp_path)
    for path in (tmp_path / CACHES).glob("*.npz"):
        data = path.read_bytes()
        flipped = data.replace(b"\1\0\0\0" * 100, b"\2\0\0\0" * 100).replace(b"sea", b"sky")
        path.write_bytes({"cut": data[: len(data) // 2], "empty": b"", "flipped": flipped}[damage])
    assert seen(tmp_path) == right


def test_another_indexs_caches_are_not_believed(tmp_path):
    add(tmp_path / "one", "a.jpg")
    add(tmp_path / "other", "a.jpg", keyword="land", people=2)
    seen(tmp_path / "other")
    shutil.copytree(tmp_path / "other" / CACHES, tmp_path / "one" / CACHES)
    assert seen(tmp_path / "one") == [["/photos/a.jpg"]] * 2 + [[]] + [["/photos/a.jpg"]] * 2


@pytest.mark.parametrize("later_scans", [0, 1, 3])
def test_caches_follow_a_database_that_is_put_back_to_an_older_copy(tmp_path, later_scans):
    folder = tmp_path / "index"
    add(folder, "a.jpg", "b.jpg")
    shutil.copy(folder / DATABASE, tmp_path / "older")
    add(folder, "a.jpg", keyword="land", people=2)
    seen(folder)
    shutil.copy(tmp_path / "older", folder / DATABASE)
    for n in range(later_scans):
        add(folder, f"later{n}.jpg")
    assert seen(folder) == afresh(folder)


def test_a_search_works_where_no_cache_can_be_written(tmp_path):
    add(tmp_path, "a.jpg")
    (tmp_path / CACHES).write_text("in the way")
    assert seen(tmp_path)[0] == ["/photos/a.jpg"]


def test_searches_side_by_side_with_a_scan_never_fail_or_go_backwards(tmp_path):
    Store(tmp_path, create=True).close()
    shared, done, totals = Index(tmp_path), threading.Event(), [[], [], []]

    def search(counts, opened):
        while not done.wait(0.005):
            counts.append(len(list(opened().search("people:1 keyword:=sea folder:photos", sort="path"))))
        counts.append(len(opened().search("people:1 keyword:=sea")))

    openers = [lambda: shared, lambda: shared, lambda: Index(tmp_path)]
    threads = [threading.Thread(target=search, args=each) for each in zip(totals, openers, strict=True)]
    for thread in threads:
        thread.start()
    for n in range(12):
        add(tmp_path, f"{n}.jpg")
    done.set()
    for thread in threads:
        thread.join()
    for counts in totals:
        assert counts == sorted(counts)
        assert counts[-1] == 12
