PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --no-cache-dir --no-compile --disable-pip-version-check -c constraints.txt

# Only the modules that are imported get compiled, and only once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install up test test-quick lint bench

install: .venv/installed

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

NEEDS_PYTHON = memconsole needs Python 3.11 or newer. Name one with PYTHON=python3.12 make ...
NO_INTEL_MAC = memconsole does not run on an Intel Mac, for which PyTorch has no build. Use: docker compose up
NO_WINDOWS = memconsole does not run on Windows. Install it inside WSL 2, or use: docker compose up

# PyPI's PyTorch for Linux brings 3 GB of CUDA libraries, which only an NVIDIA GPU uses.
CPU_TORCH = $(PIP) --quiet --no-deps --retries 1 --index-url https://download.pytorch.org/whl/cpu torch

.venv/installed: pyproject.toml constraints.txt
	$(call install,.)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt
	$(call install,'.[dev]')
	@touch .venv/installed $@

define install
	@case "$$(uname -sm)" in "Darwin x86_64") echo "$(NO_INTEL_MAC)"; exit 2;; MINGW*|MSYS*|CYGWIN*) echo "$(NO_WINDOWS)"; exit 2;; esac
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "$(NEEDS_PYTHON)")'
	$(PYTHON) -m venv .venv
	@[ "$$(uname -s)" != Linux ] || command -v nvidia-smi >/dev/null || $(CPU_TORCH) || echo "Taking PyTorch from PyPI instead."
	@$(PIP) -e $(1) || { echo "Cannot install the Python packages. Check the network and pip's message above."; exit 2; }
endef
