package memory

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/radian-lsp/radian-lsp/memory/internal/rank"
)

// A term's postings are stored in runs of at most this many, so that a write
// changes little however common its words are.
const longestRun = 128

// An indexed is a term in the records of one subagent, or with no agent in the shared ones.
type indexed struct{ agent, term string }

func (s *shelf) termPrefix(x indexed) string {
	return "w/" + s.name + ownerTag(x.agent) + "/" + x.term + "/"
}

func (r *Record) searchable() string {
	if r.Key == "" {
		return r.Content
	}
	return r.Key + "\n" + r.Content
}

// corpus is the shared records. Its counts are those of the whole shelf.
func (s *shelf) corpus() rank.Corpus {
	return rank.Corpus{Texts: s.Active, Length: s.length, Postings: s.postingsOf("")}
}

func (s *shelf) postingsOf(agent string) func(term string) []rank.Posting {
	return func(term string) []rank.Posting {
		if s.Active == 0 {
			return nil
		}
		x := indexed{agent, term}
		return keep(s.edition, s.postings, x, func() (list []rank.Posting) {
			var runs [][2]string
			size := 0
			for name, run := range s.tx.Scan(s.termPrefix(x)) {
				runs, size = append(runs, [2]string{name, run}), size+len(run)
			}
			list = make([]rank.Posting, 0, size/3) // each takes three bytes or more
			for _, run := range runs {
				list = s.appendRun(list, run[0], run[1])
			}
			return list
		})
	}
}

// A reindexing is what a write does to the postings of one agent's records, or of the shared ones.
type reindexing struct{ added, removed rank.Batch }

// post brings the runs of every term up to date.
func (s *shelf) post(agent string, r *reindexing) {
	for term, list := range r.added.Terms {
		s.postTerm(s.termPrefix(indexed{agent, term}), *list, *cmp.Or(r.removed.Terms[term], new([]rank.Posting)))
	}
	for term, list := range r.removed.Terms {
		if r.added.Terms[term] == nil {
			s.postTerm(s.termPrefix(indexed{agent, term}), nil, *list)
		}
	}
}

// postTerm takes postings to add whose seqs rise, and are above all that are stored.
func (s *shelf) postTerm(prefix string, added, removed []rank.Posting) {
	bySeq := func(a, b rank.Posting) int { return cmp.Compare(a.Text, b.Text) }
	slices.SortFunc(removed, bySeq)
	last := true
	for name, stored := range s.tx.Back(prefix) {
		from, _ := slices.BinarySearchFunc(removed, rank.Posting{Text: parseOrdinal(name)}, bySeq)
		if gone := removed[from:]; last || len(gone) > 0 {
			run := slices.DeleteFunc(s.appendRun(nil, name, stored), func(p rank.Posting) bool {
				_, found := slices.BinarySearchFunc(gone, p, bySeq)
				return found
			})
			if last {
				room := min(len(added), longestRun-len(run))
				run, added = append(run, added[:room]...), added[room:]
			}
			s.setRun(prefix, parseOrdinal(name), run)
		}
		if removed, last = removed[:from], false; len(removed) == 0 {
			break
		}
	}
	for run := range slices.Chunk(added, longestRun) {
		s.setRun(prefix, run[0].Text, run)
	}
}

func (s *shelf) setRun(prefix string, seq uint32, run []rank.Posting) {
	if key := prefix + ordinal(seq); len(run) == 0 {
		s.tx.Delete(key)
	} else {
		s.tx.Set(key, encodeRun(seq, run))
	}
}

func (s *shelf) appendRun(list []rank.Posting, name, run string) []rank.Posting {
	list, ok := decodeRun(list, parseOrdinal(name), run)
	if !ok {
		s.tx.Damaged(s.termPrefix(indexed{term: "*"}) + name)
	}
	return list
}

// A run is named by a seq at or below its first, and holds the steps from there.
func encodeRun(seq uint32, run []rank.Posting) string {
	data := make([]byte, 0, 4*len(run))
	for _, p := range run {
		for _, n := range [...]uint32{p.Text - seq, p.Count, p.Length} {
			data = binary.AppendUvarint(data, uint64(n))
		}
		seq = p.Text
	}
	return string(data)
}

func decodeRun(list []rank.Posting, seq uint32, run string) (_ []rank.Posting, ok bool) {
	for data := []byte(run); len(data) > 0; {
		var numbers [3]uint32
		for i := range numbers {
			n, size := binary.Uvarint(data)
			if size <= 0 {
				return nil, false
			}
			numbers[i], data = uint32(n), data[size:]
		}
		seq += numbers[0]
		list = append(list, rank.Posting{Text: seq, Count: numbers[1], Length: numbers[2]})
	}
	return list, true
}
