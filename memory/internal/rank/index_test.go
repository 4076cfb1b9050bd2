package rank

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

func corpus(texts map[uint32]string) Corpus {
	var batch Batch
	c := Corpus{Texts: len(texts), Postings: func(term string) []Posting { return *cmp.Or(batch.Terms[term], new([]Posting)) }}
	for number, text := range texts {
		c.Length += batch.Add(number, text)
	}
	return c
}

func TestTheBestMatchComesFirst(t *testing.T) {
	texts := []string{
		"Deployments need the office VPN profile",
		"Call parseHTTPHeader before routing",
		"max_retry_count is three",
		"部署之前需要连接办公室的网络",
		"テストはデータベースを使う",
		"배포는 금요일에 하지 않는다",
		"The tests of the office printer, the office door and the office lights are slow and should be run at night",
		"Keep URLs lower case",
		"Le café ouvre à huit heures",
	}
	numbered := map[uint32]string{}
	for i, text := range texts {
		numbered[uint32(i)] = text
	}
	corpora, searcher := []Corpus{corpus(numbered)}, new(Searcher)
	for query, want := range map[string]int{
		"how do I deploy?": 0, "office deploying": 0, "ＶＰＮ": 0,
		"http headers": 1, "parse_http_header": 1, "parsehttpheader": 1,
		"maxRetryCount": 2, "retries": 2,
		"怎么部署": 3, "データベース": 4, "배포": 5, "testing": 6, "url": 7, "CAFE\u0301": 8,
		"what is the": -1, "的": -1, "": -1, "zebra": -1,
	} {
		got := -1
		if hits := slices.Collect(searcher.Search(corpora, query)); len(hits) > 0 {
			got = int(hits[0].Text)
		}
		if got != want {
			t.Errorf("%q finds text %d, want %d", query, got, want)
		}
	}
}

func TestScoresAreThoseOfBM25AcrossCorpora(t *testing.T) {
	corpora := []Corpus{corpus(map[uint32]string{0: "red red fox"}), corpus(map[uint32]string{1: "red", 4: "blue fox"})}
	// The rarity of red is ln(1 + 1.5/2.5) = 0.47, and the average length is 2.
	want := []Hit{{1, 1, 0.47 * 2.2 / (1 + 1.2*(0.25+0.75*0.5))}, {0, 0, 0.47 * 4.4 / (2 + 1.2*(0.25+0.75*1.5))}}
	got := slices.Collect(new(Searcher).Search(corpora, "red"))
	if !slices.EqualFunc(got, want, func(a, b Hit) bool {
		return a.Corpus == b.Corpus && a.Text == b.Text && max(a.Score-b.Score, b.Score-a.Score) < 0.001
	}) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryHitComesInOrder(t *testing.T) {
	texts := map[uint32]string{}
	for i := range uint32(40) {
		texts[i] = "red" + strings.Repeat(" fox", int(i%7))
	}
	hits := slices.Collect(new(Searcher).Search([]Corpus{corpus(texts)}, "red"))
	if len(slices.Compact(hits)) != 40 || !slices.IsSortedFunc(hits, compare) || hits[0].Text != 35 {
		t.Errorf("got %v", hits)
	}
}

func FuzzATextFindsItself(f *testing.F) {
	f.Add("a fooBar 部署 foo")
	f.Fuzz(func(t *testing.T, text string) {
		c := corpus(map[uint32]string{7: text})
		if hits := slices.Collect(new(Searcher).Search([]Corpus{c}, text)); len(hits) != min(c.Length, 1) {
			t.Errorf("with %d terms it finds %v", c.Length, hits)
		}
	})
}
