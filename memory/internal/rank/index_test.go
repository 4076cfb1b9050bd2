package rank

import (
	"slices"
	"testing"
)

func all(Hit) bool { return true }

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
	index := new(Index)
	for i, text := range texts {
		index.Add(i, text)
	}
	for query, want := range map[string]int{
		"how do I deploy?": 0, "office deploying": 0, "ＶＰＮ": 0,
		"http headers": 1, "parse_http_header": 1, "parsehttpheader": 1,
		"maxRetryCount": 2, "retries": 2,
		"怎么部署": 3, "データベース": 4, "배포": 5, "testing": 6, "url": 7, "CAFE\u0301": 8,
		"what is the": -1, "的": -1, "": -1, "zebra": -1,
	} {
		got := -1
		if hits := Search([]*Index{index}, query, 3, all); len(hits) > 0 {
			got = hits[0].Number
		}
		if got != want {
			t.Errorf("%q finds text %d, want %d", query, got, want)
		}
	}
}

func TestScoresAreThoseOfBM25AcrossIndexes(t *testing.T) {
	first, second := new(Index), new(Index)
	first.Add(0, "red red fox")
	second.Add(0, "red")
	second.Add(4, "blue fox")
	// The rarity of red is ln(1 + 1.5/2.5) = 0.47, and the average length is 2.
	want := []Hit{{1, 0, 0.47 * 2.2 / (1 + 1.2*(0.25+0.75*0.5))}, {0, 0, 0.47 * 4.4 / (2 + 1.2*(0.25+0.75*1.5))}}
	got := Search([]*Index{first, second}, "red", 5, all)
	if !slices.EqualFunc(got, want, func(a, b Hit) bool {
		return a.Index == b.Index && a.Number == b.Number && max(a.Score-b.Score, b.Score-a.Score) < 0.001
	}) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzRemoveUndoesAdd(f *testing.F) {
	f.Add("a fooBar 部署 foo", "foo_bar 部")
	f.Fuzz(func(t *testing.T, kept, removed string) {
		plain, churned := new(Index), new(Index)
		plain.Add(1, kept)
		churned.Add(0, removed)
		churned.Add(1, kept)
		churned.Remove(0, removed)
		if want, got := Search([]*Index{plain}, kept+" "+removed, 2, all), Search([]*Index{churned}, kept+" "+removed, 2, all); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
