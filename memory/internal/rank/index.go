// Package rank finds the texts that best match a query, by BM25 over stemmed
// words. It knows nothing of what the texts are, or of where postings are kept.
package rank

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// The usual constants: how fast repeats stop counting, and how much length does.
const k1, b = 1.2, 0.75

// A Posting says that a text holds a term.
type Posting struct {
	// Text is the number that the caller gave it.
	Text uint32
	// Count is how often it holds the term, and Length how many terms it has in all.
	Count, Length uint32
}

// A Batch gathers the postings of some texts. The zero Batch is empty.
type Batch struct {
	// Terms has the postings in the order in which their texts were added.
	Terms map[string]*[]Posting

	byWord map[string][]*[]Posting // so that each distinct word is stemmed once
	lists  []*[]Posting
}

// Add takes in a text, and returns its length.
func (x *Batch) Add(number uint32, text string) int {
	if x.Terms == nil {
		x.Terms, x.byWord = map[string]*[]Posting{}, map[string][]*[]Posting{}
	}
	x.lists = x.lists[:0]
	words(text, func(word string) { x.lists = append(x.lists, x.listsOf(word)...) })
	for _, list := range x.lists {
		if last := len(*list) - 1; last >= 0 && (*list)[last].Text == number {
			(*list)[last].Count++
		} else {
			*list = append(*list, Posting{number, 1, uint32(len(x.lists))})
		}
	}
	return len(x.lists)
}

func (x *Batch) listsOf(word string) []*[]Posting {
	lists, known := x.byWord[word]
	if !known {
		for _, term := range terms(word) {
			if x.Terms[term] == nil {
				x.Terms[term] = new([]Posting)
			}
			lists = append(lists, x.Terms[term])
		}
		x.byWord[word] = lists
	}
	return lists
}

// A Corpus is a set of texts to search. No two texts share a number, even in different ones.
type Corpus struct {
	// Texts counts them, and Length is the sum of their lengths.
	Texts, Length int
	Postings      func(term string) []Posting
}

// A Hit is a text that matches.
type Hit struct {
	// Corpus is a position in the list that was searched.
	Corpus int32
	Text   uint32
	Score  float32
}

// A Searcher keeps what one search can reuse of another. It is not safe for concurrent use.
type Searcher struct {
	stems  map[string][]string
	places []int32 // by text, one more than its place in hits; all zero between searches
	hits   []Hit
}

// Search yields the hits, best first. It weighs terms over all the corpora
// together, so that their scores compare. Among equals the earlier corpus wins,
// and then the higher number.
func (s *Searcher) Search(corpora []Corpus, query string) iter.Seq[Hit] {
	var texts, length int
	for _, c := range corpora {
		texts, length = texts+c.Texts, length+c.Length
	}
	return func(yield func(Hit) bool) {
		lists := make([][]Posting, 0, 16) // for each term, that of each corpus
		for _, term := range s.terms(query) {
			for _, c := range corpora {
				lists = append(lists, c.Postings(term))
			}
		}
		s.makeRoom(lists, texts)
		for lists := range slices.Chunk(lists, max(1, len(corpora))) {
			holders := 0
			for _, list := range lists {
				holders += len(list)
			}
			rarity := math.Log(1 + (float64(texts-holders)+0.5)/(float64(holders)+0.5))
			for i, list := range lists {
				s.score(int32(i), list, float32(rarity), float32(length)/float32(texts))
			}
		}
		for _, hit := range s.hits {
			s.places[hit.Text] = 0
		}
		inOrder(s.hits, yield)
	}
}

// makeRoom allocates once, as growing by steps would take most of a process's first search.
func (s *Searcher) makeRoom(lists [][]Posting, texts int) {
	postings, places := 0, len(s.places)
	for _, list := range lists {
		postings += len(list)
		for _, p := range list {
			places = max(places, int(p.Text)+1)
		}
	}
	s.hits = slices.Grow(s.hits[:0], min(postings, texts))
	s.places = append(s.places, make([]int32, places-len(s.places))...)
}

func (s *Searcher) score(corpus int32, list []Posting, rarity, averageLength float32) {
	weight, perTerm := rarity*(k1+1), k1*b/averageLength
	for _, p := range list {
		if s.places[p.Text] == 0 {
			s.hits = append(s.hits, Hit{Corpus: corpus, Text: p.Text})
			s.places[p.Text] = int32(len(s.hits))
		}
		count := float32(p.Count)
		s.hits[s.places[p.Text]-1].Score += weight * count / (count + k1*(1-b) + perTerm*float32(p.Length))
	}
}

// inOrder yields hits, best first. Most callers want a few, and those are found without a sort.
func inOrder(hits []Hit, yield func(Hit) bool) {
	const few = 8
	best := make([]Hit, 0, few+1)
	for _, hit := range slices.Backward(hits) { // a term's later texts win ties
		if len(best) < few || hit.Score >= best[few-1].Score && compare(hit, best[few-1]) < 0 {
			at, _ := slices.BinarySearchFunc(best, hit, compare)
			best = slices.Insert(best, at, hit)[:min(len(best)+1, few)]
		}
	}
	for i := range hits {
		if i == few {
			slices.SortFunc(hits, compare)
			best = hits
		}
		if !yield(best[i]) {
			return
		}
	}
}

func compare(x, y Hit) int {
	return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.Corpus, y.Corpus), cmp.Compare(y.Text, x.Text))
}
