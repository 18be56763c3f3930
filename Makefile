# Every target sets up what it needs in .venv. The machine needs Python 3.11+ and a C++17 compiler.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check
SOURCES := pyproject.toml CMakeLists.txt $(shell find cpp python -name '*.[ch]pp' -o -name '*.py')
# A fixed build directory, with the build tools in .venv, makes rebuilds incremental.
BUILD := --no-build-isolation -Cbuild-dir=build/release -Ccmake.define.ROCKELM_WERROR=$(if $(WERROR),ON,OFF)

.PHONY: demo test lint bench papers sanitize dist

demo: .venv/package
	$(BIN)/rockelm demo

test: .venv/package .venv/group-test
	$(BIN)/pytest -q -n 2

lint: .venv/package .venv/group-test .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	find cpp -name '*.[ch]pp' | xargs $(BIN)/clang-format --dry-run --Werror

.venv/created:
	$(PYTHON) -m venv .venv
	$(INSTALL) --upgrade 'pip>=25.1'
	touch $@

.venv/group-%: pyproject.toml .venv/created
	$(INSTALL) --group $*
	touch $@

.venv/package: $(SOURCES) .venv/group-build
	PATH="$(abspath $(BIN)):$$PATH" $(INSTALL) $(BUILD) .
	touch $@

.PRECIOUS: .venv/group-%
