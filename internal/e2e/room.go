package e2e

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// A RoomProcess is a running radian-room.
type RoomProcess struct {
	*exec.Cmd
	t           T
	Out, Errors output
	wait        func() error
}

// output is what a process has written so far.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// StartRoom starts radian-room in the project. It is stopped when the test ends.
func (w *World) StartRoom(args ...string) *RoomProcess {
	program := w.RoomProgram
	if program == "" {
		program = Binary(w.T, "radian-room")
	}
	p := &RoomProcess{Cmd: exec.Command(program, args...), t: w.T}
	p.Dir, p.Env, p.Stdout, p.Stderr = w.Project, w.Env, &p.Out, &p.Errors
	must(w.T, p.Start())
	p.wait = sync.OnceValue(p.Wait)
	w.T.Cleanup(func() {
		if p.ProcessState == nil {
			p.Stop()
		}
	})
	return p
}

// Status waits for the process to end, and returns its exit status.
func (p *RoomProcess) Status() int {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = p.Process.Kill() })()
	_ = p.wait() // the status says it
	return p.ProcessState.ExitCode()
}

// Stop interrupts the process, which must end well.
func (p *RoomProcess) Stop() {
	_ = p.Process.Signal(os.Interrupt)
	if status := p.Status(); status != 0 {
		p.t.Fatalf("%v ended with %d:\n%s", p.Args, status, &p.Errors)
	}
}

// Kill ends the process with no warning.
func (p *RoomProcess) Kill() {
	must(p.t, p.Process.Kill())
	p.Status()
}

// AwaitTold waits for text on standard error.
func (p *RoomProcess) AwaitTold(text string) {
	Eventually(explained{p.t, &p.Errors}, text, func() bool { return strings.Contains(p.Errors.String(), text) })
}

// explained adds what was seen to a failure.
type explained struct {
	T
	seen fmt.Stringer
}

func (e explained) Fatalf(format string, args ...any) {
	e.T.Fatalf(format+", after:\n%s", append(args, e.seen)...)
}

// A Room is a running `radian-room host`.
type Room struct {
	*RoomProcess
	URL, Human, Agent string
	Client            *http.Client
}

// Host opens the project's room.
func (w *World) Host(flags ...string) *Room {
	p := w.StartRoom(append([]string{"host", "--listen", "127.0.0.1:0", "--json"}, flags...)...)
	Eventually(explained{w.T, &p.Errors}, "the room's address", func() bool { return strings.HasSuffix(p.Out.String(), "\n") })
	var said map[string]string
	must(w.T, json.Unmarshal([]byte(p.Out.String()), &said))
	return &Room{RoomProcess: p, URL: said["url"], Human: said["human"], Agent: said["agent"], Client: &http.Client{Transport: &http.Transport{}}}
}

// Call makes a request, with headers given as name and value, and returns the answer's status and body.
func (r *Room) Call(method, path, bearer, body string, headers ...string) (int, string) {
	response := r.open(method, path, bearer, body, headers...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(r.t, err)
	return response.StatusCode, string(text)
}

func (r *Room) open(method, path, bearer, body string, headers ...string) *http.Response {
	request, err := http.NewRequest(method, r.URL+path, strings.NewReader(body))
	must(r.t, err)
	request.Header.Set("Authorization", "Bearer "+bearer)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := r.Client.Do(request)
	must(r.t, err)
	return response
}

func (r *Room) succeed(method, path, bearer string, in, out any) {
	var body []byte
	if in != nil {
		body, _ = json.Marshal(in)
	}
	status, text := r.Call(method, path, bearer, string(body))
	if status != http.StatusOK {
		r.t.Fatalf("%s %s: %d %s", method, path, status, text)
	}
	must(r.t, json.Unmarshal([]byte(text), out))
}

// A Member speaks in a room through the API.
type Member struct {
	Room  *Room  `json:"-"`
	Name  string `json:"name"`
	Token string `json:"token"`
	// awaited is the seq of the last message that Await returned.
	awaited int
}

// A RoomMessage is a message as the API gives it.
type RoomMessage struct {
	Seq    int      `json:"seq"`
	Author string   `json:"author"`
	Kind   string   `json:"kind"`
	Text   string   `json:"text"`
	Card   string   `json:"card"`
	To     []string `json:"to"`
}

func (m RoomMessage) String() string { return m.Author + ": " + m.Text }

// Join uses an invitation.
func (r *Room) Join(invitation, name string) *Member {
	m := &Member{Room: r}
	r.succeed("POST", "/api/join", invitation, map[string]string{"name": name}, m)
	return m
}

// Say posts each text, and returns the seq of the last.
func (m *Member) Say(texts ...string) int {
	var stored RoomMessage
	for _, text := range texts {
		m.Room.succeed("POST", "/api/messages", m.Token, map[string]string{"text": text}, &stored)
	}
	return stored.Seq
}

// After lists the messages after a seq.
func (m *Member) After(seq int) (messages []RoomMessage) {
	m.Room.succeed("GET", fmt.Sprint("/api/messages?after=", seq), m.Token, nil, &messages)
	return messages
}

// String is the whole room, one "author: text" after another.
func (m *Member) String() string {
	var text strings.Builder
	for _, message := range m.After(0) {
		fmt.Fprintln(&text, message)
	}
	return text.String()
}

// Skip makes Await pass over the messages up to a seq.
func (m *Member) Skip(seq int) { m.awaited = seq }

// Await returns the next message of another member whose "author: text" holds this.
func (m *Member) Await(text string) (found RoomMessage) {
	Eventually(explained{m.Room.t, m}, fmt.Sprintf("%q", text), func() bool {
		for _, found = range m.After(m.awaited) {
			if m.awaited = found.Seq; found.Author != m.Name && strings.Contains(found.String(), text) {
				return true
			}
		}
		return false
	})
	return found
}

// Stream connects, and returns the functions that read the next message after a seq, and that hang up.
func (m *Member) Stream(after int) (next func() (RoomMessage, error), hangUp func()) {
	response := m.Room.open("GET", fmt.Sprint("/api/stream?after=", after), m.Token, "") //nolint:bodyclose // hangUp does
	if response.StatusCode != http.StatusOK {
		m.Room.t.Fatalf("the stream: %s", response.Status)
	}
	lines := bufio.NewScanner(response.Body)
	return func() (message RoomMessage, err error) {
		for lines.Scan() {
			if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok {
				err = json.Unmarshal(data, &message)
				return message, err
			}
		}
		return message, errors.Join(io.EOF, lines.Err())
	}, func() { _ = response.Body.Close() }
}
