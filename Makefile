VENV := target/venv

.PHONY: help setup build demo run test lint fuzz valgrind bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-9s %s\n", $$1, $$2 }' Makefile

setup: ## Install libclang and redis-server if they are missing
	@scripts/setup.sh

build: setup ## Build target/release/libreco.so
	cargo build --release --locked
	@if [ -f target/release/libreco.dylib ]; then ln -sf libreco.dylib target/release/libreco.so; fi

demo: build ## Start a server, load the samples, show some answers, stop
	@scripts/serve.sh demo

run: build ## Start a server with the samples and leave it running; PORT= picks the port
	@scripts/serve.sh run

test: setup ## Run every test; REDIS_SERVER= picks the server's binary
	cargo test --locked

lint: setup $(VENV)/ready ## Check formatting, lints and types
	cargo fmt --check
	cargo clippy --all-targets --locked -- -D warnings
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/ruff check .
	$(VENV)/bin/mypy --strict benches

fuzz: setup ## Run the property tests ROUNDS times as long (100), from SEED (the time)
	RECO_ROUNDS=$(or $(ROUNDS),100) RECO_SEED=$(or $(SEED),$$(date +%s)) cargo test --locked random_

valgrind: setup ## Run the server tests, but for the two large ones, under valgrind; ONLY= filters them
	RECO_VALGRIND=1 cargo test --locked --test server -- --skip a_large_ $(ONLY)

bench: setup $(VENV)/ready ## Measure against baselines; ONLY= picks a section
	RECO_PYTHON=$(VENV)/bin/python cargo bench --locked --bench reco -- $(ONLY)

$(VENV)/ready: benches/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	@touch $@
