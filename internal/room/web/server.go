// Package web carries a room over HTTP: the API, the page for people, and the
// client with which an agent joins from elsewhere. It decides who a request is
// from and nothing about what a message means.
package web

import (
	"context"
	"crypto/tls"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/room"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

//go:embed page/index.html page/room.css page/room.js
var page embed.FS

// Options say where a room is served.
type Options struct {
	// Listen is host:port. Port 0 is the room's last one if that is free, or else any.
	Listen string
	// URL, if set, is the address that members use: a proxy's, say.
	URL string
	// Cert and Key are PEM files.
	Cert, Key string
	// Tell shows the host a problem with the room's files.
	Tell func(string)
}

// A Server serves one room.
type Server struct {
	// URL is the room's address, with no path.
	URL *url.URL
	// Exposed is true if other machines can connect, and with no TLS.
	Exposed  bool
	room     *room.Room
	listener net.Listener
	tell     func(string)

	// streams counts each member's open streams.
	mu      sync.Mutex
	streams map[*room.Member]int
}

// Listen takes the address. Requests wait until [Server.Serve].
func Listen(r *room.Room, o Options) (*Server, error) {
	s := &Server{room: r, tell: o.Tell, streams: map[*room.Member]int{}}
	var err error
	if o.URL != "" {
		if s.URL, err = parseAddress(o.URL); err != nil {
			return nil, err
		}
	}
	var certificate tls.Certificate
	if o.Cert != "" {
		if certificate, err = loadCertificate(o.Cert, o.Key); err != nil {
			return nil, fmt.Errorf("cannot use the certificate %s with the key %s: %w", o.Cert, o.Key, err)
		}
	}
	if s.listener, err = listen(o.Listen, r.Port()); err != nil {
		return nil, err
	}
	bound := s.listener.Addr().(*net.TCPAddr)
	scheme, host := "http", reachable(bound.IP).String()
	if leaf := certificate.Leaf; leaf != nil {
		s.listener = tls.NewListener(s.listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}})
		named := slices.IndexFunc(leaf.DNSNames, func(name string) bool { return !strings.Contains(name, "*") })
		if scheme = "https"; named >= 0 && leaf.VerifyHostname(host) != nil {
			host = leaf.DNSNames[named]
		}
	}
	if s.URL == nil {
		s.URL = &url.URL{Scheme: scheme, Host: net.JoinHostPort(host, strconv.Itoa(bound.Port))}
	}
	s.Exposed = o.Cert == "" && !bound.IP.IsLoopback()
	return s, r.SetPort(bound.Port)
}

func loadCertificate(certPath, keyPath string) (tls.Certificate, error) {
	cert, noCert := store.ReadText(certPath)
	key, noKey := store.ReadText(keyPath)
	if err := errors.Join(noCert, noKey); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

// parseAddress returns the scheme and host of a link.
func parseAddress(link string) (*url.URL, error) {
	u, err := url.Parse(link)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || strings.Trim(u.Path, "/") != "" {
		address, _, _ := strings.Cut(link, "#")
		return nil, event.Errorf(event.CodeUsage, "%q is not a room's address, which is like https://host:port, with no path", address)
	}
	return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host)}, nil
}

func listen(address string, last int) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, event.Errorf(event.CodeUsage, "--listen takes host:port, such as 127.0.0.1:8080, not %q", address)
	}
	if port == "0" {
		if listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(last))); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", address)
}

// reachable turns "every interface" into an address that a phone could open.
func reachable(ip net.IP) net.IP {
	if !ip.IsUnspecified() {
		return ip
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			return network.IP
		}
	}
	return net.IPv4(127, 0, 0, 1)
}

// Link is what a member of this kind opens. The invitation is in the fragment,
// which no browser sends and so no proxy logs.
func (s *Server) Link(kind room.Kind) string { return s.URL.String() + "/#" + s.room.Invitation(kind) }

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	files, _ := fs.Sub(page, "page")
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.FileServerFS(files))
	mux.Handle("GET /room.css", http.FileServerFS(files))
	mux.Handle("GET /room.js", http.FileServerFS(files))
	mux.HandleFunc("POST /api/join", s.join)
	mux.HandleFunc("GET /api/room", s.forMember(s.describe))
	mux.HandleFunc("POST /api/messages", s.forMember(s.post))
	mux.HandleFunc("GET /api/messages", s.forMember(s.list))
	mux.HandleFunc("GET /api/stream", s.forMember(s.stream))
	server := &http.Server{
		Handler: s.guard(mux), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// guard keeps out the pages of other sites, and keeps ours from running any script but its own.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "+
			"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		switch origin := r.Header.Get("Origin"); {
		case !s.ownHost(r.Host):
			refuse(w, http.StatusForbidden, "this room does not go by that host name; its host can allow one with --url")
		case origin != "" && !slices.Contains([]string{s.URL.String(), "http://" + r.Host, "https://" + r.Host}, origin):
			refuse(w, http.StatusForbidden, "a page from another origin may not use this room")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// ownHost takes any IP address, since only a name can be pointed here by someone else's DNS.
func (s *Server) ownHost(hostPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost" || host == s.URL.Hostname()
}
