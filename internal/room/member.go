package room

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/time/rate"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

const (
	maxMembers = 1000
	// maxName counts characters, and leaves out the number that makes a name unique.
	maxName = 40
	// A member may send burst messages at once, and then perSecond.
	burst, perSecond = 40, 2

	hostOrigin = "host"
)

// A Member is a person or an agent in the room. Its fields never change.
type Member struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Token is the digest of the token of a member that came by invitation.
	Token string `json:"token,omitzero"`
	// Origin names any other: "host" for the room's own agent, or bridge:account.
	Origin string `json:"origin,omitzero"`
	// Since is the room's last seq when it came by invitation. Messages under its name up to there are another's.
	Since   int `json:"since,omitzero"`
	limiter *rate.Limiter
}

func (m *Member) via() string {
	if bridge, _, bridged := strings.Cut(m.Origin, ":"); bridged {
		return bridge
	}
	return ""
}

// enrol indexes the charter's members.
func (r *Room) enrol() {
	r.names, r.tokens = map[string]*Member{}, map[string]*Member{}
	for _, m := range r.charter.Members {
		if m.limiter == nil {
			m.limiter = rate.NewLimiter(perSecond, burst)
		}
		r.names[strings.ToLower(m.Name)], r.tokens[m.Token] = m, m
	}
}

// Invitation returns the secret with which members of this kind join.
func (r *Room) Invitation(kind Kind) string {
	r.joining.RLock()
	defer r.joining.RUnlock()
	return r.charter.Invitations[kind]
}

// Invited returns the kind of member that an invitation is for, or "".
func (r *Room) Invited(invitation string) Kind {
	for _, kind := range []Kind{Human, Agent} {
		if known := r.Invitation(kind); known != "" && subtle.ConstantTimeCompare([]byte(invitation), []byte(known)) == 1 {
			return kind
		}
	}
	return ""
}

// Member returns the holder of a token, or nil.
func (r *Room) Member(token string) *Member {
	r.joining.RLock()
	defer r.joining.RUnlock()
	return r.tokens[Digest(token)]
}

// Agents lists the agents' names.
func (r *Room) Agents() (names []string) {
	r.joining.RLock()
	defer r.joining.RUnlock()
	for _, m := range r.charter.Members {
		if m.Kind == Agent {
			names = append(names, m.Name)
		}
	}
	return names
}

// Join adds a member, and returns its token, which the room does not keep.
func (r *Room) Join(name string, kind Kind) (m *Member, token string, err error) {
	token = rand.Text()
	last, _ := r.Last()
	m, err = r.admit(Member{Name: name, Kind: kind, Token: Digest(token), Since: last})
	return m, token, err
}

// Host returns the room's own agent, under this name from now on.
func (r *Room) Host(name string) (*Member, error) {
	return r.admit(Member{Name: name, Kind: Agent, Origin: hostOrigin})
}

// Bridged returns the human behind an account of another chat service, under this name from now on.
func (r *Room) Bridged(bridge, account, name string) (*Member, error) {
	return r.admit(Member{Name: name, Kind: Human, Origin: bridge + ":" + account})
}

// admit adds a member, in place of any with the same origin. A name that is
// taken gets a number, so that nobody can speak as another.
func (r *Room) admit(m Member) (*Member, error) {
	name, err := CheckName(m.Name)
	if err != nil {
		return nil, err
	}
	r.joining.Lock()
	defer r.joining.Unlock()
	same := func(other *Member) bool { return m.Origin != "" && other.Origin == m.Origin }
	taken := func(name string) bool {
		other := r.names[strings.ToLower(name)]
		return strings.EqualFold(name, string(Itself)) || (other != nil && !same(other))
	}
	m.Name = name
	for n := 2; taken(m.Name); n++ {
		m.Name = fmt.Sprintf("%s-%d", name, n)
	}
	if m.Token != "" && len(r.charter.Members) >= maxMembers {
		return nil, event.Errorf(event.CodeConflict, "the room is full at %d members; its host can empty it with --revoke", maxMembers)
	}
	return &m, r.amend(func(c *charter) { c.Members = append(slices.DeleteFunc(c.Members, same), &m) })
}

// CheckName returns a name as the room would show it, or why it cannot be one.
func CheckName(name string) (string, error) {
	name = strings.Join(strings.Fields(norm.NFKC.String(name)), " ")
	foreign := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune(" -_.'’·", r)
	}
	if name == "" || utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, foreign) {
		return "", event.Errorf(event.CodeUsage, "a name has 1 to %d letters, digits, spaces or the marks - _ . '", maxName)
	}
	return name, nil
}
