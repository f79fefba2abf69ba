# Needs Python 3.11 and make. All that it installs goes into .venv and .servers.
PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint servers clean

demo: .venv/installed
	$(BIN)/judgefix repair datasets/demo/slips.md

test: servers
	$(BIN)/pytest -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs Redis and PostgreSQL from conda-forge, unless the machine has them.
servers: .venv/installed-dev
	$(BIN)/python -m benchmarks.provide_servers

clean:
	rm -rf .venv .servers

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/installed
