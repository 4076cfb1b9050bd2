package server

import (
	"context"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// session returns the session that a target names, opened if need be.
func (s *server) session(target event.Target) (*workspace.Agent, error) {
	to, err := requestFor(target)
	if err != nil {
		return nil, err
	}
	return s.client.Session(to)
}

func (s *server) fresh(target event.Target) (*workspace.Agent, error) {
	to, err := requestFor(target)
	if err != nil {
		return nil, err
	}
	folder, err := s.workspace.Folder(to.Folder)
	if err != nil {
		return nil, err
	}
	return folder.Fresh()
}

func (s *server) open(_ context.Context, params event.OpenParams) (any, error) {
	find := s.session
	if params.Fresh {
		find = s.fresh
	}
	agent, err := find(params.Target)
	if err != nil {
		return nil, err
	}
	opened, err := agent.Open(s.client.Feed)
	opened.Theme = agent.Folder.Theme()
	return opened, err
}

func (s *server) history(_ context.Context, params event.HistoryParams) (any, error) {
	agent, err := s.session(params.Target)
	if err != nil {
		return nil, err
	}
	return agent.History(params.Cursor)
}

func (s *server) draft(_ context.Context, params event.TextParams) (any, error) {
	if params.Session != "" {
		return nil, s.workspace.KeepDraft(params.Session, params.Text)
	}
	agent, err := s.session(params.Target)
	if err != nil {
		return nil, err
	}
	return nil, agent.SetDraft(params.Text)
}

func (s *server) close(_ context.Context, target event.Target) (any, error) {
	if target.Session != "" && s.workspace.Agent(target.Session) == nil {
		_, err := s.workspace.Locate(target.Session)
		return nil, err
	}
	agent, err := s.session(target)
	if err != nil {
		return nil, err
	}
	return nil, agent.End()
}

func (s *server) complete(ctx context.Context, params event.TextParams) (any, error) {
	to, err := requestFor(params.Target)
	if err != nil {
		return nil, err
	}
	return s.client.Complete(ctx, to, params.Text)
}
