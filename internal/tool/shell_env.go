package tool

import (
	"os"
	"slices"
	"strings"
)

// commandEnv is the environment of a command. It never holds a key of ours.
// Inside the sandbox it also lacks other secrets and the way to any agent.
func commandEnv(env *Env, how confinement) []string {
	keys, mask, kept := env.KeyVariables(), env.Mask(), env.Safety().Sandbox.Env
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		switch {
		case slices.Contains(keys, name) || mask.Hide(value) != value || changesBash(name):
			return true
		case env.Room:
			return !RoomSees(name)
		}
		return how.policy != nil && !slices.Contains(kept, name) && (namesSecret(name) || namesSocket(name))
	})
	if temp := how.temp; temp != "" {
		variables = append(variables, "TMPDIR="+temp, "TMP="+temp, "TEMP="+temp, javaTemp(variables, temp))
		if env.Room {
			variables = append(variables, "HOME="+temp)
		}
	}
	// Nobody is at a terminal, so whatever would wait for a person must not.
	return append(variables, "PWD="+env.Dir, "TERM=dumb",
		"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
		"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat", "AWS_PAGER=",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
}

// javaTemp is for the one common runtime that reads no variable for its temp folder.
func javaTemp(variables []string, temp string) string {
	const name = "JAVA_TOOL_OPTIONS="
	option := name + `-Djava.io.tmpdir="` + temp + `"`
	if at := slices.IndexFunc(variables, func(variable string) bool { return strings.HasPrefix(variable, name) }); at >= 0 {
		return option + " " + variables[at][len(name):]
	}
	return option
}

// RoomSees reports whether what runs for a room inherits this variable.
func RoomSees(name string) bool {
	return slices.Contains([]string{"PATH", "LANG", "LC_ALL", "TZ", "SystemRoot"}, name)
}

// changesBash names what would make a command do other than it was judged to.
func changesBash(name string) bool {
	return name == "BASH_ENV" || name == "CDPATH" || name == "SHELLOPTS" || name == "BASHOPTS"
}

func namesSecret(name string) bool {
	name = "_" + strings.ToUpper(name) + "_"
	return slices.ContainsFunc([]string{"_API_KEY_", "_APIKEY_", "_ACCESS_KEY_", "_PRIVATE_KEY_", "_SECRET_", "_TOKEN_"},
		func(part string) bool { return strings.Contains(name, part) })
}

func namesSocket(name string) bool {
	switch name {
	case "SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO", "DOCKER_HOST", "CONTAINER_HOST", "DBUS_SESSION_BUS_ADDRESS",
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "TMUX", "NVIM", "NVIM_LISTEN_ADDRESS", "EMACS_SOCKET_NAME":
		return true
	}
	return strings.HasPrefix(name, "VSCODE_")
}
