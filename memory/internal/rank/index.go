// Package rank finds the texts that best match a query, by BM25 over stemmed
// words. It keeps its index in memory and knows nothing of what the texts are.
package rank

import (
	"cmp"
	"math"
	"slices"
)

// The usual constants: how fast repeats stop counting, and how much length does.
const k1, b = 1.2, 0.75

// An Index holds texts under small numbers that the caller picks. The zero
// Index is empty. It is not safe for concurrent use, even by searches.
type Index struct {
	terms   map[string]*postings
	byWord  map[string][]*postings // so that each distinct word is stemmed once
	lengths []float32              // by text
	texts   int
	total   int // the sum of lengths
	scores  []float32
}

// postings lists the texts that hold a term, by rising number.
type postings struct {
	term    string
	holders []posting
	removed int // how many holders have a count of zero
}

type posting struct {
	text  int32
	count float32
}

// Add indexes a text under a number higher than any before.
func (x *Index) Add(number int, text string) {
	length := 0
	x.each(text, func(list *postings) {
		length++
		if last := len(list.holders) - 1; last >= 0 && list.holders[last].text == int32(number) {
			list.holders[last].count++
		} else {
			list.holders = append(list.holders, posting{int32(number), 1})
		}
	})
	x.lengths = append(x.lengths, make([]float32, number+1-len(x.lengths))...)
	x.lengths[number] = float32(length)
	x.texts++
	x.total += length
}

// Remove undoes an Add with the same arguments. It leaves the postings in
// place, as closing each gap would make removing many texts quadratic.
func (x *Index) Remove(number int, text string) {
	x.each(text, func(list *postings) {
		at, found := slices.BinarySearchFunc(list.holders, int32(number), func(p posting, n int32) int { return cmp.Compare(p.text, n) })
		if found && list.holders[at].count > 0 {
			list.holders[at].count = 0
			list.removed++
		}
	})
	x.texts--
	x.total -= int(x.lengths[number])
}

// each passes fn the postings of every term in text.
func (x *Index) each(text string, fn func(*postings)) {
	if x.terms == nil {
		x.terms, x.byWord = map[string]*postings{}, map[string][]*postings{}
	}
	words(text, func(word string) {
		lists, known := x.byWord[word]
		if !known {
			for _, term := range terms(word) {
				if x.terms[term] == nil {
					x.terms[term] = &postings{term: term}
				}
				lists = append(lists, x.terms[term])
			}
			x.byWord[word] = lists
		}
		for _, list := range lists {
			fn(list)
		}
	})
}

// A Hit is a text that matches.
type Hit struct {
	// Index is a position in the list that was searched.
	Index, Number int
	Score         float32
}

// Search returns the best hits that pass keep, best first. It weighs terms over
// all the indexes together, so that their scores compare. Among equals the
// earlier index wins, and then the higher number.
func Search(indexes []*Index, query string, limit int, keep func(Hit) bool) (best []Hit) {
	var texts, total int
	for _, x := range indexes {
		texts, total = texts+x.texts, total+x.total
		x.scores = slices.Grow(x.scores[:0], len(x.lengths))[:len(x.lengths)]
		clear(x.scores)
	}
	for _, term := range queryTerms(indexes, query) {
		holders := 0
		for _, x := range indexes {
			if list := x.terms[term]; list != nil {
				holders += len(list.holders) - list.removed
			}
		}
		if holders == 0 {
			continue
		}
		rarity := math.Log(1 + (float64(texts-holders)+0.5)/(float64(holders)+0.5))
		for _, x := range indexes {
			if list := x.terms[term]; list != nil {
				x.score(list, float32(rarity), float32(total)/float32(texts))
			}
		}
	}
	var floor float32 // what a text must beat
	for i, x := range indexes {
		for number, score := range slices.Backward(x.scores) {
			if hit := (Hit{i, number, score}); score > floor && keep(hit) {
				best = insert(best, hit, limit)
				if len(best) == limit {
					floor = best[limit-1].Score
				}
			}
		}
	}
	return best
}

// queryTerms stems only the words that no index has met.
func queryTerms(indexes []*Index, query string) (wanted []string) {
	words(query, func(word string) {
		for _, x := range indexes {
			if lists, known := x.byWord[word]; known {
				for _, list := range lists {
					wanted = append(wanted, list.term)
				}
				return
			}
		}
		wanted = append(wanted, terms(word)...)
	})
	slices.Sort(wanted)
	return slices.Compact(wanted)
}

func (x *Index) score(list *postings, rarity, averageLength float32) {
	weight, perTerm := rarity*(k1+1), k1*b/averageLength
	for _, p := range list.holders {
		x.scores[p.text] += weight * p.count / (p.count + k1*(1-b) + perTerm*x.lengths[p.text])
	}
}

func insert(best []Hit, hit Hit, limit int) []Hit {
	at := len(best)
	for at > 0 && best[at-1].Score < hit.Score {
		at--
	}
	best = slices.Insert(best, at, hit)
	return best[:min(len(best), limit)]
}
