package session

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/journal"
)

// pageSize is how many items a page of history holds.
const pageSize = 200

// segment is the number of the open segment.
func (s *Session) segment() int {
	if s.log == nil {
		return 1
	}
	return s.log.Header.Segment
}

// A chapter is one segment's transcript. An item that ran through a compaction
// ends in a later segment, so a chapter can hold a few from before since.
type chapter struct {
	items []item
	since string
}

// page returns the newest of a segment's items. Its cursor is the segment to
// look in and the id to look before.
func (s *Session) page(c chapter, segment int) event.History {
	items, first := c.items, max(0, len(c.items)-pageSize)
	page := event.History{Items: make([]event.Item, 0, len(items)-first)}
	for _, it := range items[first:] {
		page.Items = append(page.Items, it.shown(s.host.Resolve))
	}
	switch {
	case first > 0:
		page.Older = fmt.Sprintf("%d %s", segment, items[first].ID)
	case segment > 1 && len(items) > 0:
		page.Older = fmt.Sprintf("%d %s", segment-1, cmp.Or(c.since, items[0].ID))
	}
	return page
}

// History returns the page that a cursor from an earlier page names.
func (s *Session) History(cursor string) (event.History, error) {
	var segment int
	var before string
	if _, err := fmt.Sscanf(cursor, "%d %s", &segment, &before); err != nil || segment < 1 {
		return event.History{}, event.Errorf(event.CodeUsage, "%q is not a cursor; take one from the field `older`", cursor)
	}
	for ; segment > 0; segment-- {
		c, err := s.chapter(segment)
		if err != nil {
			return event.History{}, err
		}
		c.items = slices.DeleteFunc(c.items, func(it item) bool { return compareIDs(it.ID, before) >= 0 })
		if len(c.items) > 0 {
			return s.page(c, segment), nil
		}
	}
	return event.History{}, nil
}

// chapter returns a copy of one segment's transcript.
func (s *Session) chapter(segment int) (c chapter, err error) {
	var current int
	s.do(func() {
		if current = s.segment(); segment == current {
			c = chapter{slices.Clone(s.Transcript), s.Since}
		}
	})
	if segment == current {
		return c, nil
	}
	closed, err := journal.ReadClosed[record](s.dir, segment)
	if err != nil {
		return c, err
	}
	folded, err := fold(closed)
	return chapter{folded.Transcript, folded.Since}, err
}

// Items returns the whole transcript, from before every compaction too.
func (s *Session) Items() ([]event.Item, error) {
	return s.ItemsBackTo(func(event.Item) bool { return false })
}

// ItemsBackTo returns the end of the transcript. It shows far each item, newest
// first, and reads no further segment once that has reported true.
func (s *Session) ItemsBackTo(far func(event.Item) bool) (items []event.Item, err error) {
	seen := map[string]bool{}
	for segment, enough := read(s, s.segment), false; segment > 0 && !enough; segment-- {
		c, err := s.chapter(segment)
		if err != nil {
			return nil, err
		}
		for _, it := range slices.Backward(c.items) {
			if !seen[it.ID] {
				seen[it.ID] = true
				items = append(items, it.shown(s.host.Resolve))
				enough = enough || far(it.Item)
			}
		}
	}
	slices.SortFunc(items, byID)
	return items, nil
}

func byID(a, b event.Item) int { return compareIDs(a.ID, b.ID) }
