PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
AGENTS = @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4

.PHONY: demo test lint agents

demo: .venv/.base
	$(BIN)/worldmodel demo

test: .venv/.ready
	$(BIN)/pytest -n 2 -q -rs

lint: .venv/.ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

agents:
	npm install --no-audit --no-fund --no-package-lock --prefix .tools/agents $(AGENTS)

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/.ready: .venv/.base
	$(INSTALL) '.[dev]'
	touch $@

-include make/*.mk
