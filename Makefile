PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PYTEST := $(BIN)/pytest --dist loadfile --no-loadscope-reorder $(PYTEST_FLAGS)

# Only the modules that are used get bytecode, on their first import.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/pip install --quiet --no-compile -c constraints.txt

.PHONY: train test test-slow test-all acceptance lint setup kernels

train: $(READY)
	$(BIN)/rt train quick

# tests/tiers.py says which tests are slow.
test: kernels
	$(PYTEST) -n 2 --ignore tests/acceptance -m 'not slow'

test-slow: kernels
	$(PYTEST) -n 2 --ignore tests/acceptance -m slow

test-all: test test-slow

# A worker for each of its three files, which are about as long as each other.
acceptance: kernels
	$(PYTEST) -n 3 tests/acceptance

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(READY)

# Otherwise each test worker and each of its actors would compile the same game at once.
kernels: $(READY)
	echo audit recall osint mystery | xargs -n 1 -P 2 $(BIN)/rt play expert --game >/dev/null

# torch goes first and alone, so that pip takes a build that the machine already offers.
$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) torch
	$(INSTALL) -e '.[dev]'
	touch $@
