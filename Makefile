# Every path here is relative or quoted, so the checkout's may hold spaces.

LINT_VERSION := v2.15.0
LINT         := bin/golangci-lint-$(LINT_VERSION)/golangci-lint

# The race detector needs cgo, and so a C compiler.
RACE = $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v $$(go env CC) >/dev/null && echo -race)

DAYBOOK_NATS_LISTEN ?= 127.0.0.1:4222

.PHONY: help build run test lint bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-6s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/daybook
	go build -o bin/daybook ./cmd/daybook

run: export DAYBOOK_NATS_LISTEN := $(value DAYBOOK_NATS_LISTEN)
run: build ## Serve, with a private PostgreSQL in ./daybook-data and embedded NATS
	@[ -n "$$DAYBOOK_DATABASE_URL" ] || .ci/install postgresql
	exec bin/daybook serve

test: ## Run every test
	@.ci/install postgresql pgbouncer
	go test $(RACE) ./...

lint: $(LINT) ## Run go vet and golangci-lint, which checks the import rules
	go vet ./...
	$(LINT) run

bench: build ## Measure Daybook against the textbook design; flags go in ARGS
	@.ci/install postgresql
	go build -o bin/daybook-bench ./cmd/daybook-bench
	bin/daybook-bench --daybook bin/daybook $(ARGS)

$(LINT):
	GOBIN="$$PWD/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
