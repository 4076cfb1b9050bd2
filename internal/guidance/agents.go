package guidance

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Agent is a named subagent.
type Agent struct {
	Name, Description, Prompt string
	// Tools names the tools that it may use. If nil, it has its parent's.
	Tools []string
	// Model is provider/model, or empty for its parent's.
	Model string
	// Memory is true if it keeps records of its own.
	Memory bool
}

// Agents loads the Markdown files of these directories, and returns the agents
// by name along with an error for each file that it could not use. A later
// directory wins, and a missing one is no error. A link in <root>/.radian/agents
// may lead anywhere in <root>, and no further.
func Agents(dirs ...string) ([]Agent, []error) {
	byName := map[string]Agent{}
	var problems []error
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
		for _, entry := range entries {
			stem, ok := markdownStem(entry.Name())
			if !ok {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			if agent, err := loadAgent(path, stem); err != nil {
				problems = append(problems, errors.New(File{Name: path}.refused(err).String()))
			} else {
				byName[agent.Name] = agent
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Agent) int { return cmp.Compare(a.Name, b.Name) }), problems
}

func loadAgent(path, stem string) (Agent, error) {
	root, err := filepath.EvalSymlinks(filepath.Join(path, "..", "..", ".."))
	if err != nil {
		return Agent{}, err
	}
	text, _, err := readText(path, root)
	if err != nil {
		return Agent{}, err
	}
	return parseAgent(parsePage(text), stem)
}

func parseAgent(p page, stem string) (agent Agent, err error) {
	if agent.Name, agent.Description, err = p.identity(stem); err != nil {
		return agent, err
	}
	if p.remark != "" {
		return agent, errors.New(p.remark)
	}
	agent.Prompt = p.body
	if model := p.text("model"); !strings.EqualFold(model, "inherit") {
		agent.Model = model
	}
	if agent.Tools, err = toolNames(p.fields["tools"]); err != nil {
		return agent, err
	}
	agent.Memory, err = p.flag("memory")
	return agent, err
}

// toolNames takes a list, or names in one string.
func toolNames(field any) ([]string, error) {
	var written []string
	switch field := field.(type) {
	case nil:
		return nil, nil
	case string:
		written = strings.Fields(strings.ReplaceAll(field, ",", " "))
	case []any:
		for _, name := range field {
			written = append(written, fmt.Sprint(name))
		}
	default:
		return nil, errors.New("tools is not a list; write it as tools: read, grep")
	}
	names := []string{}
	for _, name := range written {
		names = append(names, ownName(name))
	}
	return names, nil
}

// ownName translates the name that Claude Code has for one of our tools.
func ownName(name string) string {
	switch lower := strings.ToLower(name); {
	case strings.HasPrefix(name, "mcp__"):
		return name
	case lower == "bash":
		return "shell"
	case lower == "glob":
		return "find"
	case lower == "webfetch":
		return "fetch"
	default:
		return lower
	}
}
