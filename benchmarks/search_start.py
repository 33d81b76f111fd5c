"""How soon a search by filters is done, beside a Python that only imports SQLAlchemy and numpy.

    python -m benchmarks.search_start INDEX... [--cpu]

Exits with status 1 if one takes more than 2.5 times as long.
"""

import argparse
import resource
import subprocess
import sys
import time
from functools import partial

from benchmarks.timing import timed

QUERIES = ("people:2 taken:2019", "keyword:beach has:dog", "pictures with people")
GOAL = 2.5


def children_time() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("indexes", nargs="+")
    parser.add_argument("--cpu", action="store_true")
    given = parser.parse_args()
    median_time = partial(timed, children_time if given.cpu else time.perf_counter, 5)
    peer, ratios = median_time(partial(run, "-c", "import sqlalchemy, numpy")), []
    print(f"import sqlalchemy, numpy: {peer:.0f} ms")
    for index in given.indexes:
        for query in QUERIES:
            ratios.append(
                median_time(partial(run, "-m", "indexer", "search", "--index", index, query)) / peer
            )
            print(f"{index}, {query}: {ratios[-1]:.2f} times as long")
    sys.exit(0 if max(ratios) <= GOAL else 1)
