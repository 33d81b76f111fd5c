"""Scans that the site starts. Each is the `indexer scan` command in a process of its own.

So it takes neither the site's GIL nor, once it has ended, its memory, and can be stopped at any point.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from db import progress
from db.progress import Progress
from db.store import Store


@dataclass(frozen=True)
class Ending:
    failed: bool
    report: str
    """The command's last words."""


class Scans:
    def __init__(self, store: Store, models: Path | None) -> None:
        self.store = store
        self.models = models
        self.last: Ending | None = None
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()

    def progress(self) -> Progress | None:
        """Of the running scan, whoever started it."""
        if scan := progress.running_scan(self.store):
            return scan.progress
        return Progress("reading") if self._process else None

    def start(self, folders: Sequence[str]) -> bool:
        """With no folders it scans all that the index knows. False if a scan is running already."""
        options = ["--first-look", f"--index={self.store.folder}"]
        options += [f"--models={self.models}"] if self.models else []
        with self._lock:
            if self.progress():
                return False
            self.last = None
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", "-m", "indexer", "scan", *options, "--", *folders],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
            threading.Thread(target=self._await, args=(self._process,), daemon=True).start()
        return True

    def stop(self) -> None:
        """Stop the running scan, whoever started it."""
        running = progress.running_scan(self.store)
        if self._process and (not running or running.progress.phase == "preparing"):
            self.close()  # A download would not hear the request.
        else:
            progress.stop(self.store)

    def close(self) -> None:
        """End a scan that this site started. What it has stored is kept."""
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.terminate()
            process.wait()

    def _await(self, process: subprocess.Popen[str]) -> None:
        lines = process.communicate()[1].splitlines()
        starts = [n for n, line in enumerate(lines) if line.startswith(("Scanned ", "Stopped", "Error: "))]
        with self._lock:
            if self._process is process:
                report = "\n".join(lines[starts[0] if starts else -1 :])
                self.last = Ending(process.returncode != 0 and not report.startswith("Stopped"), report)
                self._process = None
