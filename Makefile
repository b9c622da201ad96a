# Each target installs what it needs into .venv first. ARGS goes on to the program: make serve ARGS="--port 9000"
PYTHON ?= python3
BIN := .venv/bin
SMOKE_TESTS := api/test_odds.py api/test_rate_limits.py api/test_rolling.py api/test_tables.py
SMOKE_TESTS += operations/test_monitoring.py operations/test_proxy.py operations/test_statements.py

# Ends the recipe unless the Python in $(1) will do, with the advice in $(2).
check_python = $(1) -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	echo "Terning needs Python 3.11 or newer, with its venv module, and $(1) is not that. $(2)" >&2; exit 1; }
NAME_ONE := Install it, and name it as in: make serve PYTHON=python3.11

.PHONY: serve test quick lint soak fuzz bench oldest reinstall

serve: .venv/has-postgres,redis
	$(BIN)/terning serve $(ARGS)

# Four processes even on two cores, since the fault tests spend their time waiting.
test: .venv/has-test node_modules/.installed tests/generators/node_modules/.installed
	$(BIN)/pytest --numprocesses 4 --dist worksteal $(ARGS)

# The ignored folders test only what other programs do.
quick: .venv/has-test
	$(BIN)/pytest --quick -rfE --ignore tests/clients/js --ignore tests/generators \
		--numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/has-test .venv/has-lint node_modules/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run check

soak: .venv/has-test
	$(BIN)/pytest tests/operations/test_faults.py --kills 200 --timeout 0 -rP $(ARGS)

fuzz: .venv/has-test .venv/has-fuzz
	$(BIN)/python -m tests.fuzz.notation -max_total_time=600
	$(BIN)/python -m tests.fuzz.evidence -max_total_time=600

bench: .venv/has-test .venv/has-bench
	npm install --prefix benchmarks --no-package-lock --no-audit --no-fund
	$(BIN)/python -m benchmarks $(ARGS)

# A part of the tests, with each dependency at the lowest version that pyproject.toml allows.
oldest:
	@$(call check_python,$(PYTHON),$(NAME_ONE))
	$(PYTHON) -m venv --clear .venv/oldest
	grep -oE '[][A-Za-z0-9-]+>=[0-9.]+' pyproject.toml | sed -E 's/(\[.*)?>=/==/' > .venv/oldest/pins.txt
	.venv/oldest/bin/pip install --quiet --disable-pip-version-check --constraint .venv/oldest/pins.txt \
		".[postgres,redis]" pytest pytest-timeout requests
	.venv/oldest/bin/pytest $(addprefix tests/,$(SMOKE_TESTS)) $(ARGS)

$(BIN)/pip:
	@$(call check_python,$(PYTHON),$(NAME_ONE))
	$(PYTHON) -m venv .venv

# Uninstalling the Python client takes the `terning` script with it.
.venv/has-%: pyproject.toml constraints.txt $(if $(wildcard $(BIN)/terning),,reinstall) | $(BIN)/pip
	@$(call check_python,$(BIN)/python,Remove .venv and try again.)
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable ".[$*]"
	@touch $@

# Without npm, the tests that need its packages skip and say so.
node_modules/.installed: package.json
tests/generators/node_modules/.installed: tests/generators/package.json
node_modules/.installed tests/generators/node_modules/.installed:
	@if command -v npm >/dev/null; then npm install --prefix $(dir $<) --no-package-lock --no-audit --no-fund && touch $@; fi
