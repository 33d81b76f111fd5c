"""A real Dask cluster on this machine's loopback, started by the commands that a user would type."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from devtools.made_files import wait_until

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_SETTINGS = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
    "PYTHONPATH": str(Path(__file__).parents[1]),
}


class Loopback:
    def __init__(self, folder: Path):
        self._folder = folder
        self._started = []
        notice = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", notice)
        wait_until(lambda: notice.exists() and notice.read_text().endswith("}"))
        self.address = json.loads(notice.read_text())["address"]

    def add_workers(self, count):
        """Of one thread each; returns their processes once they have joined."""
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self._folder]
        workers = [self._start("worker", self.address, *options) for _ in range(count)]
        wait_until(lambda: all("Registered to" in each.log.read_text() for each in workers))
        return workers

    def close(self):
        for process in self._started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()

    def _start(self, *arguments):
        log = self._folder / f"{len(self._started)}.log"
        command = [sys.executable, "-m", "dask", *arguments, *_LOOPBACK]
        with log.open("wb") as output:
            process = psutil.Popen(
                command, cwd=self._folder, env=os.environ | _SETTINGS, stderr=subprocess.STDOUT, stdout=output
            )
        process.log = log
        self._started.append(process)
        return process
