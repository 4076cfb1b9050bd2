package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/docs"
	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

func examples(t *testing.T, language string) []string {
	page, err := docs.Pages.ReadFile("rooms.md")
	if err != nil {
		t.Fatal(err)
	}
	return e2e.Examples(string(page))[language]
}

// typed has a shell run a line of the manual, in which radian-room then takes the shell's place.
func typed(t *testing.T, w *e2e.World, line string) *e2e.RoomProcess {
	shell := *w
	shell.RoomProgram = "sh"
	return shell.StartRoom("-c", e2e.Adapt(t, line, "radian-room ", "exec '"+e2e.Binary(t, "radian-room")+"' "))
}

func TestTheExamplesHostJoinAndCap(t *testing.T) {
	w := newWorld(t)
	line, shown, _ := strings.Cut(strings.TrimPrefix(examples(t, "console")[0], "$ "), "\n")
	host := typed(t, w, line+" 2>&1")
	e2e.Eventually(t, "the links", func() bool { return strings.Count(host.Out.String(), "\n") >= strings.Count(shown, "\n") })
	said := regexp.MustCompile("^" + e2e.Adapt(t, regexp.QuoteMeta(shown),
		"5c1e09ab", `(\w+)`, "/home/ada/shop", regexp.QuoteMeta(w.Project), "41873", `\d+`, "J3Q…", `\w+`, "Z7K…", `\w+`)).FindStringSubmatch(host.Out.String())
	if said == nil {
		t.Fatalf("the host printed\n%s\nand the manual has\n%s", &host.Out, shown)
	}
	_, join, _ := strings.Cut(said[0], "Agents run:")
	typed(t, e2e.NewWorld(t), e2e.Adapt(t, join, "--name NAME", "--name bob")).AwaitTold("answers to @bob")

	var printed string
	for line := range strings.Lines(e2e.Adapt(t, examples(t, "sh")[0], "5c1e09ab", said[1])) {
		p := typed(t, w, line)
		equal(t, line+p.Errors.String(), p.Status(), 0)
		has(t, p.Out.String(), said[1])
		printed = p.Out.String()
	}
	has(t, printed, " 2000000 ")
}

func TestTheLarkExampleBindsAChat(t *testing.T) {
	w := newWorld(t)
	bare := *w // the example has to bring the app's id and secret itself
	l := startLark(t, w)
	typed(t, &bare, e2e.Adapt(t, examples(t, "sh")[1], "cli_…", "cli_test", "SECRET=…", "SECRET="+larkSecret, "--lark feishu", "--lark "+l.URL, "ou_…", "ou_lin"))
	l.awaitConnection(1)
	l.deliver(l.text("ou_lin", "oc_team", "/bind"))
	l.expect("oc_team This chat is bound to the room")
}
