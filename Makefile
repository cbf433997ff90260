# Each target installs what it needs into .venv first.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench gpu

demo: .venv/.has-udict
	$(BIN)/udict demo

# Each of the two test processes has one core, and BLAS's idle threads would spin on the other's.
# Many tests start a process, which would compile the source anew if no bytecode were kept.
test: .venv/.has-test
	OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= TMPDIR=$$(bash .ci/scratch) $(BIN)/pytest -n 2 --dist worksteal

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.has-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/pytest benchmarks $(ARGS)

# Install the extra cuda12 or cuda13 first. It fails, rather than skips, without a GPU.
gpu: .venv/.has-test .venv/.has-bench
	$(BIN)/udict backends check cupy
	$(BIN)/pytest -k cupy
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/pytest benchmarks/test_gpu.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.has-udict: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
