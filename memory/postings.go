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

func termPrefix(shelf, term string) string { return "w/" + shelf + "/" + term + "/" }

func (r *Record) searchable() string {
	if r.Key == "" {
		return r.Content
	}
	return r.Key + "\n" + r.Content
}

func (s *shelf) corpus() rank.Corpus {
	return rank.Corpus{Texts: s.Active, Length: s.length, Postings: func(term string) []rank.Posting {
		if s.Active == 0 {
			return nil
		}
		return keep(s.edition, s.postings, term, func() (list []rank.Posting) {
			for name, run := range s.tx.Scan(termPrefix(s.name, term)) {
				list = s.decodeRun(list, name, run)
			}
			return list
		})
	}}
}

// post brings the runs of every term up to date.
func (s *shelf) post(added, removed *rank.Batch) {
	for term, list := range added.Terms {
		s.postTerm(term, *list, *cmp.Or(removed.Terms[term], new([]rank.Posting)))
	}
	for term, list := range removed.Terms {
		if added.Terms[term] == nil {
			s.postTerm(term, nil, *list)
		}
	}
}

// postTerm takes postings to add whose seqs rise, and are above all that are stored.
func (s *shelf) postTerm(term string, added, removed []rank.Posting) {
	bySeq := func(a, b rank.Posting) int { return cmp.Compare(a.Text, b.Text) }
	slices.SortFunc(removed, bySeq)
	prefix, last := termPrefix(s.name, term), true
	for name, stored := range s.tx.Back(prefix) {
		from, _ := slices.BinarySearchFunc(removed, rank.Posting{Text: parseOrdinal(name)}, bySeq)
		if gone := removed[from:]; last || len(gone) > 0 {
			run := slices.DeleteFunc(s.decodeRun(nil, name, stored), func(p rank.Posting) bool {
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

// A run is named by a seq at or below its first, and holds the steps from there.
func (s *shelf) setRun(prefix string, seq uint32, run []rank.Posting) {
	key, data := prefix+ordinal(seq), make([]byte, 0, 4*len(run))
	for _, p := range run {
		for _, n := range [...]uint32{p.Text - seq, p.Count, p.Length} {
			data = binary.AppendUvarint(data, uint64(n))
		}
		seq = p.Text
	}
	if len(run) == 0 {
		s.tx.Delete(key)
	} else {
		s.tx.Set(key, string(data))
	}
}

func (s *shelf) decodeRun(list []rank.Posting, name, run string) []rank.Posting {
	seq, data := parseOrdinal(name), []byte(run)
	for len(data) > 0 {
		var numbers [3]uint32
		for i := range numbers {
			n, size := binary.Uvarint(data)
			if size <= 0 {
				s.tx.Damaged(termPrefix(s.name, "*") + name)
				return nil
			}
			numbers[i], data = uint32(n), data[size:]
		}
		seq += numbers[0]
		list = append(list, rank.Posting{Text: seq, Count: numbers[1], Length: numbers[2]})
	}
	return list
}
