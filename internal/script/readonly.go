package script

import (
	"slices"
	"strings"
)

// ReadOnly reports whether a program with these arguments changes nothing,
// starts no other program, and reads only what its arguments name. Git also
// obeys its repository's config, which the caller must weigh.
func ReadOnly(args []string) bool {
	program, args := args[0], args[1:]
	switch program {
	case "basename", "cat", "cmp", "column", "comm", "cut", "df", "dirname", "echo", "false", "fold", "head", "id", "nl", "od",
		"paste", "pwd", "readlink", "realpath", "rev", "seq", "sleep", "stat", "tac", "tail", "tr", "true", "type", "uname",
		"which", "whoami", "nproc":
		return true
	case "md5sum", "sha1sum", "sha256sum":
		return lacks(args, "c", "check")
	case "ls":
		return lacks(args, "L", "dereference")
	case "wc", "du":
		return lacks(args, "L", "files0-from dereference")
	case "diff":
		return lacks(args, "rl", "recursive paginate")
	case "grep", "egrep", "fgrep":
		return lacks(args, "RS", "dereference-recursive")
	case "rg":
		return lacks(args, "zL", "pre hostname-bin search-zip follow")
	case "fd":
		return lacks(args, "xXLl", "exec exec-batch follow list-details")
	case "sort":
		return lacks(args, "oT", "output compress-program temporary-directory files0-from")
	case "tree":
		return lacks(args, "oRl", "")
	case "file":
		return lacks(args, "CzZf", "compile uncompress uncompress-noreport files-from")
	case "jq":
		return lacks(args, "fL", "from-file") && !slices.ContainsFunc(args, func(arg string) bool {
			return strings.Contains(strings.ToLower(arg), "env") || strings.Contains(arg, "import") || strings.Contains(arg, "include")
		})
	case "printf", "test", "[": // -v evaluates a subscript, and so does printf's %n
		return lacks(args, "vR", "") && !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "[") }) &&
			(program != "printf" || len(args) == 0 || !assignsCount(args))
	case "command":
		return len(args) > 0 && args[0] == "-v"
	case "uniq": // a second operand is written to
		return len(args) == 0 || all(args[:len(args)-1], func(arg string) bool { return isFlag(arg) && arg != "--" })
	case "date":
		return all(args, func(arg string) bool { return arg == "-u" || strings.HasPrefix(arg, "+") })
	case "sed":
		return len(args) >= 2 && args[0] == "-n" && printsLines(args[1]) && !slices.ContainsFunc(args[2:], isFlag)
	case "find":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return among(arg, "-exec -execdir -ok -okdir -delete -fls -fprint -fprint0 -fprintf -files0-from -follow") ||
				strings.Contains(arg, "L") && isFlag(arg)
		})
	case "git":
		return gitReads(args)
	}
	return false
}

func assignsCount(args []string) bool {
	return slices.ContainsFunc(strings.Split(strings.Join(args, ""), "%")[1:], func(directive string) bool {
		return strings.HasPrefix(strings.TrimLeft(directive, "#'-+ 0123456789.*hjlLtz"), "n")
	})
}

// printsLines accepts sed scripts such as 10,20p;$p.
func printsLines(script string) bool {
	return strings.HasSuffix(script, "p") && strings.Trim(script, "0123456789,$;p") == ""
}

func gitReads(args []string) bool {
	if len(args) > 0 && args[0] == "--no-pager" {
		args = args[1:]
	}
	if len(args) == 0 || !lacks(args, "O", "output ext-diff textconv filters open-files-in-pager show-signature help") {
		return false
	}
	action, args := args[0], args[1:]
	switch action {
	case "status", "log", "diff", "show", "blame", "grep", "shortlog", "describe", "ls-files", "ls-tree", "cat-file",
		"rev-parse", "rev-list", "merge-base", "show-ref", "check-ignore", "--version":
		return true
	case "branch", "tag", "remote":
		return all(args, func(arg string) bool {
			return among(arg, "-r -v -vv -l --list --all --remotes --verbose --show-current") || arg == "-a" && action == "branch"
		})
	case "stash", "worktree":
		return len(args) > 0 && args[0] == "list"
	}
	return false
}

