PYTHON ?= python3
BIN := .venv/bin
BENCHMARKS := fitting selection curves classes tables series intervals reading command browser classroom

.PHONY: run test test-fast lint benchmarks

run: .venv/run-installed
	$(BIN)/descentlab $(ARGS)

test: .venv/dev-installed
	$(BIN)/pytest -q -n auto --maxprocesses 4 $(ARGS)

test-fast: .venv/dev-installed
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m 'not slow' --ignore tests/browser $(ARGS)

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/dev-installed
	status=0; for name in $(BENCHMARKS); do \
		$(BIN)/python -m benchmarks.$$name $(ARGS) || status=1; \
	done; exit $$status

$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Descent Lab needs Python 3.11 or newer.")'
	$(PYTHON) -m venv .venv

.venv/run-installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q core dashboard
	touch $@

.venv/dev-installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/python -m compileall -q core dashboard
	touch $@
