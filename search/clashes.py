"""A clear message when a script's own `db.py`, or the like, hides a package that searches and scans need."""

from importlib.util import find_spec
from pathlib import Path


def check() -> None:
    home = Path(__file__).parents[1]
    for name in ("db", "detector", "search"):
        found = find_spec(name)
        if found and found.origin and Path(found.origin) != home / name / "__init__.py":
            raise ImportError(
                f"{found.origin} hides People Indexer's own package `{name}`. "
                "Rename it, or run your script from another folder."
            )
