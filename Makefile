PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet -c constraints.txt

.PHONY: demo serve dev test test-slow test-data test-figures test-install test-llm test-cluster test-web lint bench

demo: $(VENV)/.installed
	$(BIN)/casekin demo --library casekin-demo

serve: $(VENV)/.installed
	$(BIN)/casekin serve

dev: $(VENV)/.installed-dev

# One thread for each worker: torch's threads wait on one another when the cores are shared.
test: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n 2 --dist worksteal

test-slow: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -m slow

test-data: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -q -m data

test-figures: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -q -m figures

test-install: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -q -m install

test-llm: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -q -m llm

test-web: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -q -m web

# The tests of what only a cluster has, and those of any library with its cases in one.
test-cluster: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -q -m "" --cluster -k "cluster or not (test_migration or test_promises)" \
		tests/backend/test_cluster*.py tests/backend/test_elasticsearch.py tests/test_library.py \
		tests/ingest/test_deduplication.py tests/search tests/test_cli.py tests/llm/test_commands.py \
		tests/web/test_api.py tests/index/test_migration.py tests/test_promises.py

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed
	$(INSTALL) -e ".[bench]"
	$(BIN)/python -m benchmarks.speed "$(CASEKIN_DATA)"

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) -e .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) -e ".[dev]"
	touch $@
