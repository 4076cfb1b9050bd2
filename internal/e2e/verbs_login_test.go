package e2e

import (
	"maps"
	"strings"
)

// What a provider demands, and what it has seen:
//
//	require-key KEY   answer 401 to any other key
//	publish-models    but show the list of models to anyone
//	visits            print the method and path of every request of any kind
func init() {
	maps.Copy(verbs, map[string]func(*scenario, []string) error{
		"require-key":    func(s *scenario, args []string) error { s.Model.RequireKey(args[0]); return nil },
		"publish-models": func(s *scenario, _ []string) error { s.Model.PublishModels(); return nil },
		"visits":         func(s *scenario, _ []string) error { s.print(strings.Join(s.Model.Visits(), "\n")); return nil },
	})
}
