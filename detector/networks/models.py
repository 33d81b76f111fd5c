"""The folder of converted networks: where it is, and filling it once."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from detector.errors import ModelsUnavailable
from detector.networks import DATA as DATA
from detector.networks import hub

_EDITION = "networks-6"
"""Raise this when a change alters the converted files."""

Report = Callable[[str], None]


def prepare(
    models: str | os.PathLike[str] | None = None, report: Report | None = None, *, half: bool = False
) -> Path:
    """The folder that holds the converted networks, which are downloaded and converted if they are absent.

    With `half` it is the folder of the float16 ones, which only a GPU needs.
    """
    folder = _folder(models, half)
    if not folder.is_dir():
        try:
            _fill(folder, report or (lambda message: None), half)
        except OSError as error:
            message = f"Could not write the converted networks to {folder.parent}: {error}"
            raise ModelsUnavailable(message) from error
    return folder


def download_megabytes(models: str | os.PathLike[str] | None = None) -> int:
    """What `prepare` would have to download."""
    return 0 if _folder(models, half=False).is_dir() else hub.missing_megabytes()


def _folder(models: str | os.PathLike[str] | None, half: bool) -> Path:
    parent = Path(models or os.environ.get("INDEXER_MODELS") or user_cache_path("people-indexer"))
    return parent.expanduser() / (f"{_EDITION}-float16" if half else _EDITION)


def _fill(folder: Path, report: Report, half: bool) -> None:
    """The folder gets its name only when it is whole, so an interruption leaves nothing broken."""
    from filelock import FileLock

    from detector.networks.convert.writing import write_half_networks, write_networks

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.is_dir():  # Another process has done it meanwhile.
            return
        if megabytes := hub.missing_megabytes():
            report(f"Downloading {megabytes:,} MB of model weights from huggingface.co. This happens once.")
        for file in hub.FILES:
            file.fetch()
        report(
            f"Converting the networks into {folder.parent} ({450 if half else 730} MB). This happens once."
        )
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        try:
            (write_half_networks if half else write_networks)(partial)
            for path in partial.iterdir():
                with path.open("rb+") as written:
                    os.fsync(written.fileno())
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
