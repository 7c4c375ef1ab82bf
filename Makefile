# Every path here is relative or quoted, so the checkout's may hold spaces.

LINT_VERSION := v2.15.0
LINT         := bin/golangci-lint-$(LINT_VERSION)/golangci-lint

# The race detector needs cgo, and so a C compiler.
RACE = $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC) >/dev/null && echo -race)

.PHONY: help build run consumer test test-eventstore lint bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/daybook
	go build -o bin/daybook ./cmd/daybook

run: build ## Serve, with a private PostgreSQL in ./daybook-data, embedded NATS and a sandbox
	@[ -n "$$DAYBOOK_DATABASE_URL" ] || .ci/install postgresql
	@[ -n "$$DAYBOOK_DATABASE_URL" ] || export DAYBOOK_SANDBOX="$${DAYBOOK_SANDBOX:-true}"; \
	[ -n "$$DAYBOOK_NATS_URL" ] || export DAYBOOK_NATS_LISTEN="$${DAYBOOK_NATS_LISTEN-127.0.0.1:4222}"; \
	exec bin/daybook serve

consumer: ## Run the example consumer beside `make run`
	@dir="$${DAYBOOK_DATA_DIR:-daybook-data}"; \
	nats=$$(cat "$$dir/nats.url") && database=$$(cat "$$dir/database.url") || { echo 'Start `make run` first.' >&2; exit 1; }; \
	exec go run ./cmd/example-consumer --nats-url "$$nats" --database-url "$$database"

test: ## Run every test
	@.ci/install postgresql pgbouncer hledger curl
	go test $(RACE) ./...

test-eventstore: ## Test against a real KurrentDB: in Docker, or at DAYBOOK_TEST_EVENTSTORE_URL
	@.ci/install postgresql pgbouncer curl
	[ -n "$$DAYBOOK_TEST_EVENTSTORE_URL" ] || docker compose up -d --wait
	DAYBOOK_TEST_EVENTSTORE_URL="$${DAYBOOK_TEST_EVENTSTORE_URL:-esdb://127.0.0.1:2113?tls=false}" \
		go test $(RACE) -count=1 ./eventstore/esdb ./test/esdbtest ./test/e2e ./test/cluster ./test/processors

lint: $(LINT) ## Run go vet and golangci-lint, which checks the import rules
	go vet ./...
	$(LINT) run

bench: build ## Measure Daybook against the textbook design; flags go in ARGS
	@.ci/install postgresql
	go build -o bin/daybook-bench ./cmd/daybook-bench
	bin/daybook-bench --daybook bin/daybook $(ARGS)

$(LINT):
	GOBIN="$$PWD/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
