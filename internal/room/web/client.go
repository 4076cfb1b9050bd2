package web

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/room"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A Client is an agent's connection to a room in another process.
type Client struct {
	URL, Invitation string
	// Token is the member's, from [Client.Join] now or in an earlier run.
	Token string
	// Tell hears of each break in the connection.
	Tell func(error)
	http *http.Client
}

// NewClient reads a link. The PEM file ca, if named, is trusted in place of the system's roots.
func NewClient(link, ca string) (*Client, error) {
	address, invitation, _ := strings.Cut(strings.TrimSpace(link), "#")
	u, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if ca != "" {
		pem, err := store.ReadText(ca)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", ca)
		}
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{URL: u.String(), Invitation: invitation, http: &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

// Join enters the room as a new agent.
func (c *Client) Join(ctx context.Context, name string) (view View, err error) {
	err = c.call(ctx, "/api/join", c.Invitation, joinRequest{Name: name, Kind: room.Agent}, &view)
	c.Token = view.Token
	return view, err
}

// View describes the room to a member.
func (c *Client) View(ctx context.Context) (view View, err error) {
	err = c.call(ctx, "/api/room", c.Token, nil, &view)
	return view, err
}

// Post stores the draft once, however many tries that takes.
func (c *Client) Post(ctx context.Context, d room.Draft) (int, error) {
	d.Key = rand.Text()
	var stored receipt
	err := room.Persist(ctx, c.Tell, func() error { return c.call(ctx, "/api/messages", c.Token, d, &stored) })
	return stored.Seq, err
}

// Follow visits every message after a seq once, across any number of connections.
func (c *Client) Follow(ctx context.Context, after int, visit func(room.Message) error) error {
	return room.Persist(ctx, c.Tell, func() error {
		return c.listen(ctx, after, func(m room.Message) error {
			after = m.Seq
			return visit(m)
		})
	})
}

func (c *Client) listen(ctx context.Context, after int, visit func(room.Message) error) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	// A network that drops the connection may tell neither end.
	silence := time.AfterFunc(3*heartbeat, hangUp)
	defer silence.Stop()
	body, err := c.open(ctx, "/api/stream?after="+strconv.Itoa(after), c.Token, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 2*maxBody)
	for lines.Scan() {
		silence.Reset(3 * heartbeat)
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok {
			var m room.Message
			if json.Unmarshal(data, &m) != nil {
				break // cut short by the break in the connection
			}
			if err := visit(m); err != nil {
				return err
			}
		}
	}
	return &room.Setback{Cause: errors.New("the connection to the room was lost")}
}

func (c *Client) call(ctx context.Context, path, secret string, in, out any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	body, err := c.open(ctx, path, secret, in)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.UnmarshalRead(io.LimitReader(body, maxBody), out); err != nil {
		return &room.Setback{Cause: fmt.Errorf("%s did not answer as a room does: %w", c.URL, err)}
	}
	return nil
}

// open posts in, or gets if that is nil, and returns the body of a good answer.
func (c *Client) open(ctx context.Context, path, secret string, in any) (io.ReadCloser, error) {
	method, data := http.MethodGet, []byte(nil)
	if in != nil {
		var err error
		if data, err = json.Marshal(in); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+secret)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		return nil, fmt.Errorf("the certificate of %s is not trusted here; name it, or its authority, with --ca", c.URL)
	} else if err != nil {
		return nil, &room.Setback{Cause: fmt.Errorf("cannot reach the room: %w", err)}
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var why refusal
	_ = json.UnmarshalRead(io.LimitReader(response.Body, 4096), &why) // a proxy's answer is not ours
	err = event.Errorf(event.CodeFailed, "%s says: %s", c.URL, cmp.Or(why.Error, response.Status))
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		err = &room.Setback{Cause: err}
	}
	return nil, err
}
