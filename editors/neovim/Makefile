# The root Makefile builds the server and the scripted model, and names them in these two variables.
export RADIAN_LSP ?= $(abspath ../../bin/radian-lsp)
export RADIAN_SCRIPTED ?= $(abspath ../../bin/scripted)

# The newest Neovim that is supported, and the oldest.
NVIMS ?= nvim nvim-0.11
LUA := . ../../plugin ../../lua

.PHONY: test lint bench screenshots tags $(NVIMS:%=test-%)

test: $(NVIMS:%=test-%) ## Test in real Neovim; ONLY=pattern picks tests by name

$(NVIMS:%=test-%): test-%:
	@if command -v $* >/dev/null; then $* --clean -l test/run.lua '$(ONLY)'; \
	else echo "skipped: $* is not on PATH"; [ -z "$$CI" ]; fi

lint: ## Check format, lints, types and help tags
	stylua --config-path stylua.toml --check $(LUA)
	selene $(LUA)
	VIMRUNTIME=$$(nvim --clean --headless '+lua io.write(vim.env.VIMRUNTIME)' +quit) \
		lua-language-server --check . --checklevel Hint --logpath "$${TMPDIR:-/tmp}/radian-lua-language-server"
	@before=$$(cat doc/tags); $(MAKE) -s tags; [ "$$before" = "$$(cat doc/tags)" ] || { echo "doc/tags was out of date"; false; }

tags: ## Write doc/tags, which plugin managers make only for a doc/ at the repository's root
	nvim --clean --headless '+helptags doc' +quit

bench: ## Compare the cost of a delta in a short transcript and a long one
	nvim --clean -l test/bench.lua

screenshots: ## Retake the pictures in docs/images
	nvim --clean -l test/screenshots.lua $(abspath ../../docs/images)
