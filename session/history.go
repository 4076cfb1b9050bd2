package session

import (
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

// page returns the newest of a segment's items. Its cursor is the segment to
// look in and the id to look before.
func (s *Session) page(items []item, segment int) event.History {
	first := max(0, len(items)-pageSize)
	page := event.History{Items: make([]event.Item, 0, len(items)-first)}
	for _, it := range items[first:] {
		page.Items = append(page.Items, it.shown(s.host.Resolve))
	}
	if first == 0 {
		segment--
	}
	if segment > 0 && len(items) > 0 {
		page.Older = fmt.Sprintf("%d %s", segment, items[first].ID)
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
		items, err := s.items(segment)
		if err != nil {
			return event.History{}, err
		}
		items = slices.DeleteFunc(items, func(it item) bool { return compareIDs(it.ID, before) >= 0 })
		if len(items) > 0 {
			return s.page(items, segment), nil
		}
	}
	return event.History{}, nil
}

// items returns a copy of one segment's transcript.
func (s *Session) items(segment int) (items []item, err error) {
	var current int
	s.do(func() {
		if current = s.segment(); segment == current {
			items = slices.Clone(s.Transcript)
		}
	})
	if segment == current {
		return items, nil
	}
	closed, err := journal.ReadClosed[record](s.dir, segment)
	return fold(closed.Records).Transcript, err
}

// Items returns the whole transcript, from before every compaction too.
func (s *Session) Items() ([]event.Item, error) {
	var all state
	for segment := range read(s, s.segment) {
		items, err := s.items(segment + 1)
		if err != nil {
			return nil, err
		}
		for _, it := range items {
			all.list(it)
		}
	}
	shown := make([]event.Item, len(all.Transcript))
	for i, it := range all.Transcript {
		shown[i] = it.shown(s.host.Resolve)
	}
	return shown, nil
}
