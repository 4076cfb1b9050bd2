version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, modernize, nolintlint, revive, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports run one way; docs/architecture.md has the picture.
    depguard:
      rules:
        json:
          files: ["!$test"]
          deny:
            - { pkg: encoding/json$, desc: use github.com/go-json-experiment/json }
        lsp:
          files: ["!**/server/**", "!$test"]
          deny:
            - { pkg: go.lsp.dev, desc: only server knows LSP }
        rooms:
          files: ["!**/internal/room/**", "!**/cmd/radian-room/**"]
          deny:
            - { pkg: github.com/radian-lsp/radian-lsp/internal/room, desc: radian-lsp links nothing of rooms }
        below-front-ends:
          files: ["**/internal/{command,workspace,mcp,hook,guidance,model,tool,files,sandbox,event,settings,secret,store}/**", "**/{session,memory}/**"]
          deny:
            - { pkg: github.com/radian-lsp/radian-lsp/server, desc: a front end }
            - { pkg: github.com/radian-lsp/radian-lsp/internal/cli, desc: a front end }
            - { pkg: github.com/radian-lsp/radian-lsp/internal/acp, desc: a front end }
        below-command:
          files: ["**/internal/{workspace,mcp,hook,guidance,model,tool,files,sandbox,event,settings,secret,store}/**", "**/{session,memory}/**"]
          deny:
            - { pkg: github.com/radian-lsp/radian-lsp/internal/command, desc: a layer above }
        below-workspace:
          files: ["**/internal/{mcp,hook,guidance,model,tool,files,sandbox,event,settings,secret,store}/**", "**/{session,memory}/**"]
          deny:
            - { pkg: github.com/radian-lsp/radian-lsp/internal/workspace, desc: a layer above }
        below-session:
          files: ["**/internal/{model,tool,files,sandbox,event,settings,secret,store}/**"]
          deny:
            - { pkg: github.com/radian-lsp/radian-lsp/session, desc: a layer above }
            - { pkg: github.com/radian-lsp/radian-lsp/memory, desc: a layer above }
            - { pkg: github.com/radian-lsp/radian-lsp/internal/mcp, desc: a layer above }
            - { pkg: github.com/radian-lsp/radian-lsp/internal/hook, desc: a layer above }
            - { pkg: github.com/radian-lsp/radian-lsp/internal/guidance, desc: a layer above }
        below-tool:
          files: ["**/internal/{files,sandbox,event,settings,secret,store}/**"]
          deny:
            - { pkg: github.com/radian-lsp/radian-lsp/internal/model, desc: a layer above }
            - { pkg: github.com/radian-lsp/radian-lsp/internal/tool, desc: a layer above }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/radian-lsp/radian-lsp]

run:
  allow-parallel-runners: true
