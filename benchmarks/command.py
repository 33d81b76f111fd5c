"""The command line of the benchmarks that scan labelled sets and hold the figures against their goals."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def run(main: Callable[..., bool], parser: argparse.ArgumentParser) -> None:
    """Call `main` with DATA, the work folder, the margin and the parser's own options. Exit 1 if it fails."""
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--margin", type=float, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        given.work = given.work or Path(scratch)
        sys.exit(0 if main(**vars(given)) else 1)
