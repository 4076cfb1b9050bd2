//go:build screenshots

package e2e

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// Run it with: go test -tags screenshots ./internal/e2e -run HelixPicture
func TestHelixPicture(t *testing.T) {
	w := NewWorld(t)
	w.Write("cart.py", "TAX = 0.19\n\n\ndef total(prices):\n    # radian: round once, not for each line\n    return sum(round(p * (1 + TAX), 2) for p in prices)\n\n\ndef is_empty(prices):\n    return not prices\n")
	w.Model.Add(
		scripted.Reply{Say: "Rounding each line can add a cent for every item, so I will round the total once and then run the checks.", Calls: []scripted.Call{
			{Name: "read", Args: Object{"path": "cart.py"}},
			{Name: "edit", Args: Object{
				"path": "cart.py", "new_string": "    return round(sum(prices) * (1 + TAX), 2)",
				"old_string": "    # radian: round once, not for each line\n    return sum(round(p * (1 + TAX), 2) for p in prices)",
			}},
		}},
		callReply("shell", Object{"command": "sh check.sh"}),
	)
	u := startHelix(t, w, "cart.py")
	u.write("5gg")
	u.until("the menu", func(screen string) bool {
		if !strings.Contains(screen, "carry out") {
			u.press("Space", "a")
		}
		return strings.Contains(screen, "carry out")
	})
	u.press("Enter")
	u.see("Type its number")
	u.write("ge a")
	u.see("Stop the turn")

	page := filepath.Join(w.Root, "screen.html")
	must(t, os.WriteFile(page, []byte(painted(u.tmux("capture-pane", "-p", "-e", "-N"))), 0o600))
	picture, err := filepath.Abs("../../docs/images/helix-chat.png")
	must(t, err)
	chromium := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--hide-scrollbars", "--window-size=1530,900", "--screenshot="+picture, URI(page))
	chromium.Env = w.Env
	if out, err := chromium.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// painted turns a terminal's true colours into HTML, one cell for each character.
func painted(screen string) string {
	var page strings.Builder
	page.WriteString("<meta charset=utf-8><style>body{margin:0;background:#3b224c}p{margin:0;display:flex;font:15px/18px 'DejaVu Sans Mono'}" +
		"span{flex:none;width:9px;height:18px;white-space:pre}</style><p>")
	colours := map[string]string{}
	for _, token := range regexp.MustCompile(`(?s)\x1b\[([34])8;2;(\d+);(\d+);(\d+)m|\x1b\[[\d;:]*m|.`).FindAllStringSubmatch(screen, -1) {
		switch {
		case token[1] != "":
			colours[token[1]] = "rgb(" + strings.Join(token[2:], ",") + ")"
		case token[0] == "\n":
			page.WriteString("<p>")
		case token[0][0] != '\x1b':
			fmt.Fprintf(&page, "<span style='color:%s;background:%s;width:%dpx'>%s</span>",
				colours["3"], colours["4"], 9+9*strings.Count(token[0], "❓"), html.EscapeString(token[0]))
		}
	}
	return page.String()
}
