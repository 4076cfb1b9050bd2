package memory

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/memory/internal/disk"
)

// upgrade turns format 1 into the present one. That was a log of revisions,
// r/<shelf>/<seq in hex>, in which a record that moved was written again with
// its history, and left a marker behind. Seqs are kept, as refs hold them.
func upgrade(tx *disk.Tx) {
	f := newFiling(newEdition(tx))
	var log []*entry
	for key, value := range tx.Scan("r/") {
		shelf, hex, _ := strings.Cut(key, "/")
		seq, err := strconv.ParseUint(hex, 16, 32)
		if err != nil {
			tx.Damaged("r/" + key)
		}
		if e := f.decode(shelf, uint32(seq), value); e.Status != "moved" {
			log = append(log, e)
		}
		tx.Delete("r/" + key)
	}
	tx.Delete("z")
	slices.SortFunc(log, func(a, b *entry) int { return cmp.Compare(a.seq, b.seq) })
	latest, hasHistory := map[string]*entry{}, map[string]bool{}
	for _, e := range log {
		latest[e.ID] = e
	}
	for _, e := range log {
		if e == latest[e.ID] {
			if e.Status == forgotten && !hasHistory[e.ID] {
				e.Status = purged
			}
			f.seq = e.seq - 1
			f.put(e.Record, nil)
		} else if e.Revision < latest[e.ID].Revision {
			f.keepRevision(&e.Record)
			hasHistory[e.ID] = true
		}
	}
	// The last entries may have been markers, and later writes must still count as news.
	if head, found := tx.Get("z"); found {
		_, last, _ := strings.Cut(head, " ")
		seq, _ := strconv.ParseUint(last, 10, 32)
		f.seq = max(f.seq, uint32(seq))
	}
	f.finish()
}
