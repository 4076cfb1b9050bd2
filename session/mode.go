package session

import (
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// Mode is what the user has switched on. A subagent has its parent's, or less.
func (s *Session) Mode() tool.Mode {
	if s.parent != nil {
		mode := s.parent.session.Mode()
		mode.Planning = mode.Planning || s.parent.readOnly
		return mode
	}
	return read(s, func() tool.Mode {
		mode := s.mode
		mode.Planning = s.Chosen.Planning
		return mode
	})
}

// SetAuto switches /auto. Like the access tier it is in no record, so that
// neither a resume nor a fork inherits it.
func (s *Session) SetAuto(on bool) {
	s.do(func() {
		s.mode.Auto, s.dirty = on, true
		s.waive()
	})
}

// SetAccess switches the tier, from the next tool call.
func (s *Session) SetAccess(tier settings.Access) {
	s.do(func() { s.mode.Access, s.dirty = tier, true })
}

// Choices returns what commands have chosen. A subagent has its parent's.
func (s *Session) Choices() Choices {
	if s.parent != nil {
		return s.parent.session.Choices()
	}
	return read(s, func() Choices { return s.Chosen })
}

// Choose changes the choices. A running turn keeps its model, level and window.
func (s *Session) Choose(change func(*Choices)) error {
	return s.try(func() error {
		choices := s.Chosen
		if change(&choices); choices == s.Chosen {
			return nil
		}
		return s.commit(record{Choices: &choices})
	})
}
