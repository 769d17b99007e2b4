PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable

.PHONY: audit test test-installs lint library install

audit: .venv/installed
	@$(BIN)/bounds audit

test: .venv/installed-dev
	$(BIN)/pytest --quiet --numprocesses auto --dist loadgroup

test-installs: | $(BIN)/uv
	tools/try_installs.sh $(BIN)/uv

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

library: .venv/installed
	$(BIN)/python tools/prove_lemmas.py
	$(BIN)/python tools/prove_library.py

install: .venv/installed

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("bounds needs Python 3.11+: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) '.[dev]'
	@touch $@
