# Each target sets up what it needs in .venv. Only Python 3.11 or later must be installed.

# The tests start cxx2cl hundreds of times, which is slow without bytecode.
unexport PYTHONDONTWRITEBYTECODE

PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint golden clean

demo: .venv/has-simulator
	@mkdir -p build
	$(BIN)/cxx2cl examples/getter/getter.clpp -o build/getter.cl --verify -v
	@cat build/getter.cl
	$(BIN)/python examples/getter/run.py

test: .venv/has-dev
	$(BIN)/pytest -n auto --maxprocesses 8 $(PYTEST_FLAGS)

lint: .venv/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

golden: .venv/has-dev
	$(BIN)/pytest --update-golden -k golden

clean:
	rm -rf .venv build dist

.venv/has-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
