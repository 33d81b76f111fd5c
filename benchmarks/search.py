"""Search on 100,000 and 1,000,000 pictures, beside one exact float32 search of the same vectors.

    python -m benchmarks.search DATA WORK [--sizes 100000 1000000] [--repeats 3] [--cpu]

Builds the indexes in WORK with benchmarks.million if they are not there. Times are the median of the repeats,
by the clock or with --cpu in CPU time; every repeat encodes its text anew. Exits with status 1 if a goal is
missed at a million.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import faiss
import numpy as np
from sqlalchemy import true

from benchmarks import million
from benchmarks.cutoff import ABSENT
from benchmarks.timing import timed
from devtools import embeddings
from search import Index
from search.arrays import NUMBER_BITS, Vector
from search.caches.vectors import DIMENSIONS, of_pictures
from search.content.cutoff import cutoffs
from search.query.someone import ANYONE
from search.query.values import quote

_QUERIES = {
    "filters": [
        "", "people:none", "people:2..4 rating:>=4", "taken:2019-06..2020 people:1", "has:dog",
        "skin:>10% orientation:portrait", "near:50.1,5.5,100km", "folder:2019 -people:any", "is:duplicate",
        "(has:kite OR has:frisbee) -rating:>=3", "pictures with people", "a crowd in 2019",
    ],
    "common keywords": [
        "keyword:man", "keyword:=woman", "caption:a", "keyword:man keyword:people", "text:s*",
        "keyword:(man OR woman) people:2",
    ],
    "rare keywords": ["keyword:giraffe", "keyword:bosufa people:any", "keyword:girafe", "text:zeb*"],
    "phrases": ['"a man"', '"on a"', 'caption:"tennis court"', '"next to a" people:1'],
    "content": [
        'looks:"red umbrella"', 'looks:"a man"', "looks:walrus", 'looks:"snow" rating:5 has:dog', "like:41",
        "man", "birthday cake", "a man standing next to a train", "beach without people", "two women",
        "people riding horses in 2019", "at least 3 people eating",
    ],
    "bodies": [
        "pose:standing", "pose:sitting -shot:close-up", "view:back body-skin:>30%", "close-up of one person",
        "two people sitting",
        "two people sitting on a beach, 2019, not close-ups, room for a headline on the left",
    ],
    "one person": [
        'someone:"red jacket"', "outfit-like:{trio}", "top-colour:red at:left",
        "a man in a blue shirt", "faces:none",
    ],
    "pose-like": [
        "pose-like:{trio}", "pose-like:{trio}#3 taken:2019",
        'pose-like:"left_shoulder=2,4 left_elbow=4,2 left_wrist=5,0 right_shoulder=-2,4 right_wrist=-5,0"',
    ],
    "shape-like": ["shape-like:{trio}", "shape-like:{trio}#2 shot:full", "shape-like:={trio}#3 people:1"],
}  # fmt: skip
PAGE = 60
TOP = 100

_TEXTS = """
    red umbrella, a man, riding a horse, snow, beach, birthday cake, a train at a station, two women,
    children playing, sunset over the sea, a cat on a sofa, kitchen, a busy street at night, wedding, flowers,
    a tennis match, someone on the phone, an old photograph, walrus, a plate of vegetables
