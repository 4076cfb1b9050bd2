package plain

import (
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/session"
)

// A sheet is text that is shown apart from the conversation, and that nobody
// types in: a side answer, or a command's output. Front.mu guards it.
type sheet struct {
	*document
	text strings.Builder
	// sent is how much of the text the document has.
	sent int
}

func (s *sheet) attach(d *document) {
	s.document, s.sent = d, 0
	go d.tend(func() bool {
		d.f.mu.Lock()
		from, text := s.sent, s.text.String()
		current := s.document == d && from < len(text)
		if current {
			s.sent = len(text)
		}
		d.f.mu.Unlock()
		if !current {
			return false
		}
		// Neither edit depends on what the document holds, so none waits for a report.
		edit := replaceLines(pastTheEnd, pastTheEnd, text[from:])
		if from == 0 {
			edit.Range.Start.Line = 0
		}
		if err := d.apply(nil, edit); err != nil && d.isOpen() {
			d.f.tell(text[from:])
		}
		return sleep(d.ctx, pace)
	})
}

// set replaces the text with whole lines.
func (s *sheet) set(lines string) {
	s.text.Reset()
	s.sent = 0
	s.write(lines)
}

func (s *sheet) write(lines string) {
	if s.text.WriteString(inert(lines)); s.document != nil {
		signal(s.wake)
	}
}

// sideAnswer streams the answer to /btw into its own file.
func (c *chat) sideAnswer(piece event.Btw) {
	s := c.sheets[btwFile]
	if piece.Question != "" {
		// A request that is retried starts its answer again, and the user did not ask twice.
		retried := c.aside != nil && piece.Text == ""
		c.aside = &prose{}
		if s.set("# By the way\n\n" + quote(piece.Question) + "\n\n"); c.f.can.edit && !retried {
			c.reveal(btwFile, false)
		}
	}
	if c.aside == nil {
		return
	}
	switch piece.Status {
	case event.Running:
		s.write(c.aside.add(piece.Text))
		return
	case event.Failed:
		s.write(c.aside.end() + "\n" + remark(failedMark, piece.Text) + "\n")
	case event.Cancelled:
		s.write(c.aside.add(piece.Text) + c.aside.end() + "\n" + remark(failedMark, "Cancelled.") + "\n")
	case event.Done:
		s.write(c.aside.add(piece.Text) + c.aside.end())
	}
	if c.aside = nil; !c.f.can.edit || !c.f.can.showDocument && !s.isOpen() {
		c.f.tell(s.text.String())
	}
}

// brief is text as one short line.
func brief(text string) string {
	return session.Headline(strings.Join(strings.Fields(inert(text[:min(len(text), 1000)])), " "))
}
