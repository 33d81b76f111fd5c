"""Installs People Indexer into `.venv` if need be, and starts it. It works on Linux, macOS and Windows.

    python3 run.py [OPTION]...          the site, which asks for a folder
    python3 run.py FOLDER [OPTION]...   a scan of that folder, with the site
    python3 run.py --test [OPTION]...   the tests
    python3 run.py --install [EXTRA]... nothing more than the installation

This file runs on Python 3.8 and later. Under one older than 3.11, it has uv find or fetch a newer one.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

HOME = Path(__file__).resolve().parent
VENV = HOME / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
NEEDED = (3, 11)
BROWSERS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox-esr": ("firefox-esr", "firefox"),
}


def main(arguments: "list[str]") -> None:
    mode, rest = arguments[:1], arguments[1:]
    if mode in (["-h"], ["--help"]):
        print(__doc__)
    elif mode == ["--install"]:
        install(rest)
    elif mode == ["--test"]:
        install(["dev"])
        install_browsers()
        os.chdir(HOME)
        call(PYTHON, "-c", "from detector import Detector; Detector().prepare(print)")
        become("pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *rest)
    else:
        install([])
        scanning = "--" in arguments or (arguments and not arguments[0].startswith("-"))
        become("indexer", *(["scan", "--serve"] if scanning else ["serve"]), *arguments)


def install(extras: "list[str]") -> None:
    if not is_usable():
        create_environment()
    declared = (HOME / "pyproject.toml").read_bytes()
    marks = [VENV / "-".join(["installed", *each]) for each in ([], extras)]
    if not all(mark.exists() and mark.read_bytes() == declared for mark in marks):
        print(f"Installing into {VENV}. This takes a few minutes, once.", file=sys.stderr)
        wanted = f"{HOME}[{','.join(extras)}]" if extras else HOME
        call(PYTHON, "-m", "pip", "install", "--quiet", "--editable", wanted)
        for mark in marks:
            mark.write_bytes(declared)


def is_usable() -> bool:
    """An environment may be left from an older Python, or from an installation that was cut off."""
    test = f"import sys, pip; sys.exit(sys.version_info < {NEEDED})"
    return PYTHON.exists() and subprocess.run([PYTHON, "-c", test], capture_output=True).returncode == 0


def create_environment() -> None:
    if sys.version_info >= NEEDED:
        call(sys.executable, "-m", "venv", "--clear", VENV)
        return
    print("This Python is older than 3.11. Asking uv to find or download a newer one.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        call(sys.executable, "-m", "venv", folder)
        old = Path(folder, PYTHON.relative_to(VENV))
        call(old, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv")
        shutil.rmtree(VENV, ignore_errors=True)
        call(old, "-m", "uv", "venv", "--quiet", "--no-project", "--python", ">=3.11,<3.14", VENV)
    call(PYTHON, "-m", "ensurepip", "--default-pip")


def install_browsers() -> None:
    """Debian's, for root; or else Playwright's own Chromium. Without Firefox, its tests are skipped."""
    missing = [package for package, names in BROWSERS.items() if not any(map(shutil.which, names))]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        call("apt-get", "update", "-qq")
        call("apt-get", "install", "-qq", "--no-install-recommends", *missing)
    elif "chromium" in missing:
        call(PYTHON, "-m", "playwright", "install", "chromium")


def call(*command: object) -> None:
    if status := subprocess.run(list(map(str, command))).returncode:
        sys.exit(status)


def become(module: str, *arguments: str) -> None:
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if os.name == "posix":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command.
    call(*command)


if __name__ == "__main__":
    main(sys.argv[1:])
