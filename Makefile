# Needs only Python 3.11 or newer. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check pins

run: .venv/.app  ## Open the app; for example, make run ARGS="--port 8600"
	$(BIN)/cgapp $(ARGS)

test: .venv/.dev  ## Browser tests are skipped where there is no Chromium, unless CI is set
	$(BIN)/python -m pytest -rs $(ARGS)

check: .venv/.dev  ## Style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pins:  ## After a change to the dependencies in pyproject.toml; needs uv
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras pyproject.toml -o requirements-dev.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		-c requirements-dev.txt pyproject.toml -o requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "cgapp needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check -r requirements.txt -e .
	@touch $@

.venv/.dev: requirements-dev.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check --quiet -r requirements-dev.txt -e .
	@touch $@
