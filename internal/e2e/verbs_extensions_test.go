package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
)

// The web:
//
//	site NAME PAGE   serve the HTML, or a redirect if it is an address, at $NAME and $NAME_HOST
func init() {
	verbs["site"] = func(s *scenario, args []string) error {
		name, page := args[0], args[1]
		var handler http.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
		if strings.HasPrefix(page, "http://") {
			handler = http.RedirectHandler(page, http.StatusFound)
		}
		site := httptest.NewServer(handler)
		s.Defer(site.Close)
		s.Setenv(name, site.URL)
		s.Setenv(name+"_HOST", site.Listener.Addr().String())
		return nil
	}
}
