package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// A cache is a directory that a build tool fills. None holds the tool's own
// programs or settings.
type cache struct {
	program string // makes the cache worth creating; empty if never
	path    string
}

func caches(home string) (all []cache) {
	if home == "" {
		return nil
	}
	add := func(program string, paths ...string) {
		for _, path := range paths {
			all = append(all, cache{program, path})
		}
	}
	goSettings := "" // what `go env -w` has set
	if config, err := os.UserConfigDir(); err == nil {
		goSettings = readString(filepath.Join(config, "go", "env"))
	}
	dir := func(variable string, otherwise ...string) string {
		value := cmp.Or(os.Getenv(variable), valueOf(goSettings, variable))
		if path, _, _ := strings.Cut(value, string(os.PathListSeparator)); filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(otherwise...)
	}
	shared := dir("XDG_CACHE_HOME", home, ".cache")
	if runtime.GOOS == "darwin" {
		shared = filepath.Join(home, "Library", "Caches")
	}
	goPath, cargo := dir("GOPATH", home, "go"), dir("CARGO_HOME", home, ".cargo")
	add("go", dir("GOCACHE", shared, "go-build"), dir("GOMODCACHE", goPath, "pkg", "mod"), filepath.Join(goPath, "pkg", "sumdb"))
	add("npm", dir("npm_config_cache", home, ".npm"), filepath.Join(shared, "node-gyp"))
	add("pnpm", filepath.Join(shared, "pnpm"))
	add("yarn", filepath.Join(shared, "yarn"))
	add("pip", dir("PIP_CACHE_DIR", shared, "pip"))
	add("uv", dir("UV_CACHE_DIR", dir("XDG_CACHE_HOME", home, ".cache"), "uv"))
	add("cargo", under(cargo, "registry git")...)
	add("mvn", filepath.Join(home, ".m2", "repository"))
	for program := range strings.FieldsSeq("golangci-lint staticcheck deno ccache sccache zig composer") {
		add(program, filepath.Join(shared, program))
	}
	add("", under(cargo, ".package-cache .package-cache-mutate .global-cache")...)
	add("", under(shared, "node Yarn pypoetry pipenv typescript ms-playwright bazel coursier gopls")...)
	add("", under(dir("GRADLE_USER_HOME", home, ".gradle"), "caches daemon native wrapper .tmp")...)
	add("", under(home, `.local/share/pnpm/store Library/pnpm/store .yarn/berry/cache .bun/install/cache
		.nuget/packages .ivy2/cache .pub-cache .hex/packages .cabal/packages .bundle/cache`)...)
	return all
}

func cachePaths(home string) (paths []string) {
	for _, cache := range caches(home) {
		if _, err := os.Lstat(cache.path); err == nil {
			paths = append(paths, cache.path)
		}
	}
	return paths
}

// MakeCaches creates the missing caches of the tools that are installed, since
// a confined tool may fill its cache but not create it.
func MakeCaches(home string) {
	for _, cache := range caches(home) {
		if _, err := os.Lstat(cache.path); err == nil || cache.program == "" {
			continue
		}
		if _, err := exec.LookPath(cache.program); err == nil {
			_ = os.MkdirAll(cache.path, 0o755) // the tool reports it, should it need the cache
		}
	}
}
