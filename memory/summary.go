package memory

import "slices"

// A Summary counts a view's records, for a person.
type Summary struct {
	Project Counts `json:"project"`
	Global  Counts `json:"global"`
	// Budget is in tokens, as is Tokens, the part that Injected takes.
	Budget int `json:"budget"`
	Tokens int `json:"tokens"`
	// Injected has the ids of the records with which a new session starts.
	Injected []string `json:"injected"`
	// Untold counts those that reach a model only by a match or a search.
	Untold int `json:"untold"`
}

// Counts are those of one scope. Unverified and Agents are parts of Active.
type Counts struct {
	Active     int `json:"active"`
	Unverified int `json:"unverified"`
	Agents     int `json:"agents"`
	Archived   int `json:"archived"`
	// Unpurged counts the forgotten records whose text is still on disk.
	Unpurged int `json:"unpurged"`
}

// Summarize uses only the budget and the window of the request.
func (v *View) Summarize(request Request) (sum Summary, err error) {
	err = v.read(func(s sight) {
		r := newRecall(s, 0, Request{Budget: request.Budget, Window: request.Window})
		sum = Summary{Project: s.project.count(), Global: s.global.count(), Budget: r.budget, Injected: []string{}}
		for _, name := range r.run("").Refs {
			sum.Injected, sum.Tokens = append(sum.Injected, parseRef(name).id), r.spent.told
		}
		for _, e := range slices.Concat(s.project.log, s.global.log) {
			if r.untold(e) {
				sum.Untold++
			}
		}
	})
	return sum, err
}

func (s *shelf) count() (c Counts) {
	for _, e := range s.latest {
		switch {
		case e.Status == Archived:
			c.Archived++
		case e.Status == forgotten && e.previous != nil:
			c.Unpurged++
		case e.Status == Active:
			c.Active++
			if !e.Verified {
				c.Unverified++
			}
			if e.Agent != "" {
				c.Agents++
			}
		}
	}
	return c
}
