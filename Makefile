VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
GOTEST ?= go test
EDITORS := $(dir $(wildcard editors/*/Makefile))
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"

# each runs a target in every editor's folder, against the built binaries.
each = set -e; for editor in $(EDITORS); do \
	RADIAN_LSP=$(CURDIR)/bin/radian-lsp RADIAN_SCRIPTED=$(CURDIR)/bin/scripted VERSION=$(VERSION) $(MAKE) -C $$editor $(1); done

.PHONY: archive help build deps test lint cross generate demo bench vsix dist fuzz faults screenshots

help: ## List the tasks
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "%-12s %s\n", $$1, $$2 }' Makefile

build: ## Build the programs into bin/
	$(BUILD) -o bin/ ./cmd/...
	$(BUILD) -o bin/scripted ./internal/scripted/serve

deps: ## Install the npm packages that the tests use
	@set -e; for peer in $(dir $(wildcard testdata/peers/*/package.json)); do \
		[ $$peer/node_modules -nt $$peer/package-lock.json ] || npm ci --prefix $$peer --no-audit --no-fund --ignore-scripts; done
	@[ ! -f editors/vscode/Makefile ] || $(MAKE) -C editors/vscode deps

test: build deps ## Run every test; those whose editor is not installed skip
	$(GOTEST) -race ./...
	@$(call each,test)

lint: deps ## Run the linters and type checkers, and check the generated files
	golangci-lint run
	go mod tidy -diff
	go run ./internal/generate -check
	editors/vscode/node_modules/.bin/tsc -p internal/room/web/page
	@$(call each,lint)

cross: ## Compile for macOS and Windows
	GOOS=darwin GOARCH=arm64 $(BUILD) ./cmd/...
	GOOS=windows GOARCH=amd64 $(BUILD) ./cmd/...

generate: ## Write the schema, the TypeScript types and docs/commands.md
	go run ./internal/generate

demo: build ## Watch a scripted model fix a failing test; needs no key
	@go run ./internal/demo bin/radian-lsp

bench: build deps ## Run the benchmarks
	RADIAN_LSP=$(CURDIR)/bin/radian-lsp go test ./bench -run '^$$' -bench . -benchtime 1x -timeout 1h
	@$(call each,bench)

vsix: deps ## Package the VS Code extension for every platform
	VERSION=$(VERSION) $(MAKE) -C editors/vscode vsix

dist: vsix ## Build the archives and the VS Code packages into dist/
	@set -e; for os in linux darwin windows; do for arch in amd64 arm64; do $(MAKE) archive GOOS=$$os GOARCH=$$arch; done; done
	cd dist && shasum -a 256 *.tar.gz *.zip *.vsix >SHA256SUMS

GOOS ?= $(shell go env GOOS)
GOARCH ?= $(shell go env GOARCH)
DIST ?= dist
ARCHIVE = radian-lsp-$(VERSION)-$(GOOS)-$(GOARCH)

archive: ## Build the archive for GOOS and GOARCH into dist/
	GOOS=$(GOOS) GOARCH=$(GOARCH) $(BUILD) -o $(DIST)/$(ARCHIVE)/ ./cmd/...
	cp -R LICENSE README.md docs $(DIST)/$(ARCHIVE)/ && rm $(DIST)/$(ARCHIVE)/docs/*.go
	cd $(DIST) && $(if $(filter windows,$(GOOS)),zip -qr $(ARCHIVE).zip,tar -czf $(ARCHIVE).tar.gz) $(ARCHIVE) && rm -r $(ARCHIVE)

# A count, because at the end of a duration Go 1.26 now and then reports a failure that is none.
FUZZTIME ?= 20000x

fuzz: ## Fuzz each parser; FUZZTIME=1000000x goes further
	@set -e; git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | sed 's|/[^/]*:func | |' | while read -r package target; do \
		echo "$$package $$target"; go test ./$$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME); done

faults: ## Run the long versions of the kill, soak and limit tests
	go test ./internal/e2e -v -timeout 1h -run 'TestKills|TestRandomWalk' -kills 1000 -seeds 100
	go test ./internal/e2e -v -timeout 1h -race -run TestSoak -turns 10000
	go test ./internal/e2e -v -timeout 1h -run TestEachStatedLimit -waits 15m -parallel 16

screenshots: build deps ## Take the pictures in docs/images again
	@$(call each,screenshots)
	go test -count 1 -tags screenshots ./internal/e2e -run HelixPicture
	RADIAN_SCREENSHOTS=$(CURDIR)/docs/images go test -count 1 ./cmd/radian-room -run TwoAgents
