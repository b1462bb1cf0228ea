PYTHON ?= python3
BIN := .venv/bin
LOWEST_TESTS := $(shell find tests -name test_docs.py -o -name test_tables.py -o -name test_results.py -o -name test_summaries.py -o -name test_deap.py)

.PHONY: demo test test-lowest lint figures benchmarks

demo: .venv/installed
	$(BIN)/evobrain verify --out run/verify --overwrite
	$(BIN)/evobrain solve mimicry
	$(BIN)/evobrain evolve mimicry --basis polynomial:2 --generations 40 --seed 1 --out run/demo --overwrite

test: .venv/installed
	$(BIN)/pytest -q -n 2

# The manual's examples, the readers and the stored files, on the oldest libraries that are allowed
test-lowest: .venv-lowest/installed
	NUMBA_CACHE_DIR=.venv-lowest/numba .venv-lowest/bin/pytest -q -n 2 $(LOWEST_TESTS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

figures: .venv/installed
	for script in experiments/*.py; do $(BIN)/python $$script || exit 1; done

# Run nothing else meanwhile. The two variables would hold OpenBLAS below the machine's speed.
benchmarks: .venv/installed
	$(BIN)/pip install -q -e ".[benchmarks]"
	for script in $(filter-out %/harness.py %/inputs.py %/jobs.py %/peers.py,$(wildcard experiments/benchmarks/*.py)); do \
		env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python $$script || exit 1; done

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv .venv-lowest
	$(PYTHON) .ci/lowest.py > .venv-lowest/requirements.txt
	.venv-lowest/bin/pip install -q -r .venv-lowest/requirements.txt -e ".[test]"
	touch $@