// lacks reports whether args hold none of the one-letter flags, even bundled
// with others, and none of the long flags, even abbreviated.
func lacks(args []string, letters, long string) bool {
	return !slices.ContainsFunc(args, func(arg string) bool {
		name, isLong := strings.CutPrefix(arg, "--")
		if !isLong {
			return isFlag(arg) && strings.ContainsAny(arg, letters)
		}
		name, _, _ = strings.Cut(name, "=")
		return name != "" && slices.ContainsFunc(strings.Fields(long), func(flag string) bool { return strings.HasPrefix(flag, name) })
	})
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func all(args []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(args, func(arg string) bool { return !holds(arg) })
}

// Paths lists what a read-only command's arguments could name as a file: each
// operand, and each value that is attached to a flag.
func Paths(args []string) (paths []string) {
	if among(args[0], "echo printf true false seq sleep tr date basename dirname which type command") {
		return nil
	}
	const longestPath = 4096
	splits := among(args[0], "cut sort paste column") // for which / is a delimiter
	for _, arg := range args[1:] {
		if len(arg) > longestPath || splits && among(arg, "/ -d/ -t/ -s/") {
			continue
		}
		paths = append(paths, arg)
		if _, value, attached := strings.Cut(arg, "="); attached && isFlag(arg) {
			paths = append(paths, value)
		}
		const longestBundle = 16
		for at := 2; isFlag(arg) && arg[1] != '-' && at < min(len(arg), longestBundle); at++ {
			if paths = append(paths, arg[at:]); strings.ContainsAny(arg[at:at+1], "/.") {
				break
			}
		}
	}
	return paths
}

// Builds reports whether this is a usual way to build, check or test a project.
// Such a command runs the project's own code, and so needs a sandbox.
func Builds(args []string) bool {
	program, args := args[0], args[1:]
	first := ""
	if len(args) > 0 {
		first = args[0]
	}
	switch program {
	case "go":
		return among(first, "build test vet list doc version") && !slices.ContainsFunc(args, func(arg string) bool {
			name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
			return isFlag(arg) && among(name, "exec toolexec vettool")
		})
	case "cargo":
		checks := among(first, "build test check clippy nextest") || first == "fmt" && slices.Contains(args, "--check")
		return checks && lacks(args, "Z", "config fix")
	case "gofmt":
		return all(args, func(arg string) bool { return !isFlag(arg) || among(arg, "-l -d -e -s") })
	case "uv", "poetry":
		return first == "run" && len(args) > 1 && Builds(args[1:])
	case "npm", "pnpm", "yarn", "bun":
		if first == "run" && len(args) > 1 {
			first = args[1]
		}
		name, _, _ := strings.Cut(first, ":")
		return among(name, "test build lint check typecheck") && lacks(args, "", "script-shell node-options")
	case "python", "python3":
		return first == "-m" && len(args) > 1 && among(args[1], "pytest unittest mypy")
	case "npx":
		return among(first, "tsc jest vitest eslint") && Builds(args)
	case "make", "just", "mvn", "./mvnw", "gradle", "./gradlew":
		return all(args, func(arg string) bool {
			return among(arg, "all build test check lint compile verify -k -s -q") || strings.TrimRight(arg, "0123456789") == "-j"
		})
	case "dotnet", "swift", "zig", "deno", "mix":
		return among(first, "build test check compile")
	case "golangci-lint", "ruff":
		return among(first, "run check") && lacks(args, "", "fix")
	case "cmake":
		return first == "--build"
	case "pytest", "mypy", "tsc", "jest", "vitest", "eslint", "ctest", "rspec":
		return lacks(args, "", "fix")
	}
	return false
}
