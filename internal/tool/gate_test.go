//go:build unix

package tool

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// verdict says what the gate does with an effect, and runs nothing.
func (r *gateRig) verdict(name string, effect Effect) string {
	before := len(r.asked)
	err := r.gate.admit(r.Context(), &Call{Name: name, Session: r}, &Action{Title: name, Effect: effect})
	switch {
	case len(r.asked) > before:
		return "asks"
	case err != nil:
		return "refused"
	}
	return "runs"
}

// commands checks the verdict on each line. One may start with what it needs.
func (r *gateRig) commands(want, lines string) {
	r.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		effect := Effect{Command: strings.TrimSpace(line)}
		if needs, command, ok := strings.Cut(effect.Command, ": "); ok && (needs == needsHost || needs == needsNetwork) {
			effect = Effect{Command: command, Needs: needs}
		}
		if got := r.verdict("shell", effect); got != want {
			r.Errorf("%s: %s, want %s", strings.TrimSpace(line), got, want)
		}
	}
}

func (r *gateRig) wantVerdict(want, name string, effect Effect) {
	r.Helper()
	if got := r.verdict(name, effect); got != want {
		r.Errorf("%s %+v: %s, want %s", name, effect, got, want)
	}
}

func (r *gateRig) reading(name string) Effect { return Effect{Reads: []string{r.path(name)}} }
func (r *gateRig) writing(name string) Effect { return Effect{Writes: []string{r.path(name)}} }

func TestGateCommandsByDefault(t *testing.T) {
	r := newGateRig(t)
	r.put("../notes.txt", "private")
	r.put("flags/-delete", "")
	r.host("ln -s ../notes.txt link")
	r.commands("runs", `
		ls -la
		cat main.go | grep -n "pack age" | wc -l; echo "exit $?"
		git status && git log --oneline -5 2>&1 | head
		git diff HEAD@{1} -- '*.go' 2>/dev/null
		cd flags && ls
		wc -l *.go < main.go
		sed -n '1,20p' main.go
		find . -name '*.go' -not -path './vendor/*'
		cat /etc/hosts
		find . -type d | cut -d/ -f2 | sort | uniq -c
		go test ./... 2>&1 | tail -20
		CGO_ENABLED=0 timeout 60 go build ./...
		npm run test:unit
		go vet . && gofmt -l .
		cargo fmt --check
		uv run pytest -q
		python3 -m pytest -x
		make -j4 test`)
	r.commands("asks", `
		rm -rf build
		cat main.go | sh
		cat main.go > copy.go
		ls >& listing
		echo $(touch x)
		echo "`+"`touch x`"+`"
		cat <(touch x)
		ls; touch x
		ls & touch x
		find . -exec rm {} +
		find . -dele""te
		find . {-delete,}
		cd flags; find . *
		sort -ro out main.go
		sort --out=out main.go
		uniq main.go out
		sed -i s/a/b/ main.go
		sed -n '1e touch x' main.go
		rg --pre ./x y
		git -c core.pager=x log
		git diff --output=x
		git branch -D main
		git grep -Otouch x
		PATH=. ls
		LD_PRELOAD=x.so ls
		ls() { touch x; }; ls
		for PATH in .; do ls; done
		echo ${x:=1}
		echo $((x))
		printf -v PATH .; ls
		printf %n PATH
		test -v 'a[$(touch x)]'
		./ls
		$X
		ls 'unbalanced
		cat ../notes.txt
		cat ~/notes.txt
		cat link
		cat l*
		cat < ../notes.txt
		cd ..; cat notes.txt
		grep -f../notes.txt main.go
		grep -r secret /
		cat < /dev/tcp/127.0.0.1/1
		go test -exec ./x ./...
		go run .
		go test ./... > main.go
		cd /tmp && make
		make install
		npm run deploy
		gofmt -l -w .
		cargo fmt
		uv run deploy.py
		network: go test ./...
		host: ls`)
}

func TestGateCommandsByMode(t *testing.T) {
	r := newGateRig(t)
	r.untrusted = true
	r.commands("runs", "git status")
	r.commands("asks", "go test ./...")

	r.mode.Auto = true
	r.commands("runs", "rm -rf build\nls 'unbalanced")
	r.commands("asks", "network: npm install\nhost: git push")
	r.env.Network = true
	r.commands("runs", "network: npm install")
	r.commands("asks", "host: git push")
	r.env.Network = false

	r.mode.Planning = true
	r.commands("runs", "git log")
	r.commands("refused", "go test ./...\nls > x\nhost: ls")
	r.wantVerdict("refused", "edit", r.writing("main.go"))
	r.wantVerdict("refused", "mcp__a__b", Effect{External: true})
	r.wantVerdict("refused", "remember", Effect{Stores: true})
	r.wantVerdict("runs", "read", r.reading("main.go"))

	r.untrusted, r.mode = false, Mode{Access: settings.Full}
	r.commands("asks", "go test ./...")
	r.mode.Auto = true
	r.commands("runs", "host: git push")
}

