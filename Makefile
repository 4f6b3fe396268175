PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
PEER := .tools/research-md/bin/research-md

.PHONY: demo test test-slow test-clis bench generated bundle constraints

demo: .venv/.installed
	@$(BIN)/findout demo

test: .venv/.installed-dev $(PEER)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto -m "not slow"

test-slow: .venv/.installed-dev $(PEER)
	$(BIN)/pytest -n auto -m slow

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

bench: .venv/.installed-dev $(PEER)
	$(BIN)/python benchmarks/verdicts.py
	$(BIN)/python benchmarks/trial_overhead.py
	$(BIN)/python benchmarks/startup.py
	$(BIN)/python benchmarks/server_startup.py
	$(BIN)/python benchmarks/quotes.py
	$(BIN)/python benchmarks/web_pages.py
	$(BIN)/python benchmarks/retrieval.py
	$(BIN)/python benchmarks/library_scale.py
	$(BIN)/python benchmarks/findings.py
	$(BIN)/python benchmarks/surveys.py
	$(BIN)/python benchmarks/nearest_passage.py
	$(BIN)/python benchmarks/source_tiers.py
	$(BIN)/python benchmarks/citation_styles.py
	$(BIN)/python benchmarks/repeats.py
	$(BIN)/python benchmarks/change_search.py
	$(BIN)/python benchmarks/cluster.py

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	$(BIN)/python -m pip list --format=freeze --exclude findout --exclude pip \
		--exclude setuptools > constraints.txt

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
