// Serve runs the scripted model for tests that are not written in Go. It plays
// the replies in the files that it is given, prints its base URL, and runs
// until it is signalled. On the same port:
//
//	POST /script        adds replies, as JSON lines
//	POST /release/NAME  ends a hold
//	GET  /held/NAME     returns once that hold is reached
//	GET  /requests      the request bodies, as a JSON array of objects
//	GET  /faults        why requests were rejected, as a JSON array of strings
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

func main() {
	log.SetFlags(0)
	server := scripted.Start()
	for _, path := range os.Args[1:] {
		script, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		replies, err := scripted.Parse(script)
		if err != nil {
			log.Fatalf("%s: %v", path, err)
		}
		server.Add(replies...)
	}
	fmt.Println(server.URL)
	select {}
}
