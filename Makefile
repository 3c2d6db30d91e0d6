PYTHON ?= python3
FILES ?= examples/papers.jsonl
QUERY ?= coral reef recovery
PORT ?= 8000
DATA ?= ../shared/data
SIZES ?= 1000 100000 1000000
BIN := .venv/bin
UV := .tools/bin/uv
BREAKING := $(BIN)/buf breaking protos --against protos/baseline.binpb
# The example's made-up people stay out of the folder that holds real ones.
FOLDER := $(if $(filter examples/papers.jsonl,$(FILES)),--data peerlode-example)

.PHONY: run test test-cluster lint stubs baseline lock bench bench-names bench-topics bench-topic-quality
.PHONY: bench-acl bench-search bench-wiki bench-reviews bench-formats bench-profiles bench-cluster

run: .venv/run.installed
	$(BIN)/peerlode $(FOLDER) import $(FILES)
	$(BIN)/peerlode $(FOLDER) experts --limit 3 "$(QUERY)"
	$(BIN)/peerlode $(FOLDER) serve --port $(PORT)

test: .venv/test.installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# These suites use only the API, so they run again on the cluster.
END_TO_END := tests/gateway/test_api.py tests/search/test_search.py tests/search/test_connections.py \
	tests/disambiguator/test_undoing.py tests/reviews/test_assignments.py tests/reviews/test_conflicts.py

test-cluster: .venv/test.installed
	scripts/install_servers.sh
	$(BIN)/pytest --cluster tests/cluster $(END_TO_END)

lint: .venv/test.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint protos
	$(BREAKING)
	$(BIN)/python scripts/generate_stubs.py --check

stubs: .venv/test.installed
	$(BIN)/python scripts/generate_stubs.py

baseline: .venv/test.installed
	$(BREAKING)
	$(BIN)/buf build protos --exclude-source-info -o protos/baseline.binpb

bench: .venv/bench.installed
	$(BIN)/python -m benchmarks.small $(DATA)
	$(BIN)/python -m benchmarks.scale $(DATA) --sizes $(SIZES)

bench-acl: .venv/bench.installed
	scratch=$$(mktemp -d) && trap 'rm -r "$$scratch"' EXIT && \
	$(BIN)/python -m benchmarks.pipeline $(DATA) --keep "$$scratch/data" && \
	$(BIN)/python -m benchmarks.load $(DATA) "$$scratch/data"

bench-names: .venv/bench.installed
	$(BIN)/python -m benchmarks.names $(DATA)

bench-topics: .venv/bench.installed
	@$(BIN)/python -m benchmarks.topics $(DATA)

bench-topic-quality: .venv/bench.installed .venv/test.installed
	@$(BIN)/python -m benchmarks.topic_quality $(DATA)

bench-search: .venv/bench.installed
	$(BIN)/python -m benchmarks.search_quality $(DATA)
	$(BIN)/python -m benchmarks.suggestions $(DATA)

bench-wiki: .venv/bench.installed
	$(BIN)/python -m benchmarks.efs $(DATA)
	$(BIN)/python -m benchmarks.wiki_mapping $(DATA)
	$(BIN)/python -m benchmarks.wiki_dumps --scale 0.05

bench-reviews: .venv/bench.installed
	$(BIN)/python -m benchmarks.reviews $(DATA) affinity
	$(BIN)/python -m benchmarks.affinity_folds $(DATA)
	$(BIN)/python -m benchmarks.reviews $(DATA) call
	$(BIN)/python -m benchmarks.solver
	$(BIN)/python -m benchmarks.institutions $(DATA)

bench-formats: .venv/bench.installed
	$(BIN)/python -m benchmarks.formats $(DATA)
	$(BIN)/python -m benchmarks.merging $(DATA)

bench-profiles: .venv/bench.installed
	$(BIN)/python -m benchmarks.profiles $(DATA)
	$(BIN)/python -m benchmarks.attachment $(DATA)

bench-cluster: .venv/bench.installed .venv/test.installed
	scripts/install_servers.sh
	$(BIN)/python -m benchmarks.cluster $(DATA)

COMPILE := $(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock: $(UV)
	$(COMPILE) --extra gpu --group test --group lint -o requirements/test.txt
	$(COMPILE) -c requirements/test.txt -o requirements/run.txt
	$(COMPILE) -c requirements/test.txt --group bench -o requirements/bench.txt

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv==0.14.0

.venv/%.installed: requirements/%.txt pyproject.toml | $(UV)
	test -d .venv || $(UV) venv --quiet --python .tools/bin/python .venv
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python -r $< -e .
	touch $@
