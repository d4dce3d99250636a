# Every target does its own set-up. Only Python 3.11 or later is needed: make PYTHON=/path/to/python
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
BENCHMARKS ?= $(basename $(notdir $(shell grep -l __main__ benchmarks/*.py)))

.PHONY: run test bench browser bytecode requirements stub

run: .venv/.run
	$(BIN)/arm-dash serve $(ARGS)

test: .venv/.test browser bytecode
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# One benchmark alone: make bench BENCHMARKS=command
bench: .venv/.bench browser bytecode
	@failed=; for name in $(BENCHMARKS); do \
		$(BIN)/python -m benchmarks.$$name || failed="$$failed $$name"; done; \
	[ -z "$$failed" ] || { echo "Failed:$$failed" >&2; exit 1; }

browser: .venv/.test
	@sh .ci/install-browser $(BIN)/python

# As pip does for an installed package. Where Python may not cache it, each process would compile it.
bytecode: .venv/.run
	@$(BIN)/python -m compileall -q arm_dash

# Write the library's names for type checkers again, after adding one.
stub: .venv/.run
	$(BIN)/python -c 'import arm_dash; print(arm_dash._stub(), end="")' > arm_dash/_public.pyi

# Pin again after changing pyproject.toml. To move to newer releases: make requirements ARGS=--upgrade
COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
	--no-annotate --custom-compile-command "make requirements" $(ARGS)
requirements: .venv/pyvenv.cfg
	$(INSTALL) uv
	$(COMPILE) --output-file requirements.txt
	$(COMPILE) --extra test --constraint requirements.txt --output-file requirements-test.txt

.venv/pyvenv.cfg:
	@[ -n "$(PYTHON)" ] || { echo "arm-dash needs Python 3.11 or later on PATH." >&2; exit 1; }
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/.run: .venv/pyvenv.cfg pyproject.toml requirements.txt
	@echo "Installing into .venv. The first time takes a few minutes."
	$(INSTALL) --requirement requirements.txt --editable .
	@touch $@

.venv/.test: .venv/.run requirements-test.txt
	$(INSTALL) --requirement requirements-test.txt
	@touch $@

.venv/.bench: .venv/.test
	$(INSTALL) --constraint requirements.txt --editable '.[bench]'
	@touch $@
