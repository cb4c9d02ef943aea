PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python

# Without stored bytecode, every process that the tests start would compile pandas again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint kernels bench browser

run: .venv/.run
	$(BIN)/shapley

test: .venv/.dev
	$(MAKE) --jobs 2 browser lint kernels
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Once, rather than in each of the test processes at the same time.
kernels: .venv/.dev
	$(BIN)/python -c "from shapley_core.runs.warm_up import load_kernels; load_kernels()"

bench: browser
	$(BIN)/python -m benchmarks $(ARGS)

# A Chromium on PATH will do. Otherwise take the system's package as root, or else Playwright's.
browser: .venv/.dev
	@command -v chromium || command -v chromium-browser || command -v google-chrome || \
	if [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; \
	then apt-get update -qq && apt-get install -qq --yes chromium; \
	else $(BIN)/playwright install chromium; fi

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/.run: requirements.txt pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable .
	touch $@

.venv/.dev: requirements.txt pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/.run
