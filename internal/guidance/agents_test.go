package guidance

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// write makes files under root. Their names and texts alternate.
func write(t testing.TB, root string, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		var err error
		if target, ok := strings.CutPrefix(files[i+1], "-> "); ok {
			err = os.Symlink(target, path)
		} else {
			err = os.WriteFile(path, []byte(files[i+1]), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAgents(t *testing.T) {
	root := t.TempDir()
	write(t, root,
		"home/agents/tester.md", "---\ndescription: Mine\n---\nHome prompt",
		"home/agents/mute.md", "---\ndescription: Talks\ntools: []\nmodel: inherit\n---\nThink.",
		"p/.radian/agents/tester.md", "\uFEFF\r\n---\r\nDescription: Use when: tests fail #1\r\nTools: Read, Bash\r\nmodel: local/a/b\r\nmemory: true\r\n---\r\nOne\r\nTwo\r\n",
		"p/.radian/agents/other.md", "---\nname: Code Scout\ndescription: Looks\ntools:\n  - grep\n  - mcp__db__Query\n---\n",
		"p/.radian/agents/notes.txt", "not an agent",
		"p/.radian/agents/bare.md", "# Title\n---\ndescription: x\ntools: read\n---\n",
		"p/.radian/agents/maybe.md", "---\ndescription: x\nmemory: sometimes\n---\n",
		"p/.radian/agents/link.md", "-> ../../../home/agents/mute.md",
	)
	agents, problems := Agents(filepath.Join(root, "home/agents"), filepath.Join(root, "absent"), filepath.Join(root, "p/.radian/agents"))
	want := []Agent{
		{Name: "Code-Scout", Description: "Looks", Tools: []string{"grep", "mcp__db__Query"}},
		{Name: "mute", Description: "Talks", Prompt: "Think.", Tools: []string{}},
		{Name: "tester", Description: "Use when: tests fail #1", Prompt: "One\nTwo", Tools: []string{"read", "shell"}, Model: "local/a/b", Memory: true},
	}
	if !reflect.DeepEqual(agents, want) {
		t.Errorf("got  %+v\nwant %+v", agents, want)
	}
	causes := []string{"bare.md is not loaded: it does not start with front matter", "link.md is not loaded: it leads outside", `maybe.md is not loaded: memory is "sometimes"`}
	if len(problems) != len(causes) {
		t.Fatalf("problems: %v", problems)
	}
	for i, cause := range causes {
		if !strings.Contains(problems[i].Error(), cause) {
			t.Errorf("got %q, want %q", problems[i], cause)
		}
	}
}
