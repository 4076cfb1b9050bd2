package sandbox

import (
	"bufio"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestASpecArrivesWholeOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		path := rapid.Map(rapid.SliceOf(rapid.Byte()), func(name []byte) string { return "/" + string(name) })
		sent := spec{layers: layers(rapid.Byte().Draw(r, "layers")), policy: Policy{Network: rapid.Bool().Draw(r, "network")}}
		for range rapid.IntRange(0, 3).Draw(r, "rules") {
			sent.policy.set(Level(rapid.IntRange(0, 2).Draw(r, "level")), path.Draw(r, "path"))
			sent.policy.gitDirs = append(sent.policy.gitDirs, path.Draw(r, "git"))
			sent.policy.unborn = append(sent.policy.unborn, path.Draw(r, "unborn"))
			sent.policy.entrusted = append(sent.policy.entrusted, path.Draw(r, "entrusted"))
		}
		read := func(text string) (spec, error) { return readSpec(bufio.NewReader(strings.NewReader(text))) }
		text := sent.String()
		if got, err := read(text + orderKill); err != nil || !reflect.DeepEqual(got, sent) {
			r.Errorf("read %v, %v", got, err)
		}
		if got, err := read(text[:rapid.IntRange(0, len(text)-1).Draw(r, "cut")]); err == nil {
			r.Errorf("a part was read as %v", got)
		}
	})
}
