PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
ARTICLES := data/demo/articles.jsonl
PACKAGED := $(shell find app assets dashboard data pipeline -type f -not -path '*/__pycache__/*' | sort | cksum | cut -d' ' -f1)

.PHONY: demo test lint install browser demo-outputs demo-store

demo: install
	$(BIN)/summlens demo $(ARGS)

# A file's tests stay on one worker, since they share stores and servers. Each worker has a core.
test: install browser
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: install node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy -p summlens -p benchmarks -m docs.update
	npx biome ci assets

node_modules/.package-lock.json: package-lock.json
	npm ci --silent

install: .venv/linked-$(PACKAGED)

.venv/pinned: requirements.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

# A strict editable install links each file, so that mypy sees the folders as one package. A new file needs new links.
# They are compiled as pip compiles a wheel, or each command would do it where Python may not write bytecode.
.venv/linked-$(PACKAGED): .venv/pinned pyproject.toml
	rm -rf .venv/linked-* build/__editable__* *.egg-info
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --config-settings editable_mode=strict -e . \
		> .venv/install.log 2>&1 || { cat .venv/install.log; exit 1; }
	$(BIN)/python -m compileall -q build/__editable__*
	touch $@

browser: install
	@command -v chromium || command -v chromium-browser \
		|| { test "$$(id -u)" = 0 && command -v apt-get && apt-get update -qq && apt-get install -y -qq chromium; } \
		|| $(BIN)/playwright install chromium
	@command -v firefox-esr || command -v firefox \
		|| { test "$$(id -u)" = 0 && command -v apt-get && apt-get update -qq && apt-get install -y -qq firefox-esr; } || true

demo-store: install
	rm -rf data/demo/store
	$(BIN)/summlens score $(ARTICLES) -o data/demo/store
	rm -f data/demo/store/.lock

demo-outputs: install
	$(BIN)/python -c "import pandas as pd; pd.read_json('$(ARTICLES)', lines=True).iloc[:, :5].to_parquet('build/bare.parquet')"
	$(BIN)/summlens generate build/bare.parquet -o build/two.jsonl --overwrite --model bart-large-cnn t5-small \
		--min-tokens 24 --max-tokens 110
	$(BIN)/summlens generate build/two.jsonl -o $(ARTICLES) --overwrite --model google/flan-t5-base lead-3 \
		--min-tokens 0 --max-tokens 70 --prompt "Summarize this article in one sentence:"
	$(MAKE) demo-store
