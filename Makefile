PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
BASE := .venv/.base
READY := .venv/.ready
RERANK := .venv/.rerank
DOCS := .venv/.docs
# The checkers load Django's settings, which must not touch the real data folder.
SCRATCH := BOWEN_HOME=.cache/home
# Without cached bytecode, every pytest worker compiles the project and its tests anew.
unexport PYTHONDONTWRITEBYTECODE
WORKERS ?= auto
PYTEST_FLAGS = -q -n $(WORKERS) --maxprocesses 4 --dist worksteal $(ARGS)

.PHONY: run run-sse run-stdio demo lint format build bench faults docs reference site
.PHONY: test test-processes test-postgres test-browser test-installed test-fleet test-model test-image interop

run run-sse: $(BASE)
	@$(BIN)/bowen serve $(ARGS)

run-stdio: $(BASE)
	@$(BIN)/bowen stdio $(ARGS)

demo: $(BASE)
	@$(BIN)/bowen demo $(ARGS)

test: $(READY)
	$(BIN)/pytest $(PYTEST_FLAGS)

test-postgres: $(READY)
	$(BIN)/python -m tests.support.on_postgres -m database $(PYTEST_FLAGS)

test-processes test-browser test-installed test-fleet: test-%: $(READY)
	$(BIN)/pytest -m $* $(PYTEST_FLAGS)

# One process each: a second would load the model, or install every client, again.
test-model: $(RERANK)
	$(BIN)/pytest -q -m model $(ARGS)

interop: $(READY)
	$(BIN)/pytest -q -m interop $(ARGS)

test-image: $(READY)
	unshare --mount $(BIN)/python -m tests.docker.with_images -q -m image tests/docker $(ARGS)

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

docs: reference
	@$(MAKE) --no-print-directory site

reference: $(READY)
	$(BIN)/python -m manual

# It changes no page, so CI can run it beside the test for stale pages. It builds from a copy, since Zensical takes
# the .cache beside its settings for its own.
site: $(DOCS)
	@rm -rf site .cache/manual && mkdir -p .cache/manual && cp -R docs manual/site.yml .cache/manual
	$(BIN)/zensical build --strict --config-file .cache/manual/site.yml
	@mv .cache/manual/site site
	@! grep -rE --include='*.html' '<(script|link|img)[^>]*="(https?:)?//' site || { echo "The site loads outside files."; exit 1; }

bench: $(READY)
	$(BIN)/python -m bench $(ARGS)

faults: $(READY)
	$(BIN)/python -m bench.faults $(ARGS)

# Everything goes to stderr, since `make run-stdio` keeps stdout for MCP.
$(BASE): pyproject.toml $(wildcard constraints.txt bowen/locale/*/LC_MESSAGES/*.po)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Bowen needs Python 3.11 or later; set PYTHON.")'
	@echo "Setting up .venv ..." >&2
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv >&2
	@$(BIN)/python -m pip install -q uv >&2
	@$(BIN)/uv pip install -q --python $(BIN)/python -c constraints.txt --compile-bytecode --reinstall-package bowen -e . >&2
	@touch $@

$(READY): $(BASE)
	@$(BIN)/uv pip install -q --python $(BIN)/python -c constraints.txt --compile-bytecode -r pyproject.toml --extra dev >&2
	@touch $@

$(RERANK) $(DOCS): .venv/.%: $(READY)
	@$(BIN)/uv pip install -q --python $(BIN)/python -c constraints.txt --compile-bytecode -r pyproject.toml --extra $* >&2
	@touch $@
