package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// A shellUser has the model run commands, and answers "always" to whatever is asked.
type shellUser struct {
	*World
	t      *testing.T
	editor *Editor
}

func newShellUser(t *testing.T, programs ...string) *shellUser {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
	return &shellUser{World: NewWorld(t), t: t}
}

// start starts a server, in place of any earlier one. It will answer this many questions.
func (u *shellUser) start(questions int) {
	if u.editor != nil {
		u.editor.Stop()
	}
	u.editor = u.Start(EditorOptions{})
	for range questions {
		u.editor.Answer(&event.Answer{Selected: []string{event.Always}})
	}
}

// shell makes one call in a turn of its own, which never ends if a question goes
// unanswered, and checks its result.
func (u *shellUser) shell(input Object, want string) {
	u.t.Helper()
	raw, err := json.Marshal(input)
	must(u.t, err)
	u.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: "shell", Raw: string(raw)}}}, scripted.Reply{Say: "Done."})
	u.editor.Turn("go on")
	var result string
	for _, item := range u.editor.Panel().Items {
		if item.Tool != nil {
			result = item.Text
		}
	}
	if !strings.Contains(result, want) {
		u.t.Fatalf("%s lacks %q in:\n%s", raw, want, result)
	}
}

// wantGrant checks what /access lists as always allowed.
func (u *shellUser) wantGrant(grant string) {
	u.t.Helper()
	if text := u.editor.Must("/access").Text; !strings.Contains(text, grant) {
		u.t.Fatalf("/access lacks %q in:\n%s", grant, text)
	}
}

// host runs a script as the user would, outside the product.
func (u *shellUser) host(script string) string {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), 4*Patience)
	defer cancel()
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, "bash", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stderr = u.Project, u.Env, &complaints
	output, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, &complaints)
	}
	return string(output)
}

func TestDevServerOpensInABrowserAfterOneApproval(t *testing.T) {
	u := newShellUser(t, "npm", "chromium")
	u.Env = append(u.Env, "npm_config_update_notifier=false")
	u.Write("package.json", `{"scripts": {"dev": "node serve.js"}}`)
	u.Write("index.html", `<body><script>document.body.append("drawn in " + 6 * 7)</script>`)
	u.Write("serve.js", `const fs = require("fs")
		const server = require("http").createServer((_, reply) => reply.setHeader("content-type", "text/html").end(fs.readFileSync("index.html")))
		server.listen(0, "127.0.0.1", () => fs.writeFileSync("port", "" + server.address().port))`)
	for _, questions := range []int{1, 0} {
		u.start(questions)
		u.shell(Object{"command": "npm run dev", "background": true, "needs": "network"}, "job 1")
		var port []byte
		Eventually(t, "the server is up", func() bool {
			port, _ = os.ReadFile(filepath.Join(u.Project, "port"))
			return len(port) > 0
		})
		page := u.host(`rm port; chromium --headless --no-sandbox --disable-background-networking \
			--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --dump-dom http://127.0.0.1:` + string(port))
		if !strings.Contains(page, "drawn in 42") {
			t.Fatalf("the browser shows %q", page)
		}
		u.wantGrant("npm run dev")
	}
}

func TestGitPushAfterOneApproval(t *testing.T) {
	u := newShellUser(t)
	backend := &cgi.Handler{
		Path: strings.TrimSpace(u.host("git --exec-path")) + "/git-http-backend",
		Env:  []string{"GIT_PROJECT_ROOT=" + u.Root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"},
	}
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "hush" {
			backend.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer remote.Close()
	u.host(fmt.Sprintf(`git config --global user.name Me; git config --global user.email me@example.com; git config --global credential.helper store
		git init -q --bare ../remote.git; git init -qb main; git commit -qm one --allow-empty; git remote add origin %s/remote.git`, remote.URL))

	// S04: with no password stored, the push fails at once.
	u.start(1)
	u.shell(Object{"command": "git push -u origin main", "needs": "host"}, "could not read Username")
	u.host("echo http://me:hush@" + remote.Listener.Addr().String() + " >~/.git-credentials")
	u.shell(Object{"command": "git push -u origin main"}, `that takes needs "network"`)
	u.shell(Object{"command": "git push -u origin main", "needs": "network"}, `credentials are hidden; that takes needs "host"`)
	u.shell(Object{"command": "git push -u origin main", "needs": "host"}, "[new branch]")

	u.host("git commit -qm two --allow-empty")
	u.start(0)
	u.shell(Object{"command": "git push", "needs": "host"}, "main -> main")
	u.wantGrant("git push")
	if log := u.host("git -C ../remote.git log --format=%s main"); log != "two\none\n" {
		t.Errorf("the remote has %q", log)
	}
}

func TestInstallAfterOneApproval(t *testing.T) {
	u := newShellUser(t, "npm")
	packages := http.NewServeMux()
	registry := httptest.NewServer(packages)
	defer registry.Close()
	for _, name := range []string{"left", "right"} {
		u.Write("../package/package.json", `{"name": "`+name+`", "version": "1.0.0"}`)
		u.Write("../package/index.js", `module.exports = "`+name+`"`)
		archive := u.host("tar -C .. -cz package")
		packages.HandleFunc("/"+name+".tgz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, archive) })
		packages.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"name": %q, "dist-tags": {"latest": "1.0.0"},
				"versions": {"1.0.0": {"name": %[1]q, "version": "1.0.0", "dist": {"tarball": "%s/%[1]s.tgz"}}}}`, name, registry.URL)
		})
	}
	u.Env = append(u.Env, "npm_config_registry="+registry.URL, "npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_fetch_retries=0")
	u.Write("package.json", `{"scripts": {"test": "node -p \"require('left') + require('right')\""}}`)

	u.start(1)
	u.editor.Must("/auto on")
	u.shell(Object{"command": "npm install left"}, `that takes needs "network"`)
	u.shell(Object{"command": "npm install left", "needs": "network"}, "added 1 package")
	u.start(0)
	u.shell(Object{"command": "npm install right", "needs": "network"}, "added 1 package")
	u.shell(Object{"command": "npm test"}, "leftright")
	u.wantGrant("npm install")
}
