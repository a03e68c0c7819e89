PYTHON ?= python3
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin
# Otherwise a `make` in the workbook or in a test would take itself for a part of this one, with its options.
FRESH := env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL
PYTEST := $(FRESH) "$(BIN)/python" -m pytest -q -n 2
NBVAL := --nbval --nbval-current-env --nbval-sanitize-with tests/nbval-sanitize.cfg --dist loadscope

# Lessons call `ascendlab` from shell cells.
export PATH := $(BIN):$(PATH)
# The tests start Python thousands of times, and it should not compile the package each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab test test-slow test-chinese test-frameworks test-all lint notebooks book bench wheelhouse

lab: $(VENV)/.test
	$(FRESH) ascendlab lab workbook $(LAB_ARGS)

ifeq ($(BACKEND),npu)
# Stored outputs are the emulator's, so only the cells' asserts count. One lesson at a time shares the device.
test: export ASCENDLAB_BACKEND = npu
test: $(VENV)/.test
	ascendlab selftest || failed=1; \
	"$(BIN)/python" -m pytest -q --nbval-lax --nbval-current-env --nbval-cell-timeout 3600 \
		$(or $(ONLY),notebooks/*.ipynb) && test -z "$$failed"
else
test: export ASCENDLAB_BACKEND = cpu
test: $(VENV)/.test
	$(PYTEST) -m "not slow"
	$(PYTEST) $(NBVAL) -rsfE notebooks/*.ipynb
endif

test-slow: $(VENV)/.dev
	$(PYTEST) -m slow

test-chinese: export ASCENDLAB_BACKEND = cpu
test-chinese: $(VENV)/.test
	$(PYTEST) $(NBVAL) -rsfE notebooks/zh/*.ipynb

# Fails, where the others skip, when a framework is missing. It installs none: see docs/frameworks.md.
test-frameworks: export ASCENDLAB_REQUIRE_FRAMEWORKS = 1
test-frameworks: export ASCENDLAB_BACKEND = cpu
test-frameworks: $(VENV)/.test
	$(PYTEST) --dist loadscope tests/frameworks
	$(PYTEST) $(NBVAL) notebooks/3[234]_*.ipynb
	$(PYTEST) $(NBVAL) notebooks/zh/3[234]_*.ipynb

test-all: test test-slow test-chinese

lint: $(VENV)/.dev
	ruff check .
	ruff format --check --exclude '*.ipynb' --exclude '*.md' .
	mypy
	git ls-files -z 'ascendlab/*.h' 'ascendlab/*.cpp' | xargs -0 clang-format --dry-run --Werror
	python tools/check_cpp_warnings.py
	npx --yes @biomejs/biome@2.2.4 check --error-on-warnings

notebooks: $(VENV)/.test
	python -m tools.store_notebooks $(ONLY)

book: $(VENV)/.book
	python -m tools.book

bench: $(VENV)/.test
	@for name in benchmarks/bench_*.py; do python -m benchmarks.$$(basename $$name .py) || exit; done

# ascendlab and all that it needs, to install where there is no network: see docs/teaching.md.
wheelhouse: | $(VENV)/bin/python
	"$(BIN)/python" -m pip wheel --quiet --disable-pip-version-check --wheel-dir wheelhouse .

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

# One stamp for each set of extras, so that a learner never installs the linters.
# Even an editable install copies the JupyterLab extension.
$(VENV)/.%: pyproject.toml $(wildcard ascendlab/notebook/labextension/static/*) | $(VENV)/bin/python
	"$(BIN)/python" -m pip install --quiet --disable-pip-version-check -e ".[$*]"
	touch $@
