# Every target sets up what it needs in .venv. The machine needs Python 3.11+ and a C++17 compiler.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check
BUILD_TOOLS := PATH="$(abspath $(BIN)):$$PATH"
SOURCES := pyproject.toml CMakeLists.txt $(shell find cpp python -type f -not -name '*.pyc')
# A fixed build directory, with the build tools in .venv, makes rebuilds incremental.
SETTINGS := -Cbuild-dir=build/release -Ccmake.define.ROCKELM_WERROR=$(if $(WERROR),ON,OFF)

READING_TESTS := $(patsubst %,tests/cli/test_%.py,reading workbooks parquet formats) \
	$(patsubst %,tests/table/test_%.py,reader frames containers) tests/storage/test_awkward_values.py

.PHONY: demo test test-oldest lint hooks docs bench papers quality sanitize test-arm dist

demo: .venv/package
	$(BIN)/rockelm demo

test: .venv/package .venv/group-test
	$(BIN)/pytest -q -n 2

# Reading leans most on pandas and NumPy, so it is also tested with each dependency at its lower bound.
test-oldest: .venv/package .venv/group-test build/oldest
	PYTHONPATH=$(abspath build/oldest) $(BIN)/pytest -q -n 2 $(READING_TESTS)

lint: .venv/package .venv/group-test .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	find cpp -name '*.[ch]pp' | xargs $(BIN)/clang-format --dry-run --Werror

hooks: .venv/group-lint .venv/group-hooks
	$(BIN)/pre-commit install

# The site is build/site/index.html.
docs: .venv/package .venv/group-docs
	rm -rf build/site build/site-source
	$(BIN)/python docs/site/stage.py build/site-source
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs/site build/site-source build/site

sanitize: .venv/package .venv/group-test
	$(BUILD_TOOLS) $(INSTALL) --no-build-isolation --no-deps --upgrade --target build/sanitized \
		-Cbuild-dir=build/sanitize -Ccmake.define.ROCKELM_SANITIZE=ON -Cinstall.strip=false .
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONPATH=$(abspath build/sanitized) $(BIN)/pytest -q -n 2 --capture=sys

test-arm: .venv/group-build
	$(BUILD_TOOLS) .ci/arm $(or $(ARGS),tests/layers/test_features.py tests/ridge)

# The wheel is tried in a new environment outside the checkout.
dist: .venv/group-build .venv/group-release
	rm -rf dist build/unrepaired
	$(BUILD_TOOLS) python -m build --no-isolation --sdist --wheel $(SETTINGS) --outdir build/unrepaired
	$(BUILD_TOOLS) auditwheel repair --wheel-dir dist build/unrepaired/*.whl
	cp build/unrepaired/*.tar.gz dist
	trial=$$(mktemp -d) && trap 'rm -rf "$$trial"' EXIT && $(PYTHON) -m venv "$$trial" && cd "$$trial" && \
		bin/pip install --quiet --disable-pip-version-check --no-compile "$(CURDIR)"/dist/*.whl && bin/rockelm demo

bench: .venv/package .venv/group-test .venv/group-bench
	$(BIN)/asv machine --yes
	$(BIN)/asv run --python=same --set-commit-hash $$(git rev-parse HEAD) $(ARGS)

papers quality: .venv/package .venv/group-test .venv/group-bench
	$(BIN)/python -m benchmarks.$@ $(ARGS)

build/oldest: pyproject.toml .venv/created
	rm -rf $@
	$(INSTALL) --no-compile --no-warn-conflicts --target $@ $$($(BIN)/python .ci/oldest.py)

.venv/created:
	$(PYTHON) -m venv .venv
	$(INSTALL) --upgrade 'pip>=25.1'
	touch $@

.venv/group-%: pyproject.toml .venv/created
	$(INSTALL) --group $*
	touch $@

.venv/package: $(SOURCES) .venv/group-build
	$(BUILD_TOOLS) $(INSTALL) --no-build-isolation $(SETTINGS) .
	touch $@

.PRECIOUS: .venv/group-%
