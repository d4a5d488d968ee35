PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --no-cache-dir --disable-pip-version-check -c constraints.txt

.PHONY: up test lint

up: .venv/installed
	@exec $(BIN)/memconsole up --port $(PORT) --stop-with-parent

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=2 --dist=loadgroup $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MEMCONSOLE_SECRET_KEY=unused $(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "memconsole needs Python 3.11 or newer. Name one with PYTHON=python3.12 make ...")'
	$(PYTHON) -m venv .venv
	@$(PIP) -e . || { echo "Cannot install the Python packages. Check the network and pip's message above."; exit 2; }
	@touch $@

.venv/installed-dev: .venv/installed
	$(PIP) -e '.[dev]'
	@touch $@
