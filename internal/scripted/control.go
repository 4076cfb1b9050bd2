package scripted

import (
	"io"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

// control serves the methods to tests that are not written in Go. Each path
// works both at the root and under the base URL.
func (s *Server) control(mux *http.ServeMux) {
	for _, base := range []string{"", "/v1"} {
		mux.HandleFunc("POST "+base+"/script", s.addPosted)
		mux.HandleFunc("POST "+base+"/release/{name}", func(_ http.ResponseWriter, r *http.Request) {
			s.Release(r.PathValue("name"))
		})
		mux.HandleFunc("GET "+base+"/held/{name}", func(_ http.ResponseWriter, r *http.Request) {
			select {
			case <-s.Held(r.PathValue("name")):
			case <-r.Context().Done():
			}
		})
		mux.HandleFunc("GET "+base+"/requests", func(w http.ResponseWriter, _ *http.Request) {
			var bodies []jsontext.Value
			for _, body := range s.Requests() {
				bodies = append(bodies, jsontext.Value(body))
			}
			_, _ = w.Write(encode(bodies))
		})
		mux.HandleFunc("GET "+base+"/faults", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(encode(s.Faults()))
		})
	}
}

func (s *Server) addPosted(w http.ResponseWriter, r *http.Request) {
	script, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	replies, err := Parse(script)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	s.Add(replies...)
}
