//go:build unix

package script

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Every judgement rests on reading a line as bash does, so bash is the oracle.
func TestWordsAreThoseOfBash(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "ab", "-x", ".h", "a b", "d/a", "d/.h", "é"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	pieces := []string{"a", "b", "d", "é", "-", "/", " ", " ", "*", "?", "~", "=", ":", "#", "{", "}", ",", "[", "]", "!", "$", "$?",
		`\`, `\\`, `\ `, `\*`, "\\\n", "'", `"`, `''`, `""`, `'a b'`, `"*"`, `"\a\""`, `'\'`, "\r", "\t"}
	rapid.Check(t, func(t *rapid.T) {
		line := `printf '%s\0' start ./` + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "line"), "")
		s := Parse(line)
		if s.Opaque || len(s.Commands) != 1 {
			t.Skip()
		}
		args, known := Expand(s.Commands[0][2:], dir, dir)
		if !known {
			t.Skip()
		}
		bash := exec.Command("bash", "-c", line)
		bash.Dir, bash.Env = dir, []string{"HOME=" + dir, "LC_ALL=C.UTF-8"}
		output, err := bash.Output()
		want := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
		slices.Sort(args)
		if slices.Sort(want); err != nil || !slices.Equal(args, want) {
			t.Fatalf("%q gives %q, and in bash %q (%v)", line, args, want, err)
		}
	})
}

func TestPrefix(t *testing.T) {
	for line, want := range map[string]string{
		"git push -u origin x": "git push", "npm run dev -- --port 1": "npm run dev", "gh pr create -f": "gh pr create", "./serve -p 1": "./serve",
		"timeout 5 psql -c x": "psql", "git -C x push": "", "python3.12 x.py": "", "sudo make": "", "/bin/rm x": "", "$X y": "", "make": "",
	} {
		if got := strings.Join(Parse(line).Commands[0].Prefix(), " "); got != want {
			t.Errorf("%s has the prefix %q, want %q", line, got, want)
		}
	}
}

func TestNestingDoesNotMultiplyTheWork(t *testing.T) {
	if got := Parse(strings.Repeat("env eval ", 2000)).Runs([]string{"rm"}); got != Maybe {
		t.Errorf("got %v", got)
	}
}

// A command that redirects into a file or substitutes another never passes.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"ls -la | wc", "cat <<E\n$(x)\nE", "git log", "find . -name x", `bash -c "git push"`, "'' ''", "sed -n 1p", "ls # c", "x=1"} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, line string) {
		s := Parse(line)
		s.Runs([]string{"git", "push", "-f"})
		for _, command := range s.Commands {
			if prefix := command.Prefix(); prefix != nil && s.Runs(prefix) != Yes {
				t.Errorf("a deny rule for %q misses %q", prefix, line)
			}
			if args, known := Expand(command, dir, dir); known {
				_, _, _ = ReadOnly(args), Builds(args), Paths(args)
			}
		}
		if more := Parse("echo $(rm x) >y\n" + line); !more.Opaque && (len(more.Outputs) == 0 || more.Runs([]string{"rm"}) != Yes) {
			t.Errorf("%q hides what came before it", line)
		}
	})
}
