# Every path here is relative or quoted, so the checkout's may hold spaces.

LINT_VERSION := v2.15.0
LINT         := bin/golangci-lint-$(LINT_VERSION)/golangci-lint

FUZZTIME := 15s

# The race detector needs cgo, and so a C compiler.
RACE = $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC) >/dev/null && echo -race)

# The packages whose tests run the real program.
END_TO_END = $(shell go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./test/... | awk '/.+daybook\/test\/rig/ { print $$1 }')

.PHONY: help build run demo consumer test test-race chaos fuzz test-eventstore test-tools lint bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/daybook
	go build -o bin/daybook ./cmd/daybook

run: build ## Serve, with a private PostgreSQL in ./daybook-data, embedded NATS and a sandbox
	@[ -n "$$DAYBOOK_DATABASE_URL" ] || .ci/install postgresql
	@[ -n "$$DAYBOOK_DATABASE_URL" ] || export DAYBOOK_SANDBOX="$${DAYBOOK_SANDBOX:-true}"; \
	[ -n "$$DAYBOOK_NATS_URL" ] || export DAYBOOK_NATS_LISTEN="$${DAYBOOK_NATS_LISTEN-127.0.0.1:4222}"; \
	exec bin/daybook serve

demo: build ## Fill the demo tenant for a look at the console, and serve if nothing does
	@.ci/install postgresql
	go build -o bin/daybook-demo ./cmd/daybook-demo
	@[ -n "$$DAYBOOK_NATS_URL" ] || export DAYBOOK_NATS_LISTEN="$${DAYBOOK_NATS_LISTEN-127.0.0.1:4222}"; \
	exec bin/daybook-demo --daybook bin/daybook

consumer: ## Run the example consumer beside `make run`
	@dir="$${DAYBOOK_DATA_DIR:-daybook-data}"; \
	nats=$$(cat "$$dir/nats.url") && database=$$(cat "$$dir/database.url") || { echo 'Start `make run` first.' >&2; exit 1; }; \
	exec go run ./cmd/example-consumer --nats-url "$$nats" --database-url "$$database"

test: test-tools ## Run every test
	go test $(RACE) $(filter-out $(END_TO_END),$(shell go list ./...))
	go test -timeout 30m $(END_TO_END)

test-race: test-tools ## Run the end-to-end tests with the race detector too, which is slow
	go test -race -timeout 60m $(END_TO_END)

test-eventstore: test-tools ## Test against a real KurrentDB: in Docker, or at DAYBOOK_TEST_EVENTSTORE_URL
	[ -n "$$DAYBOOK_TEST_EVENTSTORE_URL" ] || docker compose up -d --wait
	DAYBOOK_TEST_EVENTSTORE_URL="$${DAYBOOK_TEST_EVENTSTORE_URL:-esdb://127.0.0.1:2113?tls=false}" \
		go test -count=1 -timeout 30m ./eventstore/esdb ./test/esdbtest $(END_TO_END)

chaos: ## Run the fault campaign: a million commands and 200 faults; flags go in ARGS
	@.ci/install postgresql
	go test ./test/chaos -v -count=1 -timeout 1h -run Campaign -store postgres -commands 1000000 -faults 200 $(ARGS)

fuzz: ## Fuzz the readers of requests, exports and settlement files, each for FUZZTIME
	@for package in ./cmd/daybook/api ./queries/audit ./commands/settlement; do \
		for target in $$(go test $$package -list '^Fuzz' | grep '^Fuzz'); do \
			echo $$target; go test $$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5x || exit; \
		done; \
	done

test-tools:
	@.ci/install postgresql pgbouncer hledger curl chromium promtool

lint: $(LINT) ## Run go vet and golangci-lint, which checks the import rules
	go vet ./...
	$(LINT) run

bench: build ## Measure Daybook against the textbook design; flags go in ARGS
	@.ci/install postgresql
	go build -o bin/daybook-bench ./cmd/daybook-bench
	bin/daybook-bench --daybook bin/daybook $(ARGS)

$(LINT):
	GOBIN="$$PWD/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
