# Each target sets up .venv by itself, given Python 3.11 or later and a C compiler.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
SOURCES = pyproject.toml setup.py $(shell find src -name '*.pyx' -o -name '*.px[di]' -o -name '*.h')

.PHONY: demo test test-checked lint bench

demo: $(VENV)/built
	$(BIN)/gramga demo

test: $(VENV)/built $(VENV)/with-test
	$(BIN)/pytest -q

# The tests again, on a copy of the package that is built with bounds checks.
test-checked: $(VENV)/built $(VENV)/with-test
	GRAMGA_CHECKED=1 $(BIN)/pip install -q --upgrade --no-deps --target build/checked-package .
	PYTHONPATH=$(CURDIR)/build/checked-package $(BIN)/python -c "from gramga._core.support.runtime import CHECKED; assert CHECKED"
	PYTHONPATH=$(CURDIR)/build/checked-package $(BIN)/pytest -q

lint: $(VENV)/built $(VENV)/with-test $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter %.pyx %.pxd %.pxi,$(SOURCES))
	$(BIN)/mypy

bench: $(VENV)/built $(VENV)/with-test $(VENV)/with-bench
	$(BIN)/pytest -q benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q "pip>=25.1"

$(VENV)/built: $(SOURCES) | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q --group $*
	touch $@
