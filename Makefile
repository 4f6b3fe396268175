PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
PEER := .tools/research-md/bin/research-md
BENCHMARKS := verdicts trial_overhead startup server_startup quotes web_pages retrieval library_scale \
	findings surveys nearest_passage source_tiers citation_styles repeats change_search cluster \
	bench_agents waves project_scale drift audit growth commands

.PHONY: demo test test-slow test-versions test-clis bench generated bundle constraints compiled

demo: .venv/.installed
	@$(BIN)/findout demo

test: compiled $(PEER)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto -m "not slow"

test-slow: compiled $(PEER)
	$(BIN)/pytest -n auto -m slow

test-versions: .venv/.installed-dev $(PEER)
	.ci/test-versions

# Needs Node 20, npm and bubblewrap.
test-clis: .venv/.installed-dev
	.ci/install-clis
	.ci/fetch-wheels
	.ci/test-clis

# The references and the plugin's skills.
generated: .venv/.installed
	$(BIN)/python tools/generate.py

bundle: .venv/.installed-dev
	$(BIN)/python tools/bundle/build.py dist

# Runs them all, and fails at the end if any missed its target. `make bench BENCHMARKS=audit` runs one.
bench: compiled $(PEER)
	@missed=; for name in $(BENCHMARKS); do \
		echo "== $$name"; $(BIN)/python benchmarks/$$name.py || missed="$$missed $$name"; \
	done; [ -z "$$missed" ] || { echo "Missed or failed:$$missed"; exit 1; }

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	$(BIN)/python -m pip list --format=freeze --exclude findout --exclude pip \
		--exclude setuptools > constraints.txt

# As pip does for a wheel. Under PYTHONDONTWRITEBYTECODE, each start would compile the source again.
compiled: .venv/.installed-dev
	@$(BIN)/python -m compileall -q src

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("findout needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# research.md itself, which needs the older MCP SDK.
$(PEER): | $(BIN)/python
	$(PYTHON) -m venv .tools/research-md
	.tools/research-md/bin/python -m pip install --quiet --disable-pip-version-check \
		research-md==0.4.1 'mcp<2'

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -e .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -e '.[dev]'
	@touch .venv/.installed $@
