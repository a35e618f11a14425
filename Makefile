PYTHON ?= python3
VENV ?= .venv
# The folder of corpora and rated sets that the benchmarks read; docs/performance.md gives its layout.
DATA ?= data
export MORPHINDEX_DATA ?= $(DATA)
export MORPHINDEX_OPENSEARCH ?= /var/tmp/morphindex-opensearch

BIN := $(VENV)/bin
DEMO := MORPHINDEX_DB=build/demo.duckdb $(BIN)/morphindex

.PHONY: demo test lint test-opensearch test-neural bench bench-scale quality paper sts-paper

demo: $(VENV)/.with-plot
	mkdir -p build
	$(BIN)/python -c "from pydoc_data.topics import topics; print(*topics.values(), sep='\n\n')" > build/python-docs.txt
	$(DEMO) ingest build/python-docs.txt --lang en --unit paragraph
	$(DEMO) similar list tuple
	$(DEMO) neighbours exception -n 8
	$(DEMO) analyse indices iterators readable
	$(DEMO) audit --limit 5
	@printf '\nTo explore it in a browser, run this, and open the address that it prints:\n\n    %s\n' \
		'$(BIN)/morphindex serve --db build/demo.duckdb'

test: $(VENV)/.with-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 -o tmp_path_retention_policy=failed

lint: $(VENV)/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test-opensearch: $(VENV)/.with-dev
	.ci/opensearch
	$(BIN)/pytest -m opensearch

test-neural: $(VENV)/.with-dev $(VENV)/.with-neural
	$(BIN)/pytest -m neural

bench: $(VENV)/.with-bench $(VENV)/.with-older $(VENV)/.with-quanteda
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/corpus_tools.py
	$(BIN)/python benchmarks/serving.py
	$(BIN)/python benchmarks/formats.py
	$(BIN)/python benchmarks/interrupt.py
	$(BIN)/python benchmarks/harvest.py
	$(BIN)/python benchmarks/sts_speed.py

bench-scale: $(VENV)/.with-bench
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/cluster.py
	$(BIN)/python benchmarks/storage.py

quality: $(VENV)/.with-bench $(VENV)/.with-older
	$(BIN)/python benchmarks/quality.py
	$(BIN)/python benchmarks/lemma_quality.py
	$(BIN)/python benchmarks/compound_quality.py
	$(BIN)/python benchmarks/audit_gold.py
	$(BIN)/python benchmarks/search_quality.py
	.ci/opensearch
	$(BIN)/python benchmarks/search_engines.py
	$(BIN)/python benchmarks/sts_quality.py

paper: $(VENV)/.with-bench
	$(BIN)/python benchmarks/paper.py

sts-paper: $(VENV)/.with-bench
	$(BIN)/python benchmarks/sts_paper.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# gensim 4.4 and the oldest DuckDB that reads an index need an older Python, which the tests and benchmarks call.
$(VENV)/.with-older: | $(BIN)/python
	micromamba create --quiet --yes --prefix $(abspath $(VENV))/older --channel conda-forge python=3.13 pip
	$(VENV)/older/bin/python -m pip install --quiet gensim duckdb==1.4.0
	touch $@

$(VENV)/.with-axe: | $(BIN)/python
	npm install --silent --no-package-lock --prefix $(VENV)/axe axe-core
	touch $@

$(VENV)/.with-quanteda: | $(BIN)/python
	micromamba create --quiet --yes --prefix $(abspath $(VENV))/quanteda --channel conda-forge r-quanteda r-jsonlite
	touch $@

$(VENV)/.with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
