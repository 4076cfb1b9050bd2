// Package theme finds and reads colour themes, and writes the chosen one's name
// into the settings file. It knows nothing of how a client draws the roles.
package theme

import (
	"embed"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// Editor names the theme that styles nothing, so that the editor's colours show.
const Editor = "editor"

//go:embed builtin
var builtin embed.FS

var builtinNames = []string{"dark", "light", "mono", Editor}

// Names lists the built-in themes, then the other ones in dir.
func Names(dir string) []string {
	names := slices.Clone(builtinNames)
	for _, name := range slices.Sorted(maps.Keys(files(dir))) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Load returns the theme with this name, in any letter case. A file in dir
// takes the place of a built-in theme of the same name. An unknown name has the
// code [event.CodeNotFound].
func Load(dir, name string) (event.Theme, error) {
	name = strings.ToLower(name)
	path, isFile := files(dir)[name]
	switch {
	case isFile:
		text, err := store.ReadText(path)
		if err != nil {
			return event.Theme{}, err
		}
		roles, err := parse(path, text)
		return event.Theme{Name: name, Roles: roles}, err
	case name == Editor:
		return event.Theme{}, nil
	case slices.Contains(builtinNames, name):
		roles, err := builtinRoles(name)
		return event.Theme{Name: name, Roles: roles}, err
	}
	return event.Theme{}, event.Errorf(event.CodeNotFound, "there is no theme %q; the themes are %s", name, strings.Join(Names(dir), ", "))
}

func builtinRoles(name string) (map[string]event.Style, error) {
	if name == Editor {
		return map[string]event.Style{}, nil
	}
	path := "builtin/" + name + ".toml"
	text, err := builtin.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

// files maps the lower-case stem of each theme file in dir to its path. Names
// are looked up here and never joined to dir, so none can lead outside it.
func files(dir string) map[string]string {
	entries, _ := os.ReadDir(dir) // Most people have no such directory.
	paths := map[string]string{}
	for _, extension := range []string{".json", ".toml"} { // The later wins.
		for _, entry := range entries {
			stem, ok := strings.CutSuffix(strings.ToLower(entry.Name()), extension)
			if ok && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				paths[stem] = filepath.Join(dir, entry.Name())
			}
		}
	}
	return paths
}
