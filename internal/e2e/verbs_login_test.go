package e2e

// What a provider demands:
//
//	require-key KEY   answer 401 to any other key
func init() {
	verbs["require-key"] = func(s *scenario, args []string) error { s.Model.RequireKey(args[0]); return nil }
}
