"""A first page of `someone:` and of `taught:`, as a multiple of one of `looks:` for the same words.

    python -m benchmarks.beside_looks INDEX [--cpu]

INDEX is one that benchmarks.million has built. Each category is taught from the four best look-alikes, and
deleted again.
"""

import argparse
import statistics
import time
from functools import partial

from benchmarks.search import first_page
from benchmarks.timing import timed
from search import Index

TEXTS = ("red jacket", "a man with a beard", "woman", "white shirt", "helmet", "a child in a blue dress")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("--cpu", action="store_true")
    given = parser.parse_args()
    index, rows = Index(given.index), []
    median_time = partial(timed, time.process_time if given.cpu else time.perf_counter, 5)
    for text in TEXTS:
        index.teach(text, yes=index.search(f'looks:"{text}"', loose=True).ids[:4].tolist(), no=range(1, 11))
        pages = (partial(first_page, index, f'{field}:"{text}"') for field in ("looks", "someone", "taught"))
        rows.append(list(map(median_time, pages)))
        index.delete_category(text)
        print("{}: looks {:.0f} ms, someone {:.0f} ms, taught {:.0f} ms".format(text, *rows[-1]), flush=True)
    someone, taught = (statistics.median(row[place] / row[0] for row in rows) for place in (1, 2))
    print(f"At the median, someone: takes {someone:.2f} times as long, and taught: {taught:.2f}.")
