# Each target sets up what it needs in .venv. Only Python 3.11 or later must be installed.

# The tests start cxx2cl hundreds of times, which is slow without bytecode.
unexport PYTHONDONTWRITEBYTECODE

PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check

# What other versions of Python and of the dependencies must pass: a few tests of each one's users.
SLICE := tests/syntax/test_grammar.py tests/syntax/test_syntax_errors.py \
	tests/preprocess/test_encodings.py tests/cli/test_command.py tests/cli/test_flags.py \
	tests/host/test_python_interface.py tests/explain/test_explain_report.py
SLICE_TOOLS := 'pyopencl[oclgrind]' hypothesis ipython pytest pytest-xdist

DRIVERS := spir,amdgcn rusticl pocl7

.PHONY: demo test drivers test-lowest test-python lint golden clean

demo: .venv/has-simulator
	@mkdir -p build
	$(BIN)/cxx2cl examples/getter/getter.clpp -o build/getter.cl --verify -v
	@cat build/getter.cl
	$(BIN)/python examples/getter/run.py

test: .venv/has-dev
	$(BIN)/pytest -n auto --maxprocesses 8 $(PYTEST_FLAGS)

# Every case on more drivers, which this sets up. For some of them: make drivers DRIVERS=rusticl
# CASES names files or folders to run in place of all.
# `make test` has checked the IR of these cases already.
drivers: .venv/has-dev
	tests/drivers/set_up $(DRIVERS)
	@status=0; for driver in $(DRIVERS); do echo "$$driver:"; \
		CXX2CL_CHECK= $(BIN)/python tests/run_cases.py $(CASES) --platform $$driver --jobs $$(nproc) || status=1; \
	done; exit $$status

# The installed wheel, built and run with the lowest version of each dependency.
test-lowest:
	$(PYTHON) -m venv --clear build/lowest
	$(PYTHON) .ci/lowest_versions.py > build/lowest/pins.txt
	build/lowest/bin/python $(PIP_INSTALL) -r build/lowest/pins.txt $(SLICE_TOOLS)
	build/lowest/bin/python $(PIP_INSTALL) --no-build-isolation -c build/lowest/pins.txt .
	build/lowest/bin/pytest -n auto --maxprocesses 8 $(SLICE)

# The installed wheel on another Python: make test-python PYTHON=python3.15
test-python:
	"$(PYTHON)" -m venv --clear build/python
	build/python/bin/python $(PIP_INSTALL) . $(SLICE_TOOLS)
	build/python/bin/pytest -n auto --maxprocesses 8 $(SLICE)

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
	$(BIN)/python $(PIP_INSTALL) --editable '.[$*]'
	touch $@