func TestGateWithNoSandbox(t *testing.T) {
	r := newGateRig(t)
	r.put("../.ssh/id", "key")
	r.put("sub/HEAD", "")
	r.gate.support = func() sandbox.Support { return sandbox.Support{} }
	r.mode.Auto, r.safety.Allow = true, r.rules("shell(make)")
	r.commands("runs", "ls\ngit status")
	r.commands("asks", "go test ./...\nmake\ncat ~/.ssh/id\ncd sub; git status\ndiff . sub")
	r.want(r.sh("touch x"), "no sandbox", "--access full")
	r.reply = event.Allow
	r.want(r.sh("touch x; ls"), "main.go\nsub\nx")
	r.wantVerdict("refused", "read", r.reading("../.ssh/id"))
}

func TestGateRules(t *testing.T) {
	r := newGateRig(t)
	r.put(".env", "TOKEN=hush")
	r.put("app/.env", "TOKEN=hush")
	r.safety.Allow = r.rules("shell(git commit)", "shell(./lint:*)", "mcp__docs", "fetch(*.example.com)", "read(~/notes/**)")
	r.safety.Deny = r.rules("shell(git push)", "shell(rm -rf)", "read(.env)", "edit(vendor/**)", "mcp__docs__delete*", "fetch(ads.example.com)")
	r.commands("runs", "git commit -m push\n./lint --all | head\ngit commit -m \"$(cat main.go)\"")
	r.commands("asks", "git commit -m x; touch y\ngit commit -m \"$(touch y)\"\ngit commitx\nnetwork: ./lint")
	r.wantVerdict("runs", "mcp__docs__search", Effect{External: true})
	r.wantVerdict("asks", "mcp__docsy__search", Effect{External: true})
	r.wantVerdict("runs", "fetch", Effect{Host: "www.example.com"})
	r.wantVerdict("runs", "read", r.reading("../notes/a.txt"))

	r.mode = Mode{Auto: true, Access: settings.Full}
	r.commands("refused", `
		git push
		ls && /usr/bin/git -C . pu"sh" origin
		env A=1 git push
		bash -lc 'cd x; git push'
		eval git push
		echo $(git push)
		rm -f -r x
		cat .env
		echo x > vendor/a.go`)
	r.commands("asks", "$GIT push\ngit $ACTION\necho git push | sh\ngit push 'unbalanced")
	r.commands("runs", "git stash push\nrm -r x")
	r.wantVerdict("refused", "read", r.reading("app/.env"))
	r.wantVerdict("refused", "write", r.writing("vendor/a/b.go"))
	r.wantVerdict("refused", "mcp__docs__delete_page", Effect{External: true})
	r.wantVerdict("refused", "fetch", Effect{Host: "ads.example.com:8080"})
	r.want(r.call("grep", "pattern", "TOKEN"), "!hush")

	r.mode.Access = settings.Workspace
	r.want(r.sh("cat .en$(echo v); echo done"), "done", "!hush")
}

func TestGateRuleSyntax(t *testing.T) {
	for _, text := range []string{"", "git push", "Bash(ls)", "shell(", "shell()", "grep(x)", "read([)", "shel"} {
		if err := new(settings.Rule).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q passed for a rule", text)
		}
	}
}

func TestGateAnswers(t *testing.T) {
	r := newGateRig(t)
	r.want(r.sh("touch x"), "nobody is here", "--auto")
	r.reply, r.note = event.Deny, "use make instead"
	r.want(r.sh("touch x"), "denied", "use make instead")
	if ask := r.asked[1]; exists(r.path("x")) || ask.Kind != event.Approval || ask.Command != "touch x" || ask.Item != "i1" || ask.Options[0].ID != event.Deny {
		t.Errorf("asked %+v", ask)
	}
	r.reply = event.Allow
	r.commands("asks", "git add .\ngit add .")

	r.reply = event.Always
	r.commands("asks", "git add . && git commit -m x\nnetwork: npm install\nhost: git push origin\npython3 x.py")
	r.want(fmt.Sprint(r.asked), "`git add …`, `git commit …`", "`git push …` outside the sandbox", "`python3 x.py`")
	r.wantVerdict("asks", "fetch", Effect{Host: "example.com"})
	r.wantVerdict("asks", "mcp__a__b", Effect{External: true})

	r.reply = ""
	r.host("git init -q --bare made.git")
	r.open(r.dir)
	r.commands("runs", "git add -A\nnetwork: npm install left-pad 2>&1 | tail\nhost: git push -u origin x\npython3 x.py")
	r.commands("asks", `
		git reset --hard
		python3 y.py
		network: git add .
		host: npm install
		host: git push; touch x
		host: git push --receive-pack=./x .
		host: git push $X
		host: git push made main
		host: git push file://`+r.dir+`/made.git main
		host: cd sub && git push
		host: GIT_SSH=./x git push
		host: git push > ~/.bashrc
		host: git push; cat ~/.ssh/id`)
	r.wantVerdict("runs", "fetch", Effect{Host: "example.com"})
	r.wantVerdict("runs", "mcp__a__b", Effect{External: true})

	r.mode.Auto = true
	r.wantVerdict("asks", "fetch", Effect{Host: "example.org"})
	r.wantVerdict("asks", "remember", Effect{Stores: true, Doubt: "It looks like a key."})
	r.env.Room = true
	r.commands("asks", "host: git push")

	r.open(r.home + "/other")
	r.commands("asks", "host: git push")
	r.open(r.home + "/project")
	if err := r.gate.Forget(); err != nil {
		t.Fatal(err)
	}
	r.commands("asks", "host: git push")
}

