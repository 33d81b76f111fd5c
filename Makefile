PYTHON ?= python3
BIN := .venv/bin

# The folder's name reaches the shell as a variable, so that no character in it has a meaning.
override FOLDER := $(value FOLDER)
export FOLDER

.PHONY: run test check browser gpu

run: .venv/installed
	@test -n "$$FOLDER" || { echo "Name a folder of pictures: make run FOLDER=~/Pictures" >&2; exit 2; }
	$(BIN)/indexer scan --serve $(OPTIONS) -- "$$FOLDER"

test: .venv/installed-dev browser
	$(BIN)/python -c "from detector import Detector; Detector().prepare(print)"
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(OPTIONS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A Chromium on the PATH; or else Debian's, for root; or else Playwright's own.
browser: .venv/installed-dev
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { test "$$(id -u)" = 0 && command -v apt-get && apt-get update -qq \
			&& apt-get install -qq --no-install-recommends chromium; } \
		|| $(BIN)/playwright install chromium

# The two packages share their files, so both go before one comes back.
gpu: .venv/installed
	$(BIN)/pip uninstall --quiet --yes onnxruntime onnxruntime-gpu
	$(BIN)/pip install --quiet "onnxruntime-gpu[cuda,cudnn]>=1.22"
	$(BIN)/python -c "from detector import Detector; Detector(device='cuda').prepare(print)"

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@ .venv/installed
