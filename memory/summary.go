package memory

import "strings"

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

// Summarize is for a view that is no subagent's. It uses only the budget and the window of the request.
func (v *View) Summarize(request Request) (sum Summary, err error) {
	err = v.read(func(s sight) {
		r := newRecall(s, Request{Budget: request.Budget, Window: request.Window})
		sum = Summary{Project: s.project.Counts, Global: s.global.Counts, Budget: r.budget, Injected: []string{}}
		for _, name := range r.run("").Refs {
			sum.Injected, sum.Tokens = append(sum.Injected, parseRef(name).id), r.spent.told
		}
		sum.Untold = s.shared() - len(sum.Injected)
	})
	return sum, err
}

// shared counts the records that any agent may be told.
func (s sight) shared() int {
	count := s.project.Active - s.project.Agents
	if s.NoGlobal {
		return count
	}
	fewer, more := s.project, s.global
	if fewer.keyed > more.keyed {
		fewer, more = more, fewer
	}
	return count + s.global.Active - fewer.slotsAlsoIn(more)
}

// slotsAlsoIn counts the slots that both shelves have filled.
func (s *shelf) slotsAlsoIn(other *shelf) (count int) {
	if s.keyed == 0 {
		return 0
	}
	for key := range s.tx.Scan(labelsOf(s.name) + slotLabels) {
		digest, _, _ := strings.Cut(key, "/")
		for range s.tx.Scan(labelPrefix(other.name, slotLabels+digest)) {
			count++
		}
	}
	return count
}
