VENV := target/venv
# conda-forge packages, each with its major version.
OTHER_SERVERS := redis-server-8 valkey-server-9
# redis.conf and the scripts look in target/, whatever cargo is configured to use.
BUILD := cargo build --release --locked --target-dir target
SOURCES := $(wildcard Cargo.* */Cargo.toml crates/*/Cargo.toml) $(shell find src crates client/src -name '*.rs' -o -path '*/assets/*')
POINTER_TESTS := dangerous_commands_renamed read_twice can_expire_while another_module one_selector renamed_index fixtures::
CARGO_DEB := target/tools/bin/cargo-deb
NODE_MODULES := examples/node/node_modules/.package-lock.json

# Each test starts its server in a directory of its own, where a relative path would not hold.
ifneq ($(and $(findstring /,$(REDIS_SERVER)),$(filter-out /%,$(firstword $(REDIS_SERVER)))),)
override REDIS_SERVER := $(CURDIR)/$(REDIS_SERVER)
export REDIS_SERVER
endif

.PHONY: help setup libclang module build demo cluster-demo run storefront ui install uninstall dist
.PHONY: test test-all test-examples test-install lint fuzz valgrind valgrind-quick bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

setup: libclang ## Install libclang and redis-server if they are missing
	@scripts/setup.sh redis-server

libclang:
	@scripts/setup.sh libclang

module: libclang ## Build the module alone
	$(BUILD) --package reco
	@if [ -f target/release/libreco.dylib ]; then ln -sf libreco.dylib target/release/libreco.so; fi

build: libclang ## Build the module and the client: libreco.so and reco in target/release
	$(BUILD) --workspace
	@if [ -f target/release/libreco.dylib ]; then ln -sf libreco.dylib target/release/libreco.so; fi
	@touch target/release/built

demo: setup module ## Start a server, load the samples, show some answers, stop
	@scripts/serve.sh demo

cluster-demo: setup build ## Start three nodes and a gateway, show a feed from a split network, stop
	@scripts/cluster-demo.sh

run: setup module ## Start a server with the samples and leave it running; PORT= picks the port
	@scripts/serve.sh run

storefront: setup module $(VENV)/storefront ## Serve the example shop; WEB_PORT= picks its port
	@scripts/serve.sh storefront $(VENV)/bin/python

ui: setup build $(VENV)/storefront ## Start a server with a sample shop, and its console; WEB_PORT= picks its port
	@scripts/serve.sh ui $(VENV)/bin/python

install: target/release/built ## Install under PREFIX (/usr/local); also takes DESTDIR and SYSCONFDIR
	@RECO_SOURCE=. RECO_BUILT=target/release scripts/install.sh

uninstall: ## Remove what install put there, but for an edited config
	@scripts/install.sh --uninstall

dist: build $(CARGO_DEB) ## Make a tarball and a Debian package in target/dist
	@scripts/dist.sh $(CARGO_DEB)

test: setup ## Run the suite; REDIS_SERVER= picks the server's binary, ONLY= filters the tests
	cargo test --locked --workspace -- $(ONLY)

# These servers can all defragment, so a test that finds otherwise must fail.
test-all: export RECO_NEEDS_DEFRAG := 1
test-all: test-examples ## Test the examples, then run the suite on Redis 8 and Valkey 9; needs micromamba
	@set -e; for name in $(OTHER_SERVERS); do \
		server=$$(scripts/fetch-server.sh "$${name%-*}" "$${name##*-}"); \
		$(MAKE) --no-print-directory test REDIS_SERVER="$$server"; \
	done
	@set -e; server=$$(scripts/fetch-server.sh redis-server 7.0); \
		$(MAKE) --no-print-directory test REDIS_SERVER="$$server" ONLY=defragmentation

test-examples: setup $(VENV)/example-tests $(NODE_MODULES) ## Test the console and the storefront in Chromium, the Python, PHP and Node examples, and the manual's exports
	@scripts/setup.sh chromium
	@scripts/setup.sh php
	cargo test --locked --workspace --no-run --quiet --target-dir target
	$(VENV)/bin/pytest --quiet examples

test-install: setup ## Install the test build in a temporary directory, use it, and remove it
	cargo test --locked --workspace --no-run --quiet --target-dir target
	@scripts/test-install.sh

lint: libclang $(VENV)/ready $(VENV)/storefront $(NODE_MODULES) ## Check formatting, lints and types
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/ruff check .
	$(VENV)/bin/mypy --strict benches scripts examples/python examples/sample_shop examples/storefront
	@scripts/setup.sh php
	for file in examples/php/*.php; do php -l "$$file" || exit; done
	cd examples/node && npm run --silent lint

fuzz: setup ## Run the property tests ROUNDS times as long (100), from SEED (the time)
	RECO_ROUNDS=$(or $(ROUNDS),100) RECO_SEED=$(or $(SEED),$$(date +%s)) cargo test --locked --workspace random_

valgrind: setup ## Run the server tests, but for the large ones, under valgrind; ONLY= filters them
	@scripts/setup.sh valgrind
	RECO_VALGRIND=1 cargo test --locked --workspace --test server -- --skip a_large_ $(ONLY)

valgrind-quick: ## Run under valgrind the tests that handle the most pointers
	@$(MAKE) --no-print-directory valgrind ONLY='$(POINTER_TESTS)'

bench: setup build $(VENV)/ready ## Measure against baselines; REDIS_SERVER= as for test, ONLY= picks a section
	@scripts/setup.sh mawk
	RECO_PYTHON=$(VENV)/bin/python RECO_CLIENT=target/release/reco \
		cargo bench --locked --package reco --bench reco -- $(ONLY)

# Make judges this by itself, so that `sudo make install` after `make build` needs no cargo.
target/release/built: $(SOURCES)
	@$(MAKE) --no-print-directory build

# It runs for a moment, so optimising it would cost more than it saves.
$(CARGO_DEB):
	cargo install cargo-deb --version '^3.8' --locked --debug --no-default-features --features gzip --root target/tools

$(VENV)/ready: benches/requirements.txt
$(VENV)/storefront: examples/storefront/requirements.txt
$(VENV)/example-tests: examples/tests/requirements.txt examples/storefront/requirements.txt
$(VENV)/ready $(VENV)/storefront $(VENV)/example-tests: | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet -r $<
	@touch $@

$(VENV)/bin/pip:
	python3 -m venv $(VENV)

$(NODE_MODULES): examples/node/package-lock.json
	@scripts/setup.sh node
	cd examples/node && npm ci --no-audit --no-fund
