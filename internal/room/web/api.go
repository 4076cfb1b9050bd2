package web

import (
	"cmp"
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/room"
)

const (
	// maxBody holds the longest text with every byte escaped.
	maxBody = 6*room.MaxText + 1024
	// maxStreams is per member: a person's tabs, and connections not yet known to be dead.
	maxStreams = 16
	// heartbeat is the longest silence of a stream.
	heartbeat = 20 * time.Second
	// patience is how long one read or write may take.
	patience = time.Minute
)

type joinRequest struct {
	Name string `json:"name"`
	// Kind, if set, is what the invitation must be for.
	Kind room.Kind `json:"kind,omitzero"`
}

// A View is the room as one member sees it.
type View struct {
	// Token is given once, on joining.
	Token    string        `json:"token,omitzero"`
	Name     string        `json:"name"`
	Kind     room.Kind     `json:"kind"`
	Language room.Language `json:"language"`
	// Last is the newest message's seq.
	Last   int      `json:"last"`
	Agents []string `json:"agents"`
}

type receipt struct {
	Seq int `json:"seq"`
}

type refusal struct {
	Error string `json:"error"`
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // fails only if the client has gone
}

func refuse(w http.ResponseWriter, status int, why string) {
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
	reply(w, status, refusal{why})
}

var statuses = map[event.Code]int{
	event.CodeUsage:    http.StatusBadRequest,
	event.CodeConflict: http.StatusConflict,
	event.CodeTooLarge: http.StatusRequestEntityTooLarge,
	event.CodeBusy:     http.StatusTooManyRequests,
}

func answer(w http.ResponseWriter, body any, err error) {
	if err != nil {
		refuse(w, cmp.Or(statuses[event.CodeOf(err)], http.StatusInternalServerError), err.Error())
		return
	}
	reply(w, http.StatusOK, body)
}

func decode(w http.ResponseWriter, r *http.Request, into any) error {
	err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxBody), into)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return event.Errorf(event.CodeTooLarge, "the request is too large; a message has at most %d KiB", room.MaxText>>10)
	} else if err != nil {
		return event.Errorf(event.CodeUsage, "the body is not the JSON object that was expected: %v", err)
	}
	return nil
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func (s *Server) forMember(handle func(http.ResponseWriter, *http.Request, *room.Member)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if member := s.room.Member(bearer(r)); member != nil {
			handle(w, r, member)
		} else {
			refuse(w, http.StatusUnauthorized, "this needs a member's token; join with an invitation from the room's host")
		}
	}
}

func (s *Server) join(w http.ResponseWriter, r *http.Request) {
	kind := s.room.Invited(bearer(r))
	if kind == "" {
		refuse(w, http.StatusUnauthorized, "this is not an invitation to this room; ask its host for the current link")
		return
	}
	var in joinRequest
	if err := decode(w, r, &in); err != nil {
		answer(w, nil, err)
		return
	}
	if in.Kind != "" && in.Kind != kind {
		refuse(w, http.StatusForbidden, "this invitation is for "+string(kind)+"s; ask the room's host for the other link")
		return
	}
	member, token, err := s.room.Join(in.Name, kind)
	if err != nil {
		answer(w, nil, err)
		return
	}
	view := s.view(member)
	view.Token = token
	answer(w, view, nil)
}

func (s *Server) view(m *room.Member) View {
	view := View{Name: m.Name, Kind: m.Kind, Language: s.room.Language, Agents: s.room.Agents()}
	view.Last, _ = s.room.Last()
	return view
}

func (s *Server) describe(w http.ResponseWriter, _ *http.Request, m *room.Member) {
	answer(w, s.view(m), nil)
}

func (s *Server) post(w http.ResponseWriter, r *http.Request, m *room.Member) {
	var draft room.Draft
	var stored receipt
	err := decode(w, r, &draft)
	if err == nil {
		stored.Seq, err = s.room.Post(m, draft)
	}
	answer(w, stored, err)
}

func number(r *http.Request, name string, otherwise int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, event.Errorf(event.CodeUsage, "%s must be a whole number, 0 or more", name)
	}
	return n, nil
}

// list writes the array as it reads it, so that a long room takes no more memory than a short one.
func (s *Server) list(w http.ResponseWriter, r *http.Request, _ *room.Member) {
	after, badAfter := number(r, "after", 0)
	limit, badLimit := number(r, "limit", math.MaxInt)
	if err := cmp.Or(badAfter, badLimit); err != nil {
		answer(w, nil, err)
		return
	}
	last, _ := s.room.Last()
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, "[")
	separator := ""
	err := s.read(after, after+min(limit, last-after), func(line []byte) error {
		err := write(w, separator, line, "")
		separator = ",\n"
		return err
	})
	if err != nil {
		panic(http.ErrAbortHandler) // a closed array would pass for the whole
	}
	_, _ = io.WriteString(w, "]\n")
}

// read tells the host of damage among the older messages, which opening the room does not find.
func (s *Server) read(after, last int, visit func(line []byte) error) error {
	err := s.room.Read(after, last, visit)
	if event.CodeOf(err) == event.CodeDamaged {
		s.tell(err.Error())
	}
	return err
}

func write(w http.ResponseWriter, before string, line []byte, after string) error {
	_, _ = io.WriteString(w, before)
	_, _ = w.Write(line)
	_, err := io.WriteString(w, after)
	return err
}

// stream sends each message after a seq as a server-sent event. Each reader
// keeps its own place in the log, so a slow one holds up nobody.
func (s *Server) stream(w http.ResponseWriter, r *http.Request, m *room.Member) {
	after, err := number(r, "after", 0)
	defer s.count(m, -1)
	if last, _ := s.room.Last(); s.count(m, +1) > maxStreams {
		err = event.Errorf(event.CodeBusy, "a member may have %d streams open; close one", maxStreams)
	} else if after > last {
		err = event.Errorf(event.CodeConflict, "the room has only %d messages, so there is no place after %d", last, after)
	}
	if err != nil {
		answer(w, nil, err)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Time{})
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for {
		last, grown := s.room.Last()
		_ = control.SetWriteDeadline(time.Now().Add(patience))
		if s.read(after, last, func(line []byte) error { return write(w, "data: ", line, "\n\n") }) != nil || control.Flush() != nil {
			return
		}
		after = last
		select {
		case <-grown:
		case <-beat.C:
			_, _ = io.WriteString(w, ":\n\n")
		case <-r.Context().Done():
			return
		}
	}
}

func (s *Server) count(m *room.Member, change int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.streams[m] += change
	return s.streams[m]
}
