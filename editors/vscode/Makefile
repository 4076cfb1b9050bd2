# RADIAN_LSP and RADIAN_SCRIPTED name a built server and scripted model. Without them, both are built afresh.
export RADIAN_LSP RADIAN_SCRIPTED VERSION
BIN := node_modules/.bin

.PHONY: deps test lint bench vsix screenshots

deps: node_modules/.package-lock.json

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

test: deps
	node --test-reporter=spec $(TESTFLAGS) test/suite.mjs

lint: deps
	$(BIN)/tsc -p .
	$(BIN)/tsc -p webview
	$(BIN)/eslint --max-warnings 0 .
	$(BIN)/prettier --log-level warn --check .

bench: deps
	node scripts/bench.mjs

vsix: deps
	node scripts/package.mjs ../../dist

screenshots: deps
	node scripts/screenshots.mjs ../../docs/images
