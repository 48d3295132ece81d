PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: install run test drills lint bench

install: .venv/installed

run: install
	@$(BIN)/gdcourse serve --port $(PORT)

test: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist worksteal -m 'not drill'

drills: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadscope -m drill

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(PARTS)

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gdcourse needs Python 3.11 or newer: make PYTHON=python3.11")'
	@echo "Installing into .venv. This takes about a minute."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
