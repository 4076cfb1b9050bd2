package memory

import (
	"slices"
	"strconv"
)

// What a model is told along with the records.
const (
	// Preface goes before the refs of a Recollection.
	Preface = "Memory from earlier sessions. It is guidance that may be stale: the user and the files outrank it, " +
		"and a later revision replaces an earlier one."
	// MoreExists is for a Recollection that has More.
	MoreExists = "Memory holds more records than are shown; memory_search finds them."
)

const (
	// mostMatches is how many records one message may bring.
	mostMatches = 5
	// The budget is as good as full once this many records have not fitted, and
	// stopping there keeps a request's cost the same for any number of records.
	enoughMisses = 32
	// mostNews is how many of a scope's latest writes a request looks through.
	mostNews = 1000
	// A match must score this much, which a word in most records does not, and half of the best.
	weakestMatch = 0.5
	// The start of a message says what it is about; the rest may be a pasted log.
	longestQuery = 4 << 10
)

// A Request is what a session is about to send.
type Request struct {
	// Budget is the setting, and Window the model's context, both in tokens.
	Budget, Window int
	// Message is the user's new message, if there is one.
	Message string
	// Given has every ref that the model has had in this epoch.
	Given []string
}

func (r Request) budget() int {
	if r.Window > 0 {
		return min(r.Budget, r.Window/20)
	}
	return r.Budget
}

// A Recollection is what to append to a request.
type Recollection struct {
	Refs []string
	// More is true if some records are still untold.
	More bool
}

// Recall chooses the records that a model should be told now. It keeps no
// state: the refs already given say what has been spent, and when.
func (v *View) Recall(request Request) (r Recollection, err error) {
	err = v.read(func(s sight) {
		if r = (Recollection{}); s.project.Active+s.global.Active > 0 {
			r = newRecall(s, request).run(request.Message)
		}
	})
	if err != nil {
		return Recollection{}, err
	}
	return r, nil
}

// A recall is the working state of one Recall.
type recall struct {
	sight
	budget int
	since  uint32          // the store's seq when the model was last told anything
	known  map[uint32]bool // by seq
	// edited has the latest revisions of the records that the model has had.
	edited []*entry
	// spent counts tokens: of all that was told, of its global part, and of matches.
	spent  struct{ told, global, matched int }
	missed []*entry
	refs   []string
}

func newRecall(s sight, request Request) *recall {
	r := &recall{sight: s, budget: request.budget(), known: make(map[uint32]bool, len(request.Given))}
	r.spent.told = tokens(Preface + MoreExists)
	for _, name := range request.Given {
		given := parseRef(name)
		e, latest := s.resolve(given)
		// A seq above the store's was given before a backup was restored.
		if seq, err := strconv.ParseUint(given.detail, 10, 32); err == nil && uint32(seq) <= s.seq {
			r.since = max(r.since, uint32(seq))
		}
		if e != nil {
			r.charge(e, given.use)
		}
		if e != nil && e.seq != latest.seq {
			r.edited = append(r.edited, latest)
		}
	}
	return r
}

func (r *recall) run(message string) Recollection {
	if r.budget <= 0 {
		return Recollection{}
	}
	r.supersede()
	r.fill()
	if len(r.missed) > 0 {
		r.news()
		r.match(message)
	}
	return Recollection{r.refs, slices.ContainsFunc(r.missed, func(e *entry) bool { return !r.known[e.seq] })}
}

func (r *recall) charge(e *entry, how use) {
	r.known[e.seq] = true
	switch how {
	case matched:
		r.spent.matched += e.cost()
	case told:
		r.spent.told += e.cost()
		if e.Scope == Global {
			r.spent.global += e.cost()
		}
	}
}

func (r *recall) tell(e *entry, how use) {
	r.charge(e, how)
	r.refs = append(r.refs, ref{e.ID, e.Revision, how, strconv.Itoa(int(r.seq))}.issue())
}

func (r *recall) untold(e *entry) bool { return !r.known[e.seq] && r.tells(e) }

// supersede corrects what the model was told, whatever is left of the budget.
func (r *recall) supersede() {
	for _, e := range r.edited {
		if !r.known[e.seq] && e.cost() > r.budget {
			r.tell(e, grown)
		} else if !r.known[e.seq] {
			r.tell(e, told)
		}
	}
}

// fill spends the budget: preferences, then what is verified, then the rest,
// and the newest first among equals. Global records go first so that a large
// project cannot crowd them out, and get a quarter at most.
func (r *recall) fill() {
	r.fillFrom(r.global)
	r.fillFrom(r.project)
}

func (r *recall) fillFrom(shelf *shelf) {
	misses := 0
	for _, label := range tierLabels(r.Agent) {
		for e := range shelf.labelled(label) {
			switch {
			case misses == enoughMisses:
				return
			case !r.untold(e):
			case r.fits(e):
				r.tell(e, told)
			default:
				r.missed, misses = append(r.missed, e), misses+1
			}
		}
	}
}

func (r *recall) fits(e *entry) bool {
	return r.spent.told+e.cost() <= r.budget && (e.Scope != Global || r.spent.global+e.cost() <= r.budget/4)
}

// news tells the writes of this session's time, though the budget is spent. Of
// a flood, such as an import, it tells the latest that fit a budget for each scope.
func (r *recall) news() {
	if r.since == 0 || r.since == r.seq {
		return
	}
	for _, shelf := range r.shelves("") {
		room, misses, looked := r.budget, 0, 0
		for e := range shelf.newest() {
			if looked++; e.seq <= r.since || misses == enoughMisses || looked > mostNews {
				break
			}
			if r.untold(e) && e.cost() <= room {
				r.tell(e, told)
				room -= e.cost()
			} else if r.untold(e) {
				r.missed, misses = append(r.missed, e), misses+1
			}
		}
	}
}

// match tells what best fits the message, up to a second budget in each epoch.
func (r *recall) match(message string) {
	if message == "" {
		return
	}
	entries, scores := r.best(message[:min(len(message), longestQuery)], mostMatches)
	for i, e := range entries {
		if scores[i] >= max(weakestMatch, scores[0]/2) && !r.known[e.seq] && r.spent.matched+e.cost() <= r.budget {
			r.tell(e, matched)
		}
	}
}