func TestGateKeepsNewerApprovals(t *testing.T) {
	r := newGateRig(t)
	const newer = `{"version":2,"data":{}}`
	r.put("../.radian/approvals.json", newer)
	r.reply = event.Always
	r.want(r.sh("touch x; ls"), "x")
	r.want(r.joined(&r.notices), "Allowed once", "newer version")
	r.want(r.get("../.radian/approvals.json"), newer)
}

func TestGateAsksOnceForParallelCalls(t *testing.T) {
	r := newGateRig(t)
	r.put("../notes/a", "text")
	r.reply = event.Always
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { r.want(r.call("read", "path", "../notes/a"), "text") })
	}
	if calls.Wait(); len(r.asked) != 1 {
		t.Errorf("asked %d times", len(r.asked))
	}
}

func TestGateFiles(t *testing.T) {
	r := newGateRig(t)
	r.put("../dotfiles/lint/SKILL.md", "")
	r.host("mkdir -p ~/.claude/skills ~/.radian/skills; ln -s ~/dotfiles/lint ~/.claude/skills/lint")
	for _, name := range []string{"main.go", ".git/config", "../../elsewhere", "../.radian/skills/a/SKILL.md", "../dotfiles/lint/x", "../.radian/sessions/s1/output/1.txt"} {
		r.wantVerdict("runs", "read", r.reading(name))
	}
	r.wantVerdict("asks", "read", r.reading("../notes.txt"))
	r.wantVerdict("asks", "grep", r.reading("../.."))
	r.wantVerdict("refused", "read", r.reading("../.radian/sessions/s2/output/1.txt"))
	r.wantVerdict("refused", "read", Effect{Reads: []string{fmt.Sprintf("/proc/%d/environ", os.Getpid())}})
	r.wantVerdict("runs", "write", r.writing("main.go"))
	r.wantVerdict("runs", "write", r.writing(".radian/skills/a/SKILL.md"))

	r.safety.Edits = settings.AskEdits
	r.wantVerdict("asks", "write", r.writing("main.go"))
	r.safety.Edits, r.untrusted, r.reply = settings.ApplyEdits, true, event.Always
	r.call("write", "path", "new.go", "content", "package fresh\n")
	r.want(r.asked[len(r.asked)-1].Diff, "+package fresh")
	r.wantVerdict("runs", "write", r.writing("main.go"))

	r.safety.Sandbox = settings.Sandbox{Read: []string{"~/.npmrc"}, Write: []string{"../shared"}}
	r.mode.Auto = true
	r.wantVerdict("runs", "read", r.reading("../.npmrc"))
	r.wantVerdict("runs", "write", r.writing("../shared/x"))

	r.mode = Mode{Access: settings.Full}
	r.wantVerdict("asks", "write", r.writing("../notes.txt"))
	r.wantVerdict("asks", "write", r.writing(".git/config"))
	r.wantVerdict("asks", "read", r.reading("../.ssh/id"))
}

func TestGateMasksAndShortensResults(t *testing.T) {
	r := newGateRig(t)
	long := "first\n" + strings.Repeat("😀", 50_000) + heldKey + "\nlast"
	r.tools = append(r.tools, Tool{Name: "other", Prepare: func(context.Context, *Call) (*Action, error) {
		return &Action{Run: func(context.Context) (Result, error) { return Result{Text: long}, nil }}, nil
	}})
	got := r.call("other")
	r.want(got, "first\n", "[radian:redacted]\nlast", "bytes left out", "!\uFFFD", "!"+heldKey)
	r.want(r.call("read", "path", savedOutput(got), "offset", 3), "last")
	if len(got) > maxResult || len(r.asked) > 0 {
		t.Errorf("%d bytes, asked %v", len(got), r.asked)
	}
}

func savedOutput(result string) string {
	_, rest, _ := strings.Cut(result, " in /")
	path, _, _ := strings.Cut(rest, "]")
	return "/" + path
}

func BenchmarkGatePermittedRead(b *testing.B) {
	dir := b.TempDir()
	b.Setenv("HOME", dir)
	gate := NewGate(&Env{Dir: dir + "/p", Home: dir + "/.radian", Folders: func() []string { return nil }, Safety: func() settings.Safety { return settings.Safety{} }})
	call, action := &Call{Name: "read", Session: &gateRig{}}, &Action{Effect: Effect{Reads: []string{dir + "/p/main.go"}}}
	for b.Loop() {
		if err := gate.admit(b.Context(), call, action); err != nil {
			b.Fatal(err)
		}
	}
}
