# KenLM does not build on Python 3.13, so look for one that it builds on.
PYTHON ?= $(shell for p in python3 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))' 2>/dev/null \
	&& echo $$p && break; done)
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: install demo test lint speed accuracy

install: .venv/.installed

demo: .venv/.installed
	$(BIN)/l1seg demo

test: .venv/.dev .venv/share/dask-operator
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

speed accuracy: .venv/.benchmarks
	$(BIN)/python -m benchmarks.$@ $(or $(DATA),$(error Give DATA=folder; see docs/results.md))

# KenLM's highest order is fixed when it is built, so a cached wheel will not do.
.venv/.kenlm:
	$(or $(PYTHON),$(error Python 3.11 or 3.12 is needed; install one or set PYTHON)) -m venv .venv
	MAX_ORDER=8 $(PIP) --no-cache-dir --no-binary kenlm kenlm
	touch $@

.venv/.installed: .venv/.kenlm pyproject.toml constraints.txt
	$(PIP) --editable .
	touch $@

.venv/.dev .venv/.benchmarks: .venv/.%: .venv/.kenlm pyproject.toml constraints.txt
	$(PIP) --editable '.[$*]'
	touch $@ .venv/.installed

# Only its schemas are read, so it stays off the import path and brings no dependencies.
.venv/share/dask-operator: .venv/.dev
	$(PIP) --no-deps --upgrade --target $@ dask-kubernetes
