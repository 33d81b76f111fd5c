"""Refusing a wrong call before anything is created."""

import os
from collections.abc import Iterable
from pathlib import Path

from db import purge, roots
from db.store import DATABASE, Store
from detector import Detector
from detector.steps import Device, Engine, Plan, Strength
from indexer.scanning.errors import ScanError, SettingsError


def check_settings(
    engine: Engine | None,
    device: Device,
    workers: int | None,
    cluster: str | None,
    timeout: float,
    **steps: bool | None,
) -> None:
    try:
        plan = Plan.of(engine or "neural", **{name: bool(wanted) for name, wanted in steps.items()})
        detector = Detector(plan, device=device)
    except ValueError as error:
        raise SettingsError(str(error)) from None
    if (workers is not None and workers < 1) or not timeout > 0:
        raise SettingsError("The number of workers and the timeout must be above zero.")
    if workers is not None and cluster is not None:
        raise SettingsError(
            "A cluster brings its own workers. Set their number with `dask worker --nthreads`."
        )
    if cluster is not None and not cluster.strip():
        raise SettingsError("The scheduler's address is empty. It reads like tcp://scheduler:8786.")
    if cluster is None:
        # Is each extra there? This needs no download.
        Detector(Plan(Strength.CLASSIC, plan.optional)).prepare()
        if device == "cuda":
            _ = detector.hardware


def resolve(path: str | os.PathLike[str]) -> str:
    if not os.fspath(path):
        raise ScanError("An empty name is no folder or file. Write . for the current folder.")
    return roots.true_path(os.path.expanduser(path))


def check_folders(folders: Iterable[str], index: Path) -> None:
    """A folder that the index knows may be away."""
    for folder in folders:
        if roots.relative(folder, str(index)) is not None:
            raise ScanError(
                f"{folder} cannot be both scanned and the index. Give the index a folder of its own."
            )
        if os.path.isfile(folder):
            raise ScanError(
                f"{folder} is a file. Name its folder, or use `indexer inspect` for single files."
            )
        if not os.path.isdir(folder) and not _is_known(folder, index):
            raise ScanError(f"There is no folder {folder}.")


def _is_known(folder: str, index: Path) -> bool:
    if not (index / DATABASE).exists():
        return False
    with Store(index) as store, store.read() as connection:
        place = roots.locate(connection, folder)
        return place is not None and purge.is_known(connection, place)
