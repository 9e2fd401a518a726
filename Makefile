PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint

demo: .venv  ## A small sweep on a simulated city, offline
	$(BIN)/aq demo

test: .venv
	$(BIN)/pytest

test-slow: .venv  ## Real servers, a browser, faults and training on real data
	$(BIN)/pytest -m slow

lint: .venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	.ci/mypy

.venv: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch .venv
