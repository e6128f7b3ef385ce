# docs/install.md gives these steps for those who have no make.
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null \
	&& echo $$p && break; done)
# Several of the pinned versions have no wheels for Intel Macs.
CONSTRAINTS ?= $(if $(findstring Darwin x86_64,$(shell uname -sm)),,constraints.txt)
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet $(if $(CONSTRAINTS),--constraint $(CONSTRAINTS))

.PHONY: install demo test lint speed accuracy

install: .venv/.installed

demo: .venv/.installed
	$(BIN)/l1seg demo

test: .venv/.dev .venv/share/dask-operator
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

speed accuracy: .venv/.benchmarks
	$(BIN)/python -m benchmarks.$@ $(or $(DATA),$(error Give DATA=folder; see docs/accuracy.md))

# From Python 3.13 l1seg installs without KenLM, so a failure to build it does not stop make.
.venv/.kenlm:
	$(or $(PYTHON),$(error Python 3.11 to 3.14 is needed; install one or set PYTHON)) -m venv .venv
	-$(BIN)/python deploy/build_kenlm.py 8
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
