PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SUPPORTED := (3, 11) <= sys.version_info[:2] <= (3, 14)
WHICH_PYTHON := facevote needs Python 3.11, 3.12, 3.13 or 3.14, for which onnxruntime has wheels. \
	Name one, as in: make demo PYTHON=python3.13

# The tests start many processes, each of which would otherwise compile the sources again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo console test lint install

demo: $(VENV)/.demo
	$(BIN)/facevote demo

console: $(VENV)/.console
	$(BIN)/facevote serve --demo

test: $(VENV)/.dev
	$(BIN)/pytest -n auto --dist worksteal $(PYTEST_FLAGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

install: $(VENV)/.dev

# One stamp for each extra, so that the demo does not wait for the test tools.
$(VENV)/.%: pyproject.toml
	@test -x $(BIN)/pip || $(PYTHON) -c 'import sys; sys.exit(not $(SUPPORTED))' || \
		{ echo "$(WHICH_PYTHON)" >&2; exit 2; }
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
