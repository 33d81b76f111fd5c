"""Makes a folder as slow as a spinning disk, for the Python processes that import from a given place."""

from pathlib import Path

_HOOK = """
import fcntl, os, sys, time

def hold_up(event, arguments):
    if event == "open" and arguments[1] is None and str(arguments[0]).startswith({folder!r}):
        with open(__file__) as arm:
            fcntl.flock(arm, fcntl.LOCK_EX)
            time.sleep({seek} + os.path.getsize(arguments[0]) / {rate})

sys.addaudithook(hold_up)
"""


def slow_down(folder: Path, place: Path, *, seek: float, rate: float) -> Path:
    """Opening a file costs `seek` seconds and its size at `rate` bytes a second: one at a time, no cache."""
    place.mkdir(exist_ok=True)
    (place / "sitecustomize.py").write_text(_HOOK.format(folder=f"{folder}/", seek=seek, rate=rate))
    return place
