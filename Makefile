PYTHON ?= python3
BIN := .venv/bin

# The folder's name reaches the shell as a variable, so that no character in it has a meaning.
override FOLDER := $(value FOLDER)
export FOLDER

.PHONY: run test check gpu

run:
	$(PYTHON) run.py $(OPTIONS) $${FOLDER:+-- "$$FOLDER"}

test:
	$(PYTHON) run.py --test $(OPTIONS)

check:
	$(PYTHON) run.py --install dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The two packages share their files, so both go before one comes back.
gpu:
	$(PYTHON) run.py --install
	$(BIN)/pip uninstall --quiet --yes onnxruntime onnxruntime-gpu
	$(BIN)/pip install --quiet "onnxruntime-gpu[cuda,cudnn]>=1.22"
	$(BIN)/python -c "from detector import Detector; Detector(device='cuda').prepare(print)"