"""

Timer = Callable[[Callable[[], object]], float]


def queries_for(index: Index) -> dict[str, list[str]]:
    """By kind. The examples are of a picture of three whole people."""
    trio = index.search("people:3 bodies:(3 shot:full)").ids[0]
    return {kind: [each.format(trio=trio) for each in queries] for kind, queries in _QUERIES.items()}


def first_page(index: Index, query: str) -> None:
    """Its own words are encoded anew."""
    encoded = index.networks.encode.cache
    for key in [key for key in encoded if key != (ANYONE,)]:
        del encoded[key]
    results = index.search(query)
    len(results), [picture.record() for picture in results[:PAGE]]


def exact_peer(index: Index, size: int) -> faiss.IndexFlatIP:
    peer = faiss.IndexFlatIP(DIMENSIONS)
    peer.codes.resize(size * DIMENSIONS * 4)  # Growing by steps would need twice the memory.
    peer.codes.resize(0)
    with index.store.read() as connection:
        for keys, vectors in of_pictures(connection, true()):
            assert keys[0] >> NUMBER_BITS == peer.ntotal + 1
            peer.add(vectors)
    return peer


def vector_search(index: Index, peer: faiss.IndexFlatIP, texts: Vector, timer: Timer) -> dict[str, float]:
    vectors, size = index.caches.vectors.current(), peer.ntotal + 1
    filters = {
        "all": np.arange(size) > 0,
        "1%": np.isin(np.arange(size), index.search("taken:2019-04..2019-07").ids),
    }
    exact = faiss.rev_swig_ptr(peer.get_xb(), peer.ntotal * DIMENSIONS).reshape(-1, DIMENSIONS) @ texts.T
    exact = np.vstack([np.full(len(texts), -np.inf, np.float32), exact]).T

    def top(query: Vector, within: np.ndarray) -> np.ndarray:
        with index.store.read() as connection:
            keys, cosines, _ = vectors.cosines(connection, query, within, cutoffs()["text"], loose=True)
        ids = keys >> NUMBER_BITS
        return ids[within[ids]][np.argsort(-cosines[within[ids]])[:TOP]]

    figures = {"peer": statistics.median(timer(partial(peer.search, text[None], TOP)) for text in texts[:5])}
    for name, within in filters.items():
        right = [np.argpartition(np.where(within, -row, np.inf), TOP)[:TOP] for row in exact]
        figures[f"recall {name}"] = np.mean(
            [np.isin(ids, top(q, within)) for q, ids in zip(texts, right, strict=True)]
        )
        figures[name] = statistics.median(timer(partial(top, text, within)) for text in texts)
        faster, recall = figures["peer"] / figures[name], figures[f"recall {name}"]
        print(
            f"  vector search over {within.mean():.1%}: {figures[name]:.1f} ms, {faster:.1f} times faster "
            f"than the peer ({figures['peer']:.0f} ms); recall@{TOP} {recall:.3f}"
        )

    cutoff, totals = cutoffs()["text"], []
    with index.store.read() as connection:
        for text, row in zip(texts, exact, strict=True):
            _, given, end = vectors.cosines(connection, text, filters["all"], cutoff)
            totals.append(
                (np.count_nonzero(given >= end), np.count_nonzero(row >= cutoff.end(row, peer.ntotal)))
            )
    listed, right = np.array(totals).T
    errors = np.abs(listed - right) / right.clip(1)
    worst = ", ".join(f"{listed[each]:,} for {right[each]:,}" for each in np.argsort(-errors)[:3])
    print(
        f"  totals differ from those of exact cosines by a median of {np.median(errors):.1%}; worst {worst}"
    )
    return figures


def measure(folder: Path, size: int, texts: Vector, timer: Timer) -> bool:
    print(f"{size:,} pictures")
    with Index(folder) as index:
        index.warm()
        figures = vector_search(index, exact_peer(index, size), texts, timer)
        peer, pages, facets = figures["peer"], [], []
        for kind, queries in queries_for(index).items():
            found = [index.search(query) for query in queries]
            times = [timer(partial(first_page, index, query)) for query in queries]
            facets += [timer(results.facets) for results in found]
            pages += times
            print(
                f"  {kind}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms "
                f"({max(times) / peer:.2f} of the peer): {queries[np.argmax(times)]}"
            )
        absent = np.percentile([len(index.search(f"looks:{quote(thing)}")) for thing in ABSENT], [50, 90])
        print(f"  absent things: median {absent[0]:,.0f} results, nine in ten at most {absent[1]:,.0f}")
        print(f"  facets: slowest {max(facets):.0f} ms ({max(facets) / peer:.2f} of the peer)")
    quick = max(figures["all"], figures["1%"]) <= peer / 10 and max(pages) <= peer and max(facets) <= 2 * peer
    return quick and min(figures["recall all"], figures["recall 1%"]) >= 0.98


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", choices=million.SIZES, default=million.SIZES)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu", action="store_true")
    given = parser.parse_args()
    million.build(given.data, given.work, max(given.sizes))
    encoded = embeddings.of_texts([text.strip() for text in _TEXTS.split(",")], given.work)
    median_time = partial(timed, time.process_time if given.cpu else time.perf_counter, given.repeats)
    met = {
        size: measure(million.index_folder(given.work, size), size, encoded, median_time)
        for size in given.sizes
    }
    sys.exit(0 if met.get(million.SIZES[-1], True) else 1)
