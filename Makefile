PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --no-cache-dir --no-compile --disable-pip-version-check -c constraints.txt

# Only the modules that are imported get compiled, and only once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: up test test-quick lint bench

up: .venv/installed
	@exec $(BIN)/memconsole up --port $(PORT) --stop-with-parent

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=2 --dist=loadgroup $(ARGS)

QUICK := tests/text tests/engine tests/conversation tests/formats tests/checking/test_entries.py \
	tests/evaluation/test_wording.py tests/store/test_strength.py tests/probes/test_questions.py \
	tests/store/test_index.py tests/test_manual.py

test-quick: .venv/installed-dev
	$(BIN)/python -m pytest --quick --quiet $(QUICK) $(ARGS)

bench: .venv/installed-dev
	$(BIN)/python benchmarks/run.py $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MEMCONSOLE_SECRET_KEY=unused $(BIN)/mypy
	$(BIN)/lint-imports

PYTHON_IS_NEW = import sys; sys.exit(sys.version_info < (3, 11) and "memconsole needs Python 3.11 or newer. Name one with PYTHON=python3.12 make ...")

.venv/installed: pyproject.toml constraints.txt
	$(call install,.)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt
	$(call install,'.[dev]')
	@touch .venv/installed $@

define install
	@$(PYTHON) -c '$(PYTHON_IS_NEW)'
	$(PYTHON) -m venv .venv
	@$(PIP) -e $(1) || { echo "Cannot install the Python packages. Check the network and pip's message above."; exit 2; }
endef
