PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: install run test drills lowest lint bench

install: .venv/installed

run: install
	@$(BIN)/gdcourse serve --port $(PORT)

# Tests start many interpreters, and without cached bytecode each would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

test: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist worksteal --no-migrations -m 'not drill'

drills: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadscope -m drill

# The parts that lean hardest on libraries, on the lowest versions that pyproject.toml allows.
LOWEST := .venv/lowest
lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(PYTHON) -m tests.lowest_versions >$(LOWEST)/constraints.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/constraints.txt --editable . \
		aiosmtpd 'authlib<1.7' hypothesis oidc-provider-mock==0.3.4 psutil pytest pytest-django trustme
	GDCOURSE_DATA_DIR=$(LOWEST)/data $(LOWEST)/bin/gdcourse doctor
	$(LOWEST)/bin/pytest -o addopts=--import-mode=importlib -m 'not drill' tests/services/test_upgrades.py \
		tests/classroom/rosters tests/classroom/accounts/test_passwords.py tests/classroom/accounts/test_single_sign_on.py \
		tests/gdcourse/lessons/test_cells.py tests/gdcourse/dashboard/test_exports.py tests/gdcourse/api/test_submissions.py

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
