package mcp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/oauth2"

	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A grant is the stored outcome of a login.
type grant struct {
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitzero"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	AccessToken  string           `json:"accessToken"`
	RefreshToken string           `json:"refreshToken,omitzero"`
	Expiry       time.Time        `json:"expiry,omitzero"`
}

func (g *grant) take(token *oauth2.Token) {
	g.AccessToken, g.RefreshToken, g.Expiry = token.AccessToken, token.RefreshToken, token.Expiry
}

// A login keeps the grant for one URL. It is filed by URL and not by name, so
// that a project's server cannot get a token by taking another's name.
type login struct {
	file store.File[grant]
	hide func(token string)
}

// LoginsDir is the directory of RADIAN_HOME that holds the logins.
const LoginsDir = "mcp"

func grantFile(home, name string) store.File[grant] {
	return store.File[grant]{Path: filepath.Join(home, LoginsDir, name), Version: 1}
}

func loginFor(options Options, url string) login {
	return login{grantFile(options.Home, fmt.Sprintf("%x.json", sha256.Sum256([]byte(url)))), options.Hide}
}

// StoredTokens lists the tokens of every login. None is ever sent from a file
// that cannot be read.
func StoredTokens(home string) (tokens []string) {
	entries, _ := os.ReadDir(filepath.Join(home, LoginsDir))
	for _, entry := range entries {
		if stored, err := grantFile(home, entry.Name()).Read(); err == nil {
			tokens = append(tokens, stored.AccessToken, stored.RefreshToken, stored.ClientSecret)
		}
	}
	return tokens
}

// stale reports whether the grant can and should be renewed.
func (g *grant) stale(rejected string) bool {
	valid := (&oauth2.Token{AccessToken: g.AccessToken, Expiry: g.Expiry}).Valid()
	return g.RefreshToken != "" && (!valid || g.AccessToken == rejected)
}

const renewTimeout = 30 * time.Second

// token returns the access token, or "" before a login. It renews one that has
// expired or was rejected. A refresh token may be good for one use, so renewal
// holds the lock that all processes share, and outlasts a cancelled request.
func (l login) token(ctx context.Context, rejected string) (string, error) {
	current, err := l.file.Read()
	defer func() {
		l.hide(current.AccessToken)
		l.hide(current.RefreshToken)
	}()
	if err != nil || !current.stale(rejected) {
		return current.AccessToken, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewTimeout)
	defer cancel()
	err = l.file.Update(func(g *grant) error {
		if g.stale(rejected) {
			config := oauth2.Config{ClientID: g.ClientID, ClientSecret: g.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: g.TokenURL, AuthStyle: g.AuthStyle}}
			token, err := config.TokenSource(ctx, &oauth2.Token{RefreshToken: g.RefreshToken}).Token()
			if err != nil {
				return err
			}
			g.take(token)
		}
		current = *g
		return nil
	})
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < 500 {
		return "", errLogin
	}
	return current.AccessToken, err
}
