"""The site on a million pictures: a page over HTTP beside the same in Python, and 8 clients during a scan.

    python -m benchmarks.site DATA WORK [--size 1000000] [--repeats 3] [--seconds 20]

Uses the index that benchmarks.million builds in WORK; the scan writes to a temporary copy of it. Exits with
status 1 if a goal is missed.
"""

import argparse
import json
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

import psutil

from benchmarks import million
from benchmarks.search import PAGE, queries_for
from benchmarks.timing import timed
from search import Index

CLIENTS = 8
MOST_RATIO = 1.5
MOST_RESIDENT = 1.5e9


class Client:
    def __init__(self, link: str) -> None:
        parts = urlsplit(link)
        self._connection = HTTPConnection(parts.netloc, timeout=600)
        token = parse_qs(parts.query)["token"][0]
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def fetch(self, route: str, body: object = None, **arguments: object) -> bytes:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        self._connection.request(method, f"/api/{route}?{urlencode(arguments)}", content, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise HTTPException(f"{route} {arguments}: {response.status} {answer[:200]!r}")
        return answer

    def ask(self, route: str, **arguments: object) -> Any:
        return json.loads(self.fetch(route, **arguments))


@contextmanager
def running(*arguments: object, **streams: Any) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", "indexer", *map(str, arguments)]
    with subprocess.Popen(command, text=True, **streams) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    """The link and the process."""
    with running("serve", "--index", folder, "--port", 0, stdout=subprocess.PIPE) as server:
        yield server.stdout.readline().strip(), psutil.Process(server.pid)


def compare(index: Index, client: Client, repeats: int) -> bool:
    """Both sides keep a text's encoding after the first time, which leaves HTTP's share at its largest."""

    def in_python(query: str) -> tuple[int, list[Any]]:
        results = index.search(query)
        return len(results), [picture.record() for picture in results[:PAGE]]

    by_kind = queries_for(index)
    asked = [*chain(*by_kind.values())]
    for query in asked:  # This round also lets the server finish its start.
        answer, (total, page) = client.ask("search", q=query, limit=PAGE), in_python(query)
        assert (answer["total"], len(answer["pictures"])) == (total, len(page)), query
        # Copies of one body tie, and meanwhile the site marks the made-up files as offline.
        known = {each["id"]: each | {"offline": None} for each in page}
        assert all(p | {"offline": None} == known[p["id"]] for p in answer["pictures"] if p["id"] in known)

    pairs = {}
    for query in asked:
        sides = partial(in_python, query), partial(client.fetch, "search", q=query, limit=PAGE)
        turns = [[timed(time.perf_counter, 1, side) for side in sides] for _ in range(repeats)]
        pairs[query] = [statistics.median(times) for times in zip(*turns, strict=True)]

    ratios = {query: http / python for query, (python, http) in pairs.items()}
    print(f"{f'A page of {PAGE}':24}Python ms  HTTP ms  median ratio  worst ratio")
    for kind, queries in {**by_kind, f"all {len(pairs)}": asked}.items():
        python, http = (statistics.mean(times) for times in zip(*map(pairs.get, queries), strict=True))
        own = [ratios[query] for query in queries]
        print(f"  {kind:22}{python:9.1f}{http:9.1f}{statistics.median(own):14.2f}{max(own):13.2f}")
    missed = [query for query, ratio in ratios.items() if ratio > MOST_RATIO]
    for query in missed:
        print(f"  over {MOST_RATIO}: {query[:60]!r}, {pairs[query][0]:.1f} and {pairs[query][1]:.1f} ms")
    return not missed


def browse(link: str, queries: list[str], done: threading.Event, seed: int) -> tuple[int, list[str]]:
    """One person's work, with no pause: how many searches went through, and the errors."""
    chance, client, searches, errors = random.Random(seed), Client(link), 0, []
    while not done.is_set():
        query = chance.choice(queries)
        try:
            client.fetch("complete", q=query[:6])
            first = client.ask("search", q=query)
            client.fetch("facets", q=query, snapshot=first["snapshot"])
            client.fetch("search", q=query, snapshot=first["snapshot"], offset=first["total"] // 2)
            client.fetch("progress")
            for picture in first["pictures"][:1]:
                client.fetch(f"pictures/{picture['id']}")
                client.fetch(f"pictures/{picture['id']}/overlay", layer="parts")
                client.fetch("corrections", {"corrections": [{"id": picture["id"], "count": 2}]})
            searches += 1
        except (HTTPException, OSError) as error:
            errors.append(repr(error))
            client = Client(link)
    return searches, errors


def crowd(link: str, server: psutil.Process, folder: Path, pictures: Path, seconds: float) -> bool:
    """It lasts for `seconds`, and longer until the scan has analysed something."""
    done, resident = threading.Event(), 0

    def written() -> tuple[int, int]:
        total, waiting = (
            Client(link).ask("search", q=q, limit=0)["total"] for q in ("", "people:unanalysed")
        )
        return total, total - waiting

    with Index(folder) as index:
        queries = [*chain(*queries_for(index).values())]
    before = written()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(browse, link, queries, done, seed) for seed in range(CLIENTS)]
        with running("scan", pictures, "--index", folder, stderr=subprocess.DEVNULL) as scan:
            end = time.monotonic() + seconds
            while scan.poll() is None and (time.monotonic() < end or written()[1] <= before[1]):
                resident = max(resident, server.memory_info().rss)
                time.sleep(0.1)
            done.set()
        counts, errors = zip(*(each.result() for each in clients), strict=True)
    failures = [error for own in errors for error in own]
    added, analysed = (now - then for now, then in zip(written(), before, strict=True))
    print(
        f"{CLIENTS} clients: {sum(counts):,} searches and {len(failures)} errors", *failures[:5], sep="\n  "
    )
    print(f"  meanwhile the scan added {added} pictures and analysed {analysed}")
    print(f"  the server's peak: {resident / 1e6:,.0f} MB resident")
    return not failures and analysed > 0 and resident <= MOST_RESIDENT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--size", type=int, choices=million.SIZES, default=million.SIZES[-1])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=20)
    given = parser.parse_args()
    # A background job ignores Ctrl-C, and its children, which are stopped that way, would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    million.build(given.data, given.work, given.size)
    folder = million.index_folder(given.work, given.size)
    with Index(folder) as index:
        index.warm()
        with serving(folder) as (link, _):
            quick = compare(index, Client(link), given.repeats)
    with tempfile.TemporaryDirectory(dir=given.work) as scratch:
        folder = shutil.copytree(folder, Path(scratch, "index"))
        with serving(folder) as (link, server):
            steady = crowd(link, server, folder, given.data / "scenes-test" / "images", given.seconds)
    return 0 if quick and steady else 1


if __name__ == "__main__":
    sys.exit(main())
