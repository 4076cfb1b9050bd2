package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Site is where a session works. Its paths are absolute.
type Site struct {
	// Folders, with their symlinks resolved, are the workspace.
	Folders []string
	// Nested, if set, gives the working trees inside the folders.
	Nested *Finding
	// Home is the user's home directory, and State is RADIAN_HOME.
	Home, State string
	// Temp is the private temp folder, if there is one yet.
	Temp string
	// Read and Write widen the usual rules. Hide narrows them, and so does Keep,
	// whose paths stay readable.
	Read, Write, Hide, Keep []string
	// Room leaves nothing readable but the folders and the system's own files.
	Room bool
	// ReadOnly takes away the right to write in the folders.
	ReadOnly bool
}

// credentials are the places, from the home directory, that hold secrets.
const credentials = `
	.ssh .gnupg .password-store .local/share/keyrings Library/Keychains .netrc _netrc .pgpass .my.cnf
	.git-credentials .config/git/credentials .config/gh .config/hub .config/glab-cli .config/op .config/sops
	.aws .azure .config/gcloud .boto .s3cfg .oci .config/doctl .config/rclone .kube .docker/config.json
	.config/containers/auth.json .vault-token .terraformrc .terraform.d/credentials.tfrc.json
	.npmrc .yarnrc.yml .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml
	.gradle/gradle.properties .config/composer/auth.json .config/pypoetry/auth.toml .cache/huggingface/token
	.claude.json .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .qwen/oauth_creds.json
	.config/github-copilot .local/share/opencode/auth.json .pi/agent/auth.json
	.bash_history .zsh_history .mozilla .config/google-chrome .config/chromium`

// startupFiles, from the home directory, run code outside the sandbox. They
// matter when a workspace folder holds the home directory.
const startupFiles = `.gitconfig .config/git .profile .bashrc .bash_profile .zshrc .zshenv .zprofile .config/fish`

// systemFiles is all that a room may read beside its folder.
const systemFiles = `/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix /proc /sys /run/systemd/resolve
	/System /Library /Applications /private/etc /private/var/db /private/var/select`

// Policy is a new policy with the site's rules.
func (s Site) Policy() *Policy {
	p := &Policy{}
	s.Fill(p)
	return p
}

// Fill gives a policy the rules of the site as it is now.
func (s Site) Fill(p *Policy) {
	if s.fill(p, s.Nested.early); !s.Nested.isLate() {
		return
	}
	for _, rule := range p.Rules {
		if rule.Level == Writable && rule.Path != s.Temp { // whose name no repository can know yet
			p.entrusted = append(p.entrusted, rule.Path)
		}
	}
	first := *p
	p.complete = func() *Policy {
		if len(s.Nested.tops()) == 0 {
			return &first
		}
		whole := &Policy{entrusted: first.entrusted}
		s.fill(whole, s.Nested.tops)
		return whole
	}
}

// fill asks for the nested working trees as late as it can, for the search goes on meanwhile.
func (s Site) fill(p *Policy, nested func() []string) {
	if s.Room {
		p.set(Readable, strings.Fields(systemFiles)...)
		p.set(Hidden, "/etc/shadow", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private")
	} else {
		p.set(Readable, roots()...)
	}
	repositories := s.addFolders(p)
	if !s.Room {
		p.grant(Writable, cachePaths(s.Home)...)
	}
	s.addSecrets(p)
	p.grant(Readable, s.Read...)
	p.grant(Writable, s.Write...)
	if s.Temp != "" {
		p.set(Writable, s.Temp)
	}
	for _, path := range s.Hide {
		p.set(Hidden, Resolve(path))
	}
	for _, top := range nested() {
		repositories = append(repositories, findRepository(top))
	}
	for _, repository := range repositories {
		repository.protect(p)
	}
	for _, folder := range s.Folders {
		protectSettings(p, folder)
	}
	p.protect(under(s.Home, startupFiles)...)
	p.protect(s.Keep...)
}

// roots covers the whole file system.
func roots() []string {
	if runtime.GOOS != "windows" {
		return []string{"/"}
	}
	all := []string{`\\`}
	for drive := 'A'; drive <= 'Z'; drive++ {
		all = append(all, string(drive)+`:\`)
	}
	return all
}

func (s Site) addFolders(p *Policy) (repositories []repository) {
	level := Writable
	if s.ReadOnly {
		level = Readable
	}
	for _, folder := range s.Folders {
		found := findRepository(folder)
		repositories = append(repositories, found)
		if found.top != folder { // a .git made here would take the place of the one above
			repositories = append(repositories, repository{top: folder, dir: filepath.Join(folder, ".git")})
		}
		p.set(level, folder)
		if found.exists && (!s.Room || found.top == folder) {
			p.set(level, found.dir)
		}
	}
	return repositories
}

func (s Site) addSecrets(p *Policy) {
	secrets := under(s.Home, credentials)
	for _, name := range []string{"SSH_AUTH_SOCK", "NVIM", "KUBECONFIG", "GNUPGHOME", "GOOGLE_APPLICATION_CREDENTIALS",
		"AWS_SHARED_CREDENTIALS_FILE", "NPM_CONFIG_USERCONFIG", "NETRC"} {
		if path := os.Getenv(name); filepath.IsAbs(path) {
			secrets = append(secrets, path)
		}
	}
	if s.Room && s.Home != "" && !slices.Contains(s.Folders, s.Home) && s.Home != filepath.Dir(s.Home) {
		secrets = append(secrets, s.Home)
	}
	for _, path := range append(secrets, s.State) {
		if path != "" {
			p.set(Hidden, s.resolve(path))
		}
	}
}

// resolve is Resolve, but quick for the many paths of the home directory that
// are absent from their first step on.
func (s Site) resolve(path string) string {
	if rest, ok := strings.CutPrefix(path, s.Home+string(filepath.Separator)); ok && s.Home != "" {
		first, _, _ := strings.Cut(rest, string(filepath.Separator))
		if _, err := os.Lstat(filepath.Join(s.Home, first)); err != nil {
			return path
		}
	}
	return Resolve(path)
}

// grant raises paths to a level. One that commands can already write is left
// alone: they could have made it a link to anywhere.
func (p *Policy) grant(level Level, paths ...string) {
	for _, path := range paths {
		if p.Level(path) == Writable {
			continue
		}
		if path = Resolve(path); p.Level(path) <= level {
			p.set(level, path)
		}
	}
}

// protect takes away the right to write at paths, and where they lead.
func (p *Policy) protect(paths ...string) {
	for _, path := range paths {
		if p.Level(path) != Writable {
			continue
		}
		p.set(Readable, path)
		if target := Resolve(path); p.Level(target) == Writable {
			p.set(Readable, target)
		}
	}
}

// protectSettings covers the files that settings, hooks and MCP servers are
// loaded from. Skills, agents and commands are only prompts, and stay writable.
func protectSettings(p *Policy, folder string) {
	places := under(folder, ".radian .claude .mcp.json")
	if p.Level(folder) != Writable {
		return
	}
	p.protect(places...)
	p.reserved = append(p.reserved, places...)
	p.watched = append(append(p.watched, places...), under(folder,
		".radian/config.toml .claude/settings.json .claude/settings.local.json .claude/hooks .claude/hooks/*")...)
	for _, prompts := range under(folder, ".radian/skills .radian/agents .claude/skills .claude/agents .claude/commands") {
		if p.Level(prompts) == Readable && Resolve(prompts) == prompts {
			p.set(Writable, prompts)
		}
	}
}

// under joins dir to each of the names, which are separated by spaces.
func under(dir, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		if dir != "" {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}
