package server

import (
	"context"
	"log"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const (
	settingsSection = "radian"
	// settingsWait bounds how long inputs wait for the editor's settings.
	settingsWait = 2 * time.Second
)

// addFirstFolders takes the folders of initialize, or else its root, or else
// the directory that the server was started in.
func (s *server) addFirstFolders(params *protocol.InitializeParams) {
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // editors without folders still send it
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.addFolders(folders)
	if len(folders) == 0 {
		_, _ = s.workspace.AddFolder(".") // with none, each command says so
	}
}

func (s *server) addFolders(folders []protocol.WorkspaceFolder) {
	for _, folder := range folders {
		path, err := pathOf(string(folder.URI))
		if err == nil {
			_, err = s.workspace.AddFolder(path)
		}
		if err != nil {
			log.Printf("workspace folder %s: %v", folder.URI, err)
		}
	}
}

// inLine runs the effect of a notification between the inputs sent before it and those after.
func (s *server) inLine(do func(*ticket)) {
	t := s.line.join()
	go func() {
		defer t.leave()
		if t.wait(s.ctx) == nil {
			do(t)
		}
	}()
}

func (s *server) foldersChanged(data []byte) error {
	var params protocol.DidChangeWorkspaceFoldersParams
	if err := protocol.Unmarshal(data, &params); err != nil {
		return err
	}
	s.inLine(func(*ticket) {
		for _, folder := range params.Event.Removed {
			if path, err := pathOf(string(folder.URI)); err == nil {
				if err := s.workspace.RemoveFolder(path); err != nil {
					s.show(protocol.MessageTypeError, err.Error())
				}
			}
		}
		s.addFolders(params.Event.Added)
	})
	s.pullSettings()
	return nil
}

func (s *server) pullsSettings() bool {
	w := s.capabilities.Workspace
	return w != nil && w.Configuration != nil && *w.Configuration
}

// pullSettings asks the editor for each folder's settings, if it can be asked.
func (s *server) pullSettings() {
	if !s.pullsSettings() {
		return
	}
	s.inLine(func(t *ticket) {
		defer time.AfterFunc(settingsWait, t.leave).Stop()
		folders := s.workspace.Folders()
		var params protocol.ConfigurationParams
		for _, folder := range folders {
			params.Items = append(params.Items, protocol.ConfigurationItem{ScopeURI: new(uri.File(folder.Path)), Section: new(settingsSection)})
		}
		ctx, cancel := context.WithTimeout(s.ctx, time.Minute)
		defer cancel()
		var sections []jsontext.Value
		if err := protocol.Call(ctx, s.conn, protocol.MethodWorkspaceConfiguration, &params, &sections); err != nil {
			log.Printf("%s: %v", protocol.MethodWorkspaceConfiguration, err)
		}
		for i, section := range sections[:min(len(sections), len(folders))] {
			if section.Kind() == '{' {
				folders[i].SetEditorSettings(string(section))
			}
		}
	})
}

// settingsChanged takes the settings that came with the notification, and then
// asks for each folder's own.
func (s *server) settingsChanged(data []byte) error {
	var params struct {
		Settings struct {
			Radian jsontext.Value `json:"radian"`
		} `json:"settings"`
	}
	_ = decode(data, &params) // the settings are the editor's to shape
	s.inLine(func(*ticket) { s.workspace.SetEditorSettings(string(params.Settings.Radian)) })
	s.pullSettings()
	return nil
}
