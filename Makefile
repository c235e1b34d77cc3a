PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.ready
# The checkers load Django's settings, which must not touch the real data folder.
SCRATCH := BOWEN_HOME=.cache/home

.PHONY: run run-sse run-stdio demo test test-postgres test-browser test-installed test-fleet interop lint format build bench faults

run run-sse: $(READY)
	@$(BIN)/bowen serve $(ARGS)

run-stdio: $(READY)
	@$(BIN)/bowen stdio $(ARGS)

demo: $(READY)
	@$(BIN)/bowen demo $(ARGS)

test: $(READY)
	$(BIN)/pytest -q -n auto --maxprocesses 4 $(ARGS)

test-postgres: $(READY)
	$(BIN)/python -m tests.support.on_postgres -q -n auto --maxprocesses 4 $(ARGS)

test-browser test-installed test-fleet: test-%: $(READY)
	$(BIN)/pytest -q -m $* $(ARGS)

interop: $(READY)
	$(BIN)/pytest -q -m interop $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(SCRATCH) $(BIN)/mypy
	$(BIN)/lint-imports
	$(SCRATCH) $(BIN)/bowen makemigrations --check --dry-run

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

build: $(READY)
	$(BIN)/python -m build

bench: $(READY)
	$(BIN)/python -m bench $(ARGS)

faults: $(READY)
	$(BIN)/python -m bench.faults $(ARGS)

# Everything goes to stderr, since `make run-stdio` keeps stdout for MCP.
$(READY): pyproject.toml $(wildcard constraints.txt bowen/locale/*/LC_MESSAGES/*.po)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Bowen needs Python 3.11 or later; set PYTHON.")'
	@echo "Setting up .venv ..." >&2
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv >&2
	@$(BIN)/python -m pip install -q uv >&2
	@$(BIN)/uv pip install -q --python $(BIN)/python -c constraints.txt --compile-bytecode --reinstall-package bowen -e '.[dev]' >&2
	@touch $@
